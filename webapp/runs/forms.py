"""The forms of a run's owner."""

from typing import Any

from django import forms
from django.db import models

from egobench.world_model.tasks import ROLLOUTS
from webapp.catalog.models import Board, Provider
from webapp.catalog.selectors import open_boards, playable_tasks
from webapp.core.forms import KeyField
from webapp.runs.models import Run
from webapp.runs.services.submission import OTHER_SETTINGS, Submission


def key_field(label: str, help_text: str = "") -> KeyField:
    return KeyField(label=label, help_text=help_text, required=False, max_length=4000)


def _run_field(name: str, help_text: str = "", **options: Any) -> forms.Field:
    """With the model's own label, default and limits."""
    model_field: Any = Run._meta.get_field(name)
    if isinstance(model_field, models.IntegerField):
        low, high = (limit.limit_value for limit in model_field.validators)  # type: ignore[attr-defined]
        options |= {"min_value": low, "max_value": high}
    field: forms.Field = model_field.formfield(help_text=help_text, **options)
    return field


def submission_of(values: dict[str, Any]) -> Submission:
    # A page leaves these two out for a relay, unless its script did not run.
    unused: dict[str, Any] = {"base_url": "", "api_key": ""} if values["relay"] else {}
    return Submission(**values | unused)


class SubmissionForm(forms.Form):
    board = forms.ModelChoiceField(Board.objects.none(), to_field_name="slug", empty_label=None)
    provider = _run_field("provider", choices=Provider.choices)
    relay = forms.BooleanField(
        label="Use a relay",
        required=False,
        help_text="For a model on a private network, or a key that you won't hand over. You run "
        "one command beside the model, and this server never learns its URL or key.",
    )
    base_url = _run_field(
        "base_url", "Such as https://example.org/v1. Leave it empty for a vendor's own API."
    )
    model = _run_field("model", "As the endpoint knows it.", required=True)
    api_key = key_field("Key (optional)", "Stored encrypted, and erased when the run ends.")
    name = _run_field("name", "Shown in tables. The default is the model.", label="Name (optional)")
    is_public = forms.BooleanField(
        label="Publish this run",
        required=False,
        help_text="Anyone can then watch it and see it ranked. You can also publish it later.",
    )
    trained_on_scenarios = forms.BooleanField(
        label="This model was trained on Egoboard's scenarios",
        required=False,
        help_text="Such as on exported data. It still ranks, and its row says so.",
    )

    max_tokens = _run_field("max_tokens", "Per reply.")
    reasoning_effort = _run_field("reasoning_effort", "Such as low or high.")
    timeout_s = _run_field("timeout_s", "Seconds per call.")
    concurrency = _run_field(
        "concurrency",
        "Calls at once. Leave it empty to find what the endpoint takes.",
        required=False,
        initial=None,
    )
    send_temperature = _run_field(
        "send_temperature", "Some reasoning models refuse it.", label="Send temperature 0"
    )

    tasks = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple)
    frame_cap = _run_field("frame_cap", "Images per request.", required=False)
    max_ticks = _run_field("max_ticks", "Turns per episode.")
    seed = _run_field("seed", "Changes the rooms.", required=False)
    memory = _run_field("memory")
    rollouts = _run_field(
        "rollouts", f"Plans imagined for each decision. The standard is {ROLLOUTS}."
    )
    halt_on_patience = forms.BooleanField(
        label="End an episode when the wearer's patience runs out", required=False
    )
    human_provider = forms.ChoiceField(label="Human's provider", choices=Provider.choices)
    human_base_url = _run_field("human_base_url", label="Human's URL")
    human_model = _run_field("human_model", "Replaces the board's Human.", label="Human's model")
    human_api_key = key_field("Human's key")
    review_trial = forms.BooleanField(label="Queue this trial for review", required=False)

    OPTIONS = ("max_tokens", "reasoning_effort", "timeout_s", "concurrency")
    TRIAL = ("frame_cap", "max_ticks", "seed", "memory", "rollouts")
    HUMAN = ("human_provider", "human_base_url", "human_model")

    def __init__(self, *args: Any, board: Board, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["board"].queryset = open_boards()  # type: ignore[attr-defined]
        self.initial["board"] = board.slug
        tasks = playable_tasks(board).none() if board.suite.hidden else playable_tasks(board)
        self.fields["tasks"].choices = [(task.name, task.name) for task in tasks]  # type: ignore[attr-defined]
        self.fields["frame_cap"].widget.attrs["placeholder"] = board.frame_cap
        self.fields["seed"].widget.attrs["placeholder"] = board.seed

    def submission(self) -> Submission:
        # The page hides other tracks' fields, but they keep what was typed.
        hidden = OTHER_SETTINGS[self.cleaned_data["board"].track_name]
        values = self.cleaned_data
        return submission_of({name: values[name] for name in values if name not in hidden})

    def options(self) -> list[forms.BoundField]:
        return [self[name] for name in self.OPTIONS]

    def trial_settings(self) -> list[forms.BoundField]:
        return [self[name] for name in self.TRIAL]

    def other_human(self) -> list[forms.BoundField]:
        return [self[name] for name in self.HUMAN]

    def options_need_attention(self) -> bool:
        return any(field.errors for field in self.options())

    def human_needs_attention(self) -> bool:
        typed = ("human_model", "human_base_url", "human_api_key")
        errors = (self[name].errors for name in (*self.HUMAN, "human_api_key"))
        return any(self[name].value() for name in typed) or any(errors)

    def is_trial(self) -> bool:
        names = ("tasks", "frame_cap", "max_ticks", "seed", "rollouts", "human_model")
        is_chosen = self["memory"].value() not in (None, Run.Memory.NONE)
        return (
            is_chosen
            or bool(self["halt_on_patience"].value())
            or any(self[name].value() not in (None, "", []) or self[name].errors for name in names)
        )


class KeysForm(forms.Form):
    api_key = key_field("Key")
    human_api_key = key_field("Human's key")


class NameForm(forms.Form):
    name = forms.CharField(
        max_length=200, error_messages={"required": "A run needs a name, such as its model's."}
    )
