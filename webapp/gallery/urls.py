from django.urls import path

from webapp.gallery import views

app_name = "gallery"
urlpatterns = [
    path("", views.tasks, name="tasks"),
    path("<int:task_id>/", views.task, name="task"),
    path("<int:task_id>/taskpack.json", views.taskpack, name="taskpack"),
]
