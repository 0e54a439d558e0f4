# Always with the zone, since a class can span several.
DATETIME_FORMAT = "D j M Y, H:i T"
