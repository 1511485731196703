from django.urls import path

from webapp.accounts import views

app_name = "accounts"
urlpatterns = [
    path("", views.account, name="account"),
    path("tokens/<int:token_id>/revoke/", views.revoke_token, name="revoke-token"),
    path("link/<slug:token>/", views.sign_in_link, name="sign-in-link"),
]
