from django.urls import path

from webapp.transfers import views

app_name = "transfers"
urlpatterns = [
    path("upload/", views.upload, name="upload"),
    path("uploads/<uuid:upload_id>/", views.progress, name="progress"),
    path("runs/<uuid:run_id>/evidence.zip", views.export, name="export"),
]
