from django.urls import path

from webapp.play.views import game, lobby

app_name = "play"
urlpatterns = [
    path("", lobby.choose, name="choose"),
    path("start/", lobby.start, name="start"),
    path("wear/", lobby.wear, name="wear"),
    path("<uuid:game_id>/", game.page, name="game"),
    path("<uuid:game_id>/move/", game.move, name="move"),
    path("<uuid:game_id>/give-up/", game.give_up, name="give-up"),
    path("<uuid:game_id>/images/<slug:digest>", game.image, name="image"),
]
