"""Settings for commands that work on files alone: no database, no secret, no data folder."""

INSTALLED_APPS = ["grading.offline"]
USE_I18N = False
