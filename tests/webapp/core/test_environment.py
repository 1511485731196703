import os
import subprocess
import sys

import pytest

from taskpacks import InputError
from webapp.environment import read_environment


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("EGOBOARD_URL", "board.example.org"),
        ("EGOBOARD_LEASE_SECONDS", "soon"),
        ("EGOBOARD_ALLOW_SIGN_UP", "flase"),
        ("DATABASE_URL", "mysql://user:secret@db/egoboard"),
    ],
)
def test_a_malformed_value_is_refused_by_name_and_not_quoted(monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    with pytest.raises(InputError, match=f"^{variable}: ") as refusal:
        read_environment()
    assert value not in str(refusal.value)


@pytest.mark.parametrize(
    ("listen", "url", "allowed"),
    [
        ("127.0.0.1", "http://localhost:8000", True),
        ("0.0.0.0", "http://127.0.0.1:8000", False),
        ("127.0.0.1", "https://board.example.org", False),
        ("", "", False),
    ],
)
def test_loopback_endpoints_are_allowed_only_on_a_server_that_nobody_else_reaches(
    listen, url, allowed
):
    script = "import webapp.settings as s; print(s.ALLOW_LOOPBACK_ENDPOINTS)"
    environment = os.environ | {"EGOBOARD_LISTEN_HOST": listen, "EGOBOARD_URL": url}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed.strip() == str(allowed)
