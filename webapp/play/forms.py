from typing import Any

from django import forms

from egobench.assistant.humans.person.views import LONGEST_REMARK
from egobench.assistant.replies import LONGEST_SPEECH
from webapp.catalog.models import Board
from webapp.runs.forms import SubmissionForm, submission_of
from webapp.runs.services.submission import Submission

OF_THE_MODEL = (
    *("provider", "model", "relay", "base_url", "api_key"),
    *("max_tokens", "reasoning_effort", "timeout_s", "send_temperature"),
)


class GuideForm(forms.Form):
    """The model that is to guide the wearer, asked for as the submission form asks."""

    with_twin = forms.BooleanField(
        label="Play the same task with the simulated Human too, to compare",
        required=False,
        initial=True,
    )

    def __init__(self, *args: Any, board: Board, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._board = board
        fields = SubmissionForm(board=board).fields
        self.fields |= {name: fields[name] for name in OF_THE_MODEL}

    def submission(self) -> Submission:
        values = {name: self.cleaned_data[name] for name in OF_THE_MODEL}
        return submission_of(values | {"board": self._board})


class ReplyForm(forms.Form):
    turn = forms.IntegerField()
    act = forms.CharField(required=False)
    words = forms.CharField(required=False, max_length=LONGEST_SPEECH)


class MoveForm(forms.Form):
    turn = forms.IntegerField()
    move = forms.IntegerField(required=False)
    words = forms.CharField(required=False, max_length=LONGEST_REMARK)
