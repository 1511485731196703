"""The web process: pages and the API over HTTP, and live episodes over websockets."""

import os

from channels.routing import ProtocolTypeRouter
from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.settings")
_django = get_asgi_application()

# These import models, so Django must be set up first.
from webapp.core.body_limit import BodyLimit  # noqa: E402
from webapp.live.routing import sockets  # noqa: E402

application = ProtocolTypeRouter({"http": BodyLimit(_django), "websocket": sockets})
