from django.urls import path

from webapp.operations import views

app_name = "operations"
urlpatterns = [
    path("", views.workers, name="workers"),
    path("tokens/<int:token_id>/revoke/", views.revoke_token, name="revoke-token"),
    path("failures/", views.failures, name="failures"),
    path("people/", views.people, name="people"),
    path("people/<int:user_id>/roles/", views.roles, name="roles"),
    path("people/<int:user_id>/sign-in-link/", views.sign_in_link, name="sign-in-link"),
    path("people/<int:user_id>/deactivate/", views.set_active, {"active": False}, "deactivate"),
    path("people/<int:user_id>/reactivate/", views.set_active, {"active": True}, "reactivate"),
    path("log/", views.log, name="log"),
]
