from django.urls import path

from webapp.leaderboard.views import boards, compare, downloads

app_name = "leaderboard"
urlpatterns = [
    path("leaderboard/", boards.home, name="home"),
    path("paper/", boards.paper, name="paper"),
    path("method/", boards.method, name="method"),
    path("boards/<slug:slug>/", boards.board, name="board"),
    path("boards/<slug:slug>/snapshots/", boards.history, name="history"),
    path("boards/<slug:slug>/snapshots/<int:snapshot_id>/", boards.board, name="snapshot"),
    path(
        "boards/<slug:slug>/snapshots/<int:snapshot_id>/<str:file>",
        downloads.download,
        name="download",
    ),
    path("compare/", compare.runs, name="compare"),
    path("compare/episodes/", compare.episodes, name="side-by-side"),
]
