"""A world model's endpoint on loopback. By default it returns the frame that it was sent."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def repeating(query):
    return {"frames": [[query["image"]] * len(plan["actions"]) for plan in query["plans"]]}


@contextmanager
def serving(answer=repeating):
    """Gives the URL. `answer` takes the request's JSON, and gives the reply's or an HTTP status."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            reply = answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            body = json.dumps(reply).encode()
            self.send_response(reply if isinstance(reply, int) else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            with suppress(ConnectionError):
                self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/imagine"
        finally:
            server.shutdown()
