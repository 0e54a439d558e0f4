"""The mathematics of peer grading. Nothing here touches Django, files or the network."""
