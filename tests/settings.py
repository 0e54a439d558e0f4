"""The service's settings, with a throwaway data folder. DATABASE_URL is honoured; REDIS_URL is not."""

import atexit
import os
import shutil
import tempfile

os.environ["SECONDMARK_DATA_DIR"] = tempfile.mkdtemp(prefix="secondmark-tests-")
atexit.register(shutil.rmtree, os.environ["SECONDMARK_DATA_DIR"], ignore_errors=True)
for name in ("REDIS_URL", "EMAIL_URL", "SECONDMARK_URL", "SECONDMARK_DEMO", "SECONDMARK_S3_BUCKET"):
    os.environ.pop(name, None)

from grading.settings.service import *  # noqa: E402, F403
from grading.settings.service import DATA_DIR, DATABASES  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # On disk, so that threads really contend for it.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
