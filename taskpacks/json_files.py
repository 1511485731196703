"""Strict JSON reading, canonical JSON and digests."""

import hashlib
import json
import math
from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, StringConstraints, ValidationError

from taskpacks.errors import InputError

MAX_JSON_BYTES = 8 * 2**20
MAX_JSON_DEPTH = 64
MAX_PROBLEMS_SHOWN = 10

Sha256 = Annotated[str, StringConstraints(pattern=r"^sha256:[0-9a-f]{64}$")]

ModelT = TypeVar("ModelT", bound=BaseModel)
FieldPath = Sequence[str | int]


class _RepeatedKey(dict[str, Any]):
    """An object that names a key twice. Reported once its place in the document is known."""

    key: str


def read_limited(path: Path, *, max_bytes: int = MAX_JSON_BYTES, source: str = "") -> bytes:
    """`source` names the file in errors, where its path would mean nothing to the reader."""
    source = source or str(path)
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"{source}: {error.strerror}") from None
    _check_size(data, source, max_bytes)
    return data


def read_json(path: Path, *, max_bytes: int = MAX_JSON_BYTES) -> Any:
    data = read_limited(path, max_bytes=max_bytes)
    return parse_json(data, source=str(path), max_bytes=max_bytes)


def parse_json(data: bytes, *, source: str, max_bytes: int = MAX_JSON_BYTES) -> Any:
    """Parse JSON, refusing what readers disagree about: repeated keys and non-finite numbers."""
    _check_size(data, source, max_bytes)
    try:
        value = json.loads(data, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        found = repr(error.doc[error.pos :][:20]) if error.doc[error.pos :] else "the end"
        cause = f"line {error.lineno}, column {error.colno}: {error.msg}, at {found}"
        raise InputError(
            f"{source}: not valid JSON: {cause}" if error.doc.strip() else f"{source}: is empty"
        ) from None
    except UnicodeDecodeError as error:
        raise InputError(f"{source}: not UTF-8 text (byte {error.start})") from None
    except RecursionError:
        raise InputError(f"{source}: nested more than {MAX_JSON_DEPTH} deep") from None
    except ValueError:
        raise InputError(f"{source}: holds a number with too many digits") from None
    _check_value(value, (), source)
    return value


def validate(model: type[ModelT], value: object, *, source: str, at: FieldPath = ()) -> ModelT:
    """Build a model, or raise an error that names the file and each bad field."""
    try:
        return model.model_validate(value)
    except ValidationError as error:
        problems = [
            _problem((*at, *row["loc"]), row["type"], row["msg"], row["input"])
            + (_nearest_field(model, row["loc"]) if row["type"] == "extra_forbidden" else "")
            for row in error.errors()
        ]
        raise problems_error(source, problems) from None


def problems_error(source: str, problems: Sequence[str]) -> InputError:
    lines = [f"{source}: {problem}" for problem in problems[:MAX_PROBLEMS_SHOWN]]
    if len(problems) > MAX_PROBLEMS_SHOWN:
        lines.append(f"… and {len(problems) - MAX_PROBLEMS_SHOWN} more")
    return InputError("\n".join(lines))


def field_name(path: FieldPath) -> str:
    parts = (f"[{part}]" if isinstance(part, int) else f".{part}" for part in path)
    return "".join(parts).removeprefix(".") or "top level"


def canonical_json(value: object) -> bytes:
    """The form that InteractiveWorld hashes: sorted keys, compact, non-ASCII kept."""
    text = json.dumps(
        value, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False
    )
    return text.encode()


def pretty_json(value: object) -> bytes:
    return (json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n").encode()


def sha256_of(data: bytes) -> str:
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


def digest_of(value: object) -> str:
    return sha256_of(canonical_json(value))


def _check_size(data: bytes, source: str, max_bytes: int) -> None:
    if len(data) > max_bytes:
        raise InputError(f"{source}: larger than the limit of {max_bytes / 2**20:g} MB")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) == len(pairs):
        return value
    repeated = _RepeatedKey(value)
    repeated.key = Counter(key for key, _ in pairs).most_common(1)[0][0]
    return repeated


def _check_value(value: object, path: tuple[str | int, ...], source: str) -> None:
    cause = ""
    if len(path) > MAX_JSON_DEPTH:
        raise InputError(f"{source}: nested more than {MAX_JSON_DEPTH} deep")
    if isinstance(value, str):
        cause = "" if _is_unicode(value) else "holds half of a surrogate pair"
    elif isinstance(value, float):
        cause = "" if math.isfinite(value) else "must be a finite number"
    elif isinstance(value, list):
        for index, item in enumerate(value):
            _check_value(item, (*path, index), source)
    elif isinstance(value, _RepeatedKey):
        cause = f"duplicate key {value.key!r}"
    elif isinstance(value, dict):
        for key, item in value.items():
            _check_value(key, path, source)
            _check_value(item, (*path, key), source)
    if cause:
        raise InputError(f"{source}: {field_name(path)}: {cause}")


def _is_unicode(text: str) -> bool:
    return text.isascii() or not any("\ud800" <= letter <= "\udfff" for letter in text)


_JSON_WORDS = {
    "missing": "is required",
    "extra_forbidden": "is not a known field",
    "tuple_type": "should be an array",
    "list_type": "should be an array",
    "dict_type": "should be an object",
    "model_type": "should be an object",
    "model_attributes_type": "should be an object",
    "bool_type": "should be true or false",
}


def _nearest_field(model: type[BaseModel], path: FieldPath) -> str:
    names = [field.alias or name for name, field in model.model_fields.items()]
    near = get_close_matches(str(path[0])[:100], names, n=1) if len(path) == 1 else []
    return f". Did you mean {near[0]}?" if near else ""


def _problem(path: FieldPath, kind: str, message: str, found: object) -> str:
    cause = _JSON_WORDS.get(kind) or message.removeprefix("Value error, ").removeprefix("Input ")
    if kind not in ("value_error", "extra_forbidden") and isinstance(found, str | int | float):
        cause += f", not {json.dumps(found, ensure_ascii=False)[:80]}"
    return f"{field_name(path)}: {cause}"
