from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView
from rest_framework.routers import SimpleRouter

from webapp.accounts.api import TokenViewSet
from webapp.core.views import ApiDocs
from webapp.curation.api import CuratedBoardViewSet, CuratedTaskViewSet, SuiteViewSet
from webapp.gallery.api import TaskViewSet
from webapp.leaderboard.api.boards import BoardViewSet
from webapp.leaderboard.api.comparison import ComparisonView, PaperView
from webapp.operations.access_api import LogViewSet, PersonViewSet, WorkerTokenViewSet
from webapp.operations.api import FailureViewSet, QueueViewSet, WorkerViewSet
from webapp.runs.api.views import EpisodeViewSet, RunViewSet
from webapp.transfers.api import EvidenceView, UploadViewSet

router = SimpleRouter()
router.register("boards", BoardViewSet)
router.register("runs", RunViewSet)
router.register("episodes", EpisodeViewSet)
router.register("tasks", TaskViewSet)
router.register("uploads", UploadViewSet)
router.register("tokens", TokenViewSet, basename="token")
router.register("curation/tasks", CuratedTaskViewSet, basename="curated-task")
router.register("curation/suites", SuiteViewSet)
router.register("curation/boards", CuratedBoardViewSet, basename="curated-board")
router.register("operations/workers", WorkerViewSet)
router.register("operations/queues", QueueViewSet, basename="queue")
router.register("operations/failures", FailureViewSet)
router.register("operations/people", PersonViewSet, basename="person")
router.register("operations/worker-tokens", WorkerTokenViewSet, basename="worker-token")
router.register("operations/log", LogViewSet, basename="log")

reports = [
    path("comparison/", ComparisonView.as_view(), name="comparison"),
    path("paper/", PaperView.as_view(), name="paper"),
    path("runs/<uuid:run_id>/evidence/", EvidenceView.as_view(), name="evidence"),
]
urlpatterns = [
    path("", ApiDocs.as_view(url_name="api-schema"), name="api-docs"),
    path("schema/", SpectacularAPIView.as_view(), name="api-schema"),
    path("", include(([*router.urls, *reports], "api"))),
]
