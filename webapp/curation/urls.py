from django.urls import path

from webapp.curation.views import boards, tasks

app_name = "curation"
urlpatterns = [
    path("", tasks.tasks, name="tasks"),
    path("tasks/upload/", tasks.upload, name="upload"),
    path("tasks/<int:task_id>/", tasks.task, name="task"),
    path("tasks/<int:task_id>/act/", tasks.act, name="act"),
    path("tasks/<int:task_id>/edit/", tasks.edit, name="edit"),
    path("boards/", boards.boards, name="boards"),
    path("new-board/", boards.new_board, name="new-board"),
    path("boards/<slug:slug>/", boards.board, name="board"),
    path("boards/<slug:slug>/listing/", boards.listing, name="listing"),
    path("boards/<slug:slug>/admissions/", boards.admissions, name="admissions"),
    path("boards/<slug:slug>/human-key/", boards.human_key, name="human-key"),
    path("boards/<slug:slug>/baselines/", boards.baselines, name="baselines"),
    path("release/", boards.release, name="release"),
]
