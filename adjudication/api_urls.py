from rest_framework.routers import SimpleRouter

from adjudication.api.assignments import Assignments
from adjudication.api.reviews import Reviews

_router = SimpleRouter(use_regex_path=False)
_router.register("reviews/assignments", Assignments, "assignment")
_router.register("reviews", Reviews, "review")
urlpatterns = _router.urls
