from django.urls import include, path

from sim_worker.messages import API_ROOT
from webapp.core import views
from webapp.front.views import front
from webapp.operations import monitoring

handler404 = views.not_found

urlpatterns = [
    path("", front, name="front"),
    path("", include("webapp.leaderboard.urls")),
    path("", include("webapp.runs.urls")),
    path("live/", include("webapp.live.urls")),
    path("play/", include("webapp.play.urls")),
    path("tasks/", include("webapp.gallery.urls")),
    path("review/", include("adjudication.urls", namespace="review")),
    path("curate/", include("webapp.curation.urls")),
    path("operate/", include("webapp.operations.urls")),
    path("transfers/", include("webapp.transfers.urls")),
    path("account/", include("webapp.accounts.urls")),
    path("accounts/", include("allauth.urls")),
    path("api/v1/", include("webapp.api_urls")),
    path("api/v1/", include("adjudication.api_urls")),
    path(API_ROOT, include("webapp.runs.worker_api")),
    path("", include("webapp.relay.urls")),
    path("objects/<str:token>/<str:filename>", views.stored_object, name="object"),
    path("healthz", views.health, name="health"),
    path("readyz", monitoring.readiness, name="readiness"),
    path("metrics", monitoring.MetricsView.as_view(), name="metrics"),
]
