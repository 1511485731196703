from typing import Any

from django import forms
from django.conf import settings

from webapp.catalog.models import Board

MAX_UPLOAD_BYTES = settings.LARGE_BODY_BYTES["/transfers/"]


class UploadForm(forms.Form):
    file = forms.FileField(
        label="Run directory or evidence",
        max_length=255,
        help_text=f"A zip or tar file of up to {MAX_UPLOAD_BYTES >> 30} GB, or one evidence file.",
        widget=forms.FileInput({"data-max-bytes": MAX_UPLOAD_BYTES}),
    )
    name = forms.CharField(
        required=False, max_length=200, help_text="If empty, the model's name in the run."
    )
    board = forms.ModelChoiceField(
        Board.objects.none(), required=False, empty_label="The one that has the run's tasks"
    )
    use_evidence = forms.BooleanField(
        label="Use the run's own verdicts, if it has any",
        required=False,
        initial=True,
        help_text="Those in evidence/adjudicated are marked as imported. Untick to have "
        "every episode reviewed here.",
    )
    is_public = forms.BooleanField(label="Publish the run at once", required=False)

    def __init__(self, *args: Any, boards: list[Board], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        choice = self.fields["board"]
        assert isinstance(choice, forms.ModelChoiceField)
        choice.queryset = Board.objects.filter(pk__in=[board.pk for board in boards])
        if len(boards) < 2:
            del self.fields["board"]
