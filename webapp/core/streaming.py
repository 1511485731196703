"""Large responses that don't sit in memory."""

from collections.abc import AsyncIterator, Iterator
from typing import cast

from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIRequest
from django.http import HttpRequest, StreamingHttpResponse
from whitenoise.middleware import WhiteNoiseMiddleware
from whitenoise.responders import StaticFile


def file_response(file: StaticFile, request: HttpRequest) -> StreamingHttpResponse:
    """A file with byte ranges and validators, which WhiteNoise knows and Django does not."""
    response = WhiteNoiseMiddleware.serve(file, request)
    response.block_size = 256 << 10
    return streamed(response, request)


def streamed(response: StreamingHttpResponse, request: HttpRequest) -> StreamingHttpResponse:
    """Under ASGI, Django reads a synchronous iterator whole before it sends a byte."""
    if isinstance(request, ASGIRequest):
        response.streaming_content = _in_thread(cast(Iterator[bytes], response.streaming_content))
    return response


async def _in_thread(chunks: Iterator[bytes]) -> AsyncIterator[bytes]:
    read = sync_to_async(lambda: next(chunks, None))
    while (chunk := await read()) is not None:
        yield chunk
