from django.urls import path

from adjudication.views import episode, flags, queue

app_name = "review"
urlpatterns = [
    path("", queue.queue, name="queue"),
    path("next/", queue.workbench, name="next"),
    path("assignments/<uuid:assignment_id>/", queue.workbench, name="assignment"),
    path("agreement/", queue.agreement, name="agreement"),
    path("episodes/<uuid:episode_id>/", episode.episode, name="episode"),
    path("episodes/<uuid:episode_id>/gold/", episode.gold, name="gold"),
    path("flags/", flags.flags, name="flags"),
    path("flags/<int:flag_id>/", flags.resolve, name="resolve-flag"),
]
