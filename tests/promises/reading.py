"""All that an install shows its admin, in a form that two versions can be compared by."""

import hashlib
import io
import itertools
import zipfile
from urllib.parse import urlsplit

LISTS = {
    "boards/": ("", "leaderboard/", "leaderboard/?score=native", "snapshots/", "unranked/"),
    "runs/": ("", "profile/"),
    "episodes/": ("", "steps/", "diagnosis/"),
    "reviews/": ("", "appeals/"),
    "curation/tasks/": ("",),
    **dict.fromkeys(("tasks/", "curation/suites/", "tokens/", "uploads/"), ()),
    **{f"operations/{name}/": () for name in ("failures", "log", "people", "worker-tokens")},
}
"""Each list, with the routes below its items."""
BY_THE_CLOCK = ("last_used_at", "last_seen_at", "filming")


def routes(client):
    for path, below in LISTS.items():
        yield path
        for item in read(client, path) if below else ():
            name = item.get("slug") or item.get("id") or item["episode"]
            yield from (f"{path}{name}/{route}" for route in below)
            if item.get("source") == "self-reported":
                yield f"{path}{name}/evidence/"


def read(client, path):
    """A list whole, an archive by its files, and each stored object by the hash of its bytes."""
    response = client.get(f"/api/v1/{path}").raise_for_status()
    if response.headers["Content-Type"] == "application/zip":
        archive = zipfile.ZipFile(io.BytesIO(response.content))
        return {name: _digest(archive.read(name)) for name in archive.namelist()}
    body = response.json()
    if path.endswith("/diagnosis/"):
        # Later rules may grade it otherwise, but must not lose what it was read from.
        found = body["diagnosis"]
        return found and {"basis": found["basis"], "ticks": [it["tick"] for it in found["turns"]]}
    if "results" in body:
        body = list(itertools.chain.from_iterable(_pages(client, body)))
    return _steady(client, body)


def _pages(client, body):
    yield body["results"]
    if body["next"]:
        yield from _pages(client, client.get(body["next"]).raise_for_status().json())


def _steady(client, value):
    if isinstance(value, dict):
        return {k: _steady(client, v) for k, v in value.items() if k not in BY_THE_CLOCK}
    if isinstance(value, list):
        return [_steady(client, item) for item in value]
    if isinstance(value, str) and value.startswith(("/objects/", str(client.base_url))):
        path = urlsplit(value).path
        is_object = path.startswith("/objects/") or path.endswith(".vtt")
        return _digest(client.get(path).raise_for_status().content) if is_object else path
    return value


def _digest(content):
    return hashlib.sha256(content).hexdigest()


def lost(then, now):
    """What `then` held and `now` lacks, or None. A later version may add fields and items."""
    if isinstance(then, dict) and isinstance(now, dict):
        missing = {k: lost(v, now[k]) if k in now else [v] for k, v in then.items()}
        return {key: value for key, value in missing.items() if value} or None
    if isinstance(then, list) and isinstance(now, list):
        return [item for item in then if all(lost(item, other) for other in now)] or None
    return None if then == now else {"was": then, "is": now}
