"""The real settings, on a throw-away folder, with a broker that nobody listens to."""

import atexit
import shutil
import tempfile
from pathlib import Path

from webapp.settings import *  # noqa: F403
from webapp.settings import DATABASES, STORAGES

DATA_DIR = Path(tempfile.mkdtemp(prefix="egoboard-test-"))
atexit.register(shutil.rmtree, DATA_DIR, ignore_errors=True)

SECRET_KEY = "only for tests"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
BROKER_URL = f"sqla+sqlite:///{DATA_DIR / 'broker.sqlite3'}"
STORAGES["default"] = {
    "BACKEND": "webapp.core.storage.FolderStorage",
    "OPTIONS": {"location": DATA_DIR / "objects"},
}
# As on the embedded default, so that the same tests hold on PostgreSQL.
SELF_REVIEW_BY_DEFAULT = True
# Looks files up per request, instead of listing them all for every test's client.
WHITENOISE_AUTOREFRESH = True

if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, so that a live server's threads each get a connection of their own.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "PRAGMA synchronous=OFF;"
