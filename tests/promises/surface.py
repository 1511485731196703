"""What programs may rely on, one fact a line. To promise more: `python -m tests.promises.surface`.

Run it for each release. It only ever adds lines to `promised/`, and a line that stops being true is
a broken promise.
"""

import inspect
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory

import gymnasium
import typer.main
from django.urls import get_resolver
from pydantic.json_schema import models_json_schema

from egoboard import cli
from egoboard.cli.server import open_server
from sim_worker import messages
from tests.promises.documented import DOCUMENTED
from webapp.environment import Environment

FOLDER = Path(__file__).with_name("promised")


def api():
    from drf_spectacular.generators import SchemaGenerator

    schema = SchemaGenerator().get_schema(public=True)
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            name = f"{method.upper()} {path}"
            parameters = operation.get("parameters", ())
            yield f"{name} needs only {sorted(p['name'] for p in parameters if p.get('required'))}"
            for parameter in parameters:
                yield from _shape(f"{name} ?{parameter['name']}", parameter["schema"])
            answers = {c: r for c, r in operation["responses"].items() if c < "400"}
            for part, body in {"takes": operation.get("requestBody", {}), **answers}.items():
                for media, content in body.get("content", {}).items():
                    yield from _shape(f"{name} {part} {media}", content["schema"])
    for name, component in schema["components"]["schemas"].items():
        yield from _shape(name, component, is_input=name.endswith("Request"))


def worker_messages():
    """Workers in other labs are upgraded later than the server."""
    sent = (messages.ClaimRequest, messages.EventBatch, messages.UploadRequest, messages.Report)
    for models, is_input in ((sent, True), ((messages.Claim, messages.UploadUrls), False)):
        _, schema = models_json_schema([(model, "validation") for model in models])
        for name, definition in schema["$defs"].items():
            yield from _shape(name, definition, is_input)


def _shape(name, schema, is_input=False):
    if "$ref" in schema:
        yield f"{name}: {schema['$ref'].rpartition('/')[2]}"
    kinds = schema.get("type", [])
    yield from (f"{name}: {kind}" for kind in ([kinds] if isinstance(kinds, str) else kinds))
    yield from (f"{name} = {value!r}" for value in schema.get("enum", ()))
    for option in (*schema.get("allOf", ()), *schema.get("oneOf", ()), *schema.get("anyOf", ())):
        yield from _shape(name, option)
    if "items" in schema:
        yield from _shape(f"{name}[]", schema["items"])
    for field, inner in schema.get("properties", {}).items():
        yield from list(_shape(f"{name}.{field}", inner)) or [f"{name}.{field}"]
    if is_input and "properties" in schema:
        yield f"{name} needs only {sorted(schema.get('required', ()))}"


def pages(resolver=None, prefix="/"):
    """Addresses that people cite, bookmark or probe."""
    for pattern in (resolver or get_resolver()).url_patterns:
        path = f"{prefix}{pattern.pattern}"
        if path.startswith(("/api/", "/accounts/")):
            continue
        yield from pages(pattern, path) if hasattr(pattern, "url_patterns") else [path]


def command_line(command=None, name="egoboard"):
    command = command or typer.main.get_command(cli.app)
    for word, inner in getattr(command, "commands", {}).items():
        yield from command_line(inner, f"{name} {word}")
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    yield from (f"{name} takes argument {n + 1}" for n in range(len(arguments)))
    yield f"{name} needs only {sorted(each.opts[0] for each in command.params if each.required)}"
    for option in (each for each in command.params if each not in arguments):
        for flag in (*option.opts, *option.secondary_opts):
            yield f"{name} {flag}{'' if option.is_flag else ' VALUE'}"


def settings():
    for name, field in Environment.model_fields.items():
        yield field.validation_alias or f"EGOBOARD_{name.upper()}"


def python():
    for name, members in DOCUMENTED.items():
        _, is_environment, env_id = name.partition("gymnasium:")
        value = resolve_name(gymnasium.spec(env_id).entry_point if is_environment else name)
        yield name
        if inspect.isclass(value) and issubclass(value, Exception):
            yield from (f"{name} is a {base.__name__}" for base in value.__mro__[1:-2])
        elif inspect.isfunction(value) or "()" in members:
            yield from _signature(name, value)
        for member in members.replace("()", "").split():
            yield from _member(f"{name}.{member}", value, member)


def _member(name, cls, member):
    if member in getattr(cls, "__dataclass_fields__", getattr(cls, "model_fields", ())):
        yield name
    elif hasattr(cls, member):
        yield name
        if inspect.isroutine(value := getattr(cls, member)) and callable(value):
            yield from _signature(name, value)


def _signature(name, function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for place, each in enumerate(parameters):
        yield f"{name}({each.name}) is {'a keyword' if each.kind is each.KEYWORD_ONLY else place}"
    yield f"{name} needs only {[p.name for p in parameters if p.default is p.empty]}"


PARTS = (api, worker_messages, pages, command_line, settings, python)


def promised(part):
    file = FOLDER / f"{part.__name__}.txt"
    return set(file.read_text().splitlines()) if file.exists() else set()


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        open_server(Path(folder), migrate=False, create=True)
        for part in PARTS:
            lines = sorted(promised(part) | set(part()))
            (FOLDER / f"{part.__name__}.txt").write_text("".join(f"{line}\n" for line in lines))
