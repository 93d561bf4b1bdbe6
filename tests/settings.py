"""The real settings, with a scratch home and a real database for each test process."""

import atexit
import os
import shutil
import tempfile

KEPT = ("EVALSITE_CHROMIUM", "EVALSITE_TEST_POSTGRES", "EVALSITE_TEST_ON")
for name in [name for name in os.environ if name.startswith(("EVALSITE_", "CELERY_", "DATABASE_URL"))]:
    if name not in KEPT:
        del os.environ[name]
ON_POSTGRES = os.environ.get("EVALSITE_TEST_ON") == "postgres"
if ON_POSTGRES:
    os.environ["DATABASE_URL"] = os.environ["EVALSITE_TEST_POSTGRES"]
os.environ["EVALSITE_HOME"] = tempfile.mkdtemp(prefix="evalsite-tests-")
os.environ["EVALSITE_SIMILARITY"] = "tfidf"
os.environ["EVALSITE_SECRET_KEY"] = "only-for-tests"
atexit.register(shutil.rmtree, os.environ["EVALSITE_HOME"], ignore_errors=True)

from evalsite.settings import *  # noqa: E402, F403
from evalsite.settings import DATABASES, HOME  # noqa: E402

DATABASES["default"]["TEST"] = {"NAME": f"evalsite_test_{os.getpid()}" if ON_POSTGRES else HOME / "test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
