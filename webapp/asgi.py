"""The web process: pages and the API over HTTP, and live episodes over websockets."""

import os

import django
from channels.routing import ProtocolTypeRouter

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.settings")
django.setup(set_prefix=False)

# These import models, so Django must be set up first.
from webapp.core.body_limit import BodyLimit  # noqa: E402
from webapp.core.handler import OneThreadHandler  # noqa: E402
from webapp.live.routing import sockets  # noqa: E402

application = ProtocolTypeRouter({"http": BodyLimit(OneThreadHandler()), "websocket": sockets})
