"""Object storage. The site serves every object itself, and only uploads go straight to a bucket."""

import posixpath
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, Any, Protocol, cast

from django.core import signing
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.http import Http404, HttpRequest, HttpResponseBase
from django.urls import reverse
from whitenoise.responders import MissingFileError, StaticFile

from webapp.core.disk import require_room, spare_bytes
from webapp.core.streaming import file_response

URL_SECONDS = 6 * 3600
CACHE_BRIEFLY = "private, max-age=30"
"""So that a browser, too, soon stops showing what was withdrawn."""
_MEDIA_TYPES = {
    ".mp4": "video/mp4",
    ".vtt": "text/vtt; charset=utf-8",
    ".jpg": "image/jpeg",
    ".png": "image/png",
}


class _Objects(Protocol):
    def upload_url(self, name: str) -> str: ...

    def serve(self, request: HttpRequest, name: str) -> HttpResponseBase: ...

    def prepare(self) -> None: ...

    def has_room(self) -> bool: ...

    def delete_folder(self, folder: str) -> None: ...


def media_type(name: str) -> str:
    """Workers choose the names, so nothing that a browser would run is served as itself."""
    return _MEDIA_TYPES.get(Path(name).suffix, "application/octet-stream")


def upload_url(name: str) -> str:
    """Where a worker, which holds no storage credentials, may PUT this object."""
    return cast(_Objects, default_storage).upload_url(name)


def signed_url(method: str, name: str) -> str:
    """A short-lived address on this site that allows one method on one object."""
    token = signing.dumps(name, salt=f"objects.{method}")
    return reverse("object", args=[token, Path(name).name])


def name_signed_for(method: str, token: str) -> str:
    try:
        return str(signing.loads(token, salt=f"objects.{method}", max_age=URL_SECONDS))
    except signing.BadSignature:
        raise Http404("This link has expired.") from None


def prepare_storage() -> None:
    """Create the folder or the bucket if it is new. Fails if it can't be reached."""
    cast(_Objects, default_storage).prepare()


def has_room_for_objects() -> bool:
    return cast(_Objects, default_storage).has_room()


def delete_folder(folder: str) -> None:
    """Delete every object under a folder, if there are any."""
    cast(_Objects, default_storage).delete_folder(folder)


def serve_object(request: HttpRequest, name: str) -> HttpResponseBase:
    """Answer with an object, byte ranges included. The caller has checked permission."""
    return cast(_Objects, default_storage).serve(request, name)


def object_names(folder: str = "") -> Iterator[str]:
    """Every object under a folder."""
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (posixpath.join(folder, name) for name in files)
    for name in folders:
        yield from object_names(posixpath.join(folder, name))


class FolderStorage(FileSystemStorage):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_overwrite=True, **options)

    def url(self, name: str | None) -> str:
        return signed_url("GET", str(name))

    def upload_url(self, name: str) -> str:
        return signed_url("PUT", name)

    def serve(self, request: HttpRequest, name: str) -> HttpResponseBase:
        headers = [("Content-Type", media_type(name)), ("Cache-Control", CACHE_BRIEFLY)]
        try:
            return file_response(StaticFile(self.path(name), headers), request)
        except MissingFileError:
            raise Http404("No such file.") from None

    def prepare(self) -> None:
        Path(self.location).mkdir(mode=0o700, parents=True, exist_ok=True)

    def has_room(self) -> bool:
        return spare_bytes(Path(self.location)) > 0

    def delete_folder(self, folder: str) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self.path(folder))

    def receive(self, name: str, body: IO[bytes], size: int = 1) -> None:
        """Store a whole object or nothing."""
        self._make_room(size)
        target = Path(self.path(name))
        target.parent.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=target.parent, delete=False) as partial:
            try:
                shutil.copyfileobj(body, partial)
                partial.flush()
                Path(partial.name).replace(target)
            finally:
                Path(partial.name).unlink(missing_ok=True)

    def _save(self, name: str, content: "File[bytes]") -> str:
        self._make_room(content.size)
        return str(super()._save(name, content))  # type: ignore[misc]

    def _make_room(self, size: int) -> None:
        self.prepare()
        require_room(size, Path(self.location))
