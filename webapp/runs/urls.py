from django.urls import path

from webapp.runs.views import actions, episodes, files, runs, submit

app_name = "runs"
urlpatterns = [
    path("submit/", submit.submit, name="submit"),
    path("submit/preview/", submit.preview, name="preview"),
    path("runs/", runs.runs, name="runs"),
    path("runs/<uuid:run_id>/", runs.run, name="run"),
    path("runs/<uuid:run_id>/delete/", actions.delete, name="delete"),
    path("runs/<uuid:run_id>/<slug:action>/", actions.act, name="act"),
    path("shared/<slug:token>/", runs.shared_run, name="shared"),
    path("episodes/<uuid:episode_id>/", episodes.episode, name="episode"),
    path("episodes/<uuid:episode_id>/captions.vtt", episodes.captions, name="captions"),
    path("episodes/<uuid:episode_id>/filming/", episodes.filming, name="filming"),
    path("episodes/<uuid:episode_id>/steps/<int:step>/", episodes.turn, name="turn"),
    path("objects/<str:token>/episode/<str:filename>", files.artifact, name="artifact"),
]
