"""The one way out: every SDK's request leaves through `GuardedTransport`."""

import functools
import logging
import ssl
import zlib
from collections.abc import Mapping

import httpcore2
import httpx2

from sim_worker.gateway.addresses import Target
from sim_worker.gateway.error_replies import find_fault
from sim_worker.gateway.faults import Cause, Fault
from sim_worker.gateway.sockets import Deadline, GuardedBackend, Network
from sim_worker.gateway.streams import is_event_stream, join_stream
from sim_worker.messages import AddressPolicy

MAX_REPLY_BYTES = 4 << 20
_GZIP_MAGIC = b"\x1f\x8b"

# Its debug lines quote a reply's headers, where an endpoint may echo the key.
logging.getLogger("httpcore2.http11").setLevel(logging.INFO)


@functools.cache
def tls_context() -> ssl.SSLContext:
    """The system's authorities, or those in `SSL_CERT_FILE`. Loading them is slow."""
    return httpx2.create_ssl_context()


class GuardedTransport(httpx2.BaseTransport):
    """Carries one try, and raises `Fault` for anything but a JSON answer.

    It sends `headers` in place of the SDK's. So no SDK ever holds the key, and nothing that one
    reads from the operator's environment (keys, organisation, custom headers) reaches an endpoint.
    """

    def __init__(
        self,
        policy: AddressPolicy,
        network: Network,
        deadline: Deadline,
        headers: Mapping[str, str],
    ) -> None:
        self._policy = policy
        self._network = network
        self._deadline = deadline
        self._headers = headers

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        target = Target.of(str(request.url))
        try:
            return self._exchange(request, target)
        except httpcore2.TimeoutException:
            raise self._deadline.passed() from None
        except httpcore2.ConnectError as error:  # the backend reports TCP's itself, so this is TLS
            cause = Cause.CERTIFICATE if "[SSL" in str(error) else Cause.UNREACHABLE
            raise Fault(cause, f"No secure connection to {target}", said=str(error)) from None
        except (httpcore2.NetworkError, httpcore2.ProtocolError) as error:
            raise Fault(Cause.BROKEN, "The connection broke", said=str(error)) from None

    def _exchange(self, request: httpx2.Request, target: Target) -> httpx2.Response:
        backend = GuardedBackend(target, self._policy, self._network, self._deadline)
        context = tls_context() if target.scheme == "https" else None
        headers = {
            "Host": request.url.netloc.decode(),
            "User-Agent": "egoboard",
            "Content-Type": "application/json",
            "Accept": "application/json",
            "Accept-Encoding": "gzip",
            **self._headers,
        }
        with (
            httpcore2.ConnectionPool(ssl_context=context, network_backend=backend) as pool,
            pool.stream(
                request.method,
                str(request.url),
                headers=list(headers.items()),
                content=request.read() or None,
            ) as reply,
        ):
            body, limit = bytearray(), request.extensions.get("max_reply_bytes", MAX_REPLY_BYTES)
            for chunk in reply.iter_stream():
                body += chunk
                _check_size(body, limit)
        replied = httpx2.Headers(reply.headers)
        content = _decompressed(bytes(body), replied.get("content-encoding", ""), limit)
        if reply.status == 200 and is_event_stream(content):
            content = join_stream(content)
        if fault := find_fault(reply.status, replied, content):
            raise fault
        return httpx2.Response(200, headers={"Content-Type": "application/json"}, content=content)


def _decompressed(body: bytes, encoding: str, limit: int) -> bytes:
    """Never unpacks past the cap, so that it stays a cap on memory."""
    encoding = encoding.lower()
    if encoding in ("br", "zstd"):
        raise Fault(Cause.MALFORMED, f"The reply is in {encoding}, though only gzip was accepted")
    # Proxies pass on gzip's header without its packing, and its packing without the header.
    if body.startswith(_GZIP_MAGIC):
        encoding = "gzip"
    elif not body or encoding != "deflate":
        return body
    try:
        # 32 takes either header, gzip's or deflate's.
        content = zlib.decompressobj(32 + zlib.MAX_WBITS).decompress(body, limit + 1)
    except zlib.error:
        raise Fault(Cause.BROKEN, f"The reply is not valid {encoding}") from None
    _check_size(content, limit)
    return content


def _check_size(body: bytes | bytearray, limit: int) -> None:
    if len(body) > limit:
        raise Fault(Cause.TOO_LONG, f"The reply is larger than {limit >> 20} MiB")
