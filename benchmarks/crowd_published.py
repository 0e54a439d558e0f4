"""Tables 2.1 to 2.8 of Burrell's dissertation (2023), as printed."""

SETS = ("BM", "HCB", "RTE", "TEMP", "WB", "WVSCM", "SP")

# Workers, tasks, and responses in each category.
COUNTS = {
    "BM": (83, 1000, 2545, 2455),
    "HCB": (722, 3267, 8767, 10932),
    "RTE": (164, 800, 4000, 4000),
    "TEMP": (76, 462, 2590, 2030),
    "WB": (39, 108, 2340, 1872),
    "WVSCM": (17, 159, 1219, 731),
    "SP": (143, 500, 4900, 5100),
}
# Here and below: the observed statistic, its median under the null hypothesis, and p.
CATEGORY = {
    "BM": (0.382, 0.100, 0.001),
    "HCB": (0.364, 0.166, 0.001),
    "RTE": (0.138, 0.088, 0.001),
    "TEMP": (0.085, 0.061, 0.020),
    "WB": (0.408, 0.058, 0.001),
    "WVSCM": (0.238, 0.079, 0.001),
    "SP": (0.065, 0.049, 0.006),
}
INTERVALS = {
    "BM": (0.318, 0.476),
    "HCB": (0.333, 0.471),
    "RTE": (0.131, 0.200),
    "TEMP": (0.050, 0.167),
    "WB": (0.319, 0.550),
    "WVSCM": (0.148, 0.436),
    "SP": (0.053, 0.091),
}
TASKS = {
    "BM": ((0.235, 0.235, 0.998), (0.603, 0.346, 0.001)),
    "HCB": ((0.437, 0.354, 0.001), (0.338, 0.292, 0.001)),
    "RTE": ((0.242, 0.239, 0.412), (0.244, 0.193, 0.001)),
    "TEMP": ((0.142, 0.227, 1.000), (0.186, 0.194, 0.723)),
    "WB": ((0.176, 0.111, 0.001), (0.266, 0.125, 0.001)),
    "WVSCM": ((0.351, 0.228, 0.001), (0.419, 0.208, 0.001)),
    "SP": ((0.184, 0.102, 0.001), (0.210, 0.109, 0.001)),
}
WORKERS = {
    "BM": ((0.226, 0.188, 0.103), (0.469, 0.384, 0.001)),
    "HCB": ((0.649, 0.534, 0.001), (0.391, 0.430, 0.999)),
    "RTE": ((0.273, 0.215, 0.001), (0.229, 0.183, 0.001)),
    "TEMP": ((0.254, 0.237, 0.197), (0.359, 0.236, 0.001)),
    "WB": ((0.381, 0.089, 0.001), (0.462, 0.113, 0.001)),
    "WVSCM": ((0.398, 0.175, 0.001), (0.318, 0.183, 0.001)),
    "SP": ((0.178, 0.134, 0.009), (0.188, 0.138, 0.002)),
}
RESAMPLING = {
    "BM": (0.065, 0.035, 0.001),
    "WB": (0.481, 0.030, 0.001),
    "WVSCM": (0.135, 0.037, 0.001),
    "SP": (0.220, 0.095, 0.001),
}
# By cross-validation and by BIC.
BEST = (
    {"BM": ("C1PL", "DS")}
    | dict.fromkeys(SETS[1:4], ("DS", "DS"))
    | dict.fromkeys(SETS[4:], ("C1PL", "C1PL"))
)
# The p-values of the dip and bandwidth tests. 0 was printed as <0.001.
MODALITY = {
    "BM": (0.698, 0.110),
    "HCB": (0.0, 0.037),
    "RTE": (0.0, 0.324),
    "TEMP": (0.028, 0.379),
    "WB": (0.011, 0.224),
    "WVSCM": (0.970, 0.192),
    "SP": (0.259, 0.616),
}
EVIDENCE = {
    "BM": ("Very Strong", "Moderate", "Moderate", "Moderate", "Weak"),
    "HCB": ("Very Strong", "Moderate", "Moderate", "Strong", "Moderate"),
    "RTE": ("Very Strong", "Weak", "Strong", "Moderate", "Weak"),
    "TEMP": ("Strong", "Weak", "Moderate", "Moderate", "Weak"),
    "WB": ("Very Strong", "Strong", "Strong", "Moderate", "Strong"),
    "WVSCM": ("Very Strong", "Strong", "Strong", "Moderate", "Weak"),
    "SP": ("Strong", "Strong", "Strong", "Moderate", "Weak"),
}
