"""The variables that configure a server. A malformed value is refused by name."""

from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, HttpUrl, PostgresDsn, RedisDsn, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from taskpacks.errors import InputError

PREFIX = "EGOBOARD_"


def _split(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


Words = Annotated[list[str], NoDecode, BeforeValidator(_split)]


class Environment(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True)

    url: HttpUrl | None = None
    source_url: HttpUrl | None = None
    listen_host: str | None = None
    allowed_hosts: Words = []
    allowed_endpoints: str = ""
    allow_sign_up: bool = True
    secret_key: str = ""
    old_secret_keys: Words = []
    lease_seconds: float = Field(default=60, ge=2)
    keep_frames_days: int | None = Field(default=None, ge=0, le=36_500)
    generate_suites: bool = True
    sockets_a_minute: int = Field(default=1200, ge=1)
    alive_file: Path | None = None
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = "WARNING"
    log_format: Literal["text", "json"] = "text"
    database_connections: int = Field(default=16, ge=2)
    database_url: PostgresDsn | None = Field(default=None, validation_alias="DATABASE_URL")
    redis_url: RedisDsn | None = Field(default=None, validation_alias="REDIS_URL")
    s3_bucket: str = ""
    s3_url: str | None = None
    email_url: str = ""
    email_from: str = ""
    github_client_id: str = ""
    github_secret: str = ""


def read_environment() -> Environment:
    try:
        return Environment()
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        variable = name if name.isupper() else PREFIX + name.upper()
        raise InputError(f"{variable}: {problem['msg']}.") from None


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False
