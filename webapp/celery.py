"""The server's own Celery app, for work that needs the database. Its queue is `web`."""

from celery import Celery
from django.conf import settings

from sim_worker.worker import broker_options

app = Celery("webapp")
app.add_defaults(lambda: {**broker_options(settings.BROKER_URL), "task_default_queue": "web"})
app.autodiscover_tasks()
