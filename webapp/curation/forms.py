"""The curator's forms."""

from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from rubric import TaskRubric
from taskpacks import MAX_TASKPACK_BYTES, InputError, TaskPack, parse_json, parse_taskpack
from taskpacks.json_files import MAX_JSON_BYTES, validate
from taskpacks.pack import Openings
from webapp.catalog.models import Board, HumanPolicy, Suite, Task
from webapp.catalog.selectors import CATEGORIES, HAS_TASKPACKS
from webapp.catalog.services.boards import CHANGEABLE
from webapp.core.forms import RowsField
from webapp.curation.criteria import CriterionDraft
from webapp.curation.drafts import written_success, written_summary
from webapp.runs.endpoints import clean_url
from webapp.runs.forms import key_field

CATEGORY_CHOICES = [("", "The usual one for its family"), *((name, name) for name in CATEGORIES)]
# Listing has a button of its own, which asks first.
_SETTINGS = tuple(name for name in CHANGEABLE if name != "is_listed")


class ManyFiles(forms.FileInput):
    allow_multiple_selected = True


class ImagesField(forms.FileField):
    widget = ManyFiles(attrs={"accept": "image/png"})

    def clean(self, data: Any, initial: Any = None) -> dict[str, bytes]:
        return {file.name: file.read() for file in data or ()}


def _images() -> ImagesField:
    help_text = "The PNG files that its labels cite, matched by file name."
    return ImagesField(label="Label images (optional)", required=False, help_text=help_text)


class UploadForm(forms.Form):
    taskpack = forms.FileField(label="TaskPack", widget=forms.FileInput({"accept": ".json"}))
    rubric = forms.FileField(
        label="Criteria (optional)",
        required=False,
        widget=forms.FileInput({"accept": ".json"}),
        help_text="The task's entry of rubric.json, or that whole file.",
    )
    category = forms.ChoiceField(choices=CATEGORY_CHOICES, required=False)
    openings = forms.FileField(
        label="Openings (optional)",
        required=False,
        help_text="interaction_openings.json, for a watch task that has no opening of its own.",
    )
    images = _images()

    def read_pack(self) -> TaskPack:
        file: UploadedFile = self.cleaned_data["taskpack"]
        data, source = file.read(MAX_TASKPACK_BYTES + 1), str(file.name)
        pack = parse_taskpack(data, source=source)
        if (openings := self.cleaned_data["openings"]) and not pack.has_opening:
            document = parse_json(openings.read(MAX_JSON_BYTES + 1), source=openings.name)
            rows = validate(Openings, document, source=openings.name).tasks
            return parse_taskpack(data, source=source, opening=rows.get(pack.task_id))
        return pack


class EditForm(forms.Form):
    category = forms.ChoiceField(choices=CATEGORY_CHOICES, required=False)
    summary = forms.CharField(
        label="Task",
        max_length=2000,
        required=False,
        help_text="Left empty, it is the pack's assistant_goal.",
    )
    success_criterion = forms.CharField(
        label="Success",
        max_length=5000,
        required=False,
        help_text="Left empty, it is the criteria, one after another.",
    )
    taskpack = forms.CharField(
        label="TaskPack",
        widget=forms.Textarea({"rows": 24, "spellcheck": "false"}),
        help_text="Keep task_id for a new version. Change it, in both places, to derive a task.",
    )
    images = _images()

    def __init__(self, *args: Any, parent: Task, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.parent = parent
        if pack := parent.pack:
            summary, success = parent.summary, parent.rubric.strict_success_criterion
            self.initial = {
                "taskpack": parent.pack_text.removeprefix("\ufeff"),
                "category": parent.category,
                "summary": written_summary(summary, pack),
                "success_criterion": written_success(success, parent.rubric),
            }

    def clean_taskpack(self) -> TaskPack:
        # A browser sends a text area's lines with Windows line ends.
        text = self.cleaned_data["taskpack"].replace("\r\n", "\n") + "\n"
        try:
            return parse_taskpack(text.encode(), source="TaskPack", opening=self.parent.opening)
        except InputError as error:
            raise forms.ValidationError(str(error).splitlines()) from None


class CriterionForm(forms.Form):
    id = forms.CharField(max_length=100)
    description = forms.CharField(max_length=2000)
    is_gate = forms.BooleanField(label="Gate", required=False)
    weight = forms.FloatField(min_value=0, max_value=1, required=False)
    capability = forms.CharField(max_length=100, required=False)
    points = forms.CharField(label="Checked by points", required=False)
    process = forms.BooleanField(label="And by process", required=False)

    def __init__(self, *, entry: TaskRubric, **options: Any) -> None:
        super().__init__(**options)
        if not entry.rules.gates:
            del self.fields["is_gate"]
        if not entry.rules.main.graded:
            del self.fields["weight"]

    def draft(self) -> CriterionDraft:
        fields = {name: self.cleaned_data[name] for name in self.base_fields if name in self.fields}
        return CriterionDraft(**fields | {"points": fields["points"].replace(",", " ").split()})


CriteriaFormSet = forms.formset_factory(CriterionForm, extra=2, can_delete=True, max_num=100)


class PublishForm(forms.Form):
    title = forms.CharField(
        label="Suite's title", max_length=100, help_text="An existing title makes its next version."
    )
    hidden = forms.BooleanField(label="Hide its tasks and episodes", required=False)
    tasks = RowsField(
        Task.objects.filter(HAS_TASKPACKS).order_by("pk"),
        error_messages={"required": "Tick the suite's tasks first."},
    )


class BoardChangesForm(forms.ModelForm[Board]):
    class Meta:
        model = Board
        fields = _SETTINGS
        widgets = {"description": forms.TextInput}
        help_texts = {"weekly_quota": "Episodes per submitter in any seven days."}


class NewBoardForm(BoardChangesForm):
    suite = forms.ModelChoiceField(Suite.objects.filter(version__gt=0).order_by("-pk"))
    # The scripted Human ignores what is said, so it could evaluate no model.
    human_policy = forms.ChoiceField(
        label="Human",
        help_text="On a suite for world models this is the planner: the built-in one, or a model.",
        choices=[(p.value, p.label) for p in (HumanPolicy.LITERAL, HumanPolicy.MODEL)],
    )

    weekly_quota = forms.IntegerField(
        min_value=0,
        required=False,
        help_text="Episodes per submitter in any seven days. If empty, 1,200, or one full run of "
        "a hidden suite.",
    )

    class Meta(BoardChangesForm.Meta):
        fields = (
            *("suite", "slug", *_SETTINGS, "engine", "human_policy", "human_provider"),
            *("human_model", "human_base_url", "seed", "frame_cap", "is_ranked"),
        )

    def clean(self) -> dict[str, Any]:
        if self.cleaned_data.get("weekly_quota") is None:
            self.cleaned_data.pop("weekly_quota", None)
        return checked_board(self.cleaned_data)


def checked_board(fields: dict[str, Any]) -> dict[str, Any]:
    """The fields of a new board, with its Human's endpoint cleaned."""
    if fields.get("human_policy") != HumanPolicy.MODEL:
        if fields.get("engine") == "isaac":
            raise forms.ValidationError({"human_policy": "Isaac Sim needs a model as its Human."})
        return fields | {"human_provider": "", "human_model": "", "human_base_url": ""}
    for name in ("human_provider", "human_model"):
        if not fields.get(name):
            raise forms.ValidationError({name: "A model Human needs this."})
    url = clean_url(
        fields["human_provider"], fields.get("human_base_url", ""), field="human_base_url"
    )
    return fields | {"human_base_url": url}


class HumanKeyForm(forms.Form):
    key = key_field("The operator's key", "Leave it empty to keep the stored one.")
    submitter_pays = forms.BooleanField(label="Submitters bring their own key", required=False)


class ReleaseForm(forms.Form):
    archive = forms.FileField(help_text="A zip or tar file of a checkout, or of a generated suite.")
    partial = forms.BooleanField(label="Tolerate missing files", required=False)
    hidden = forms.BooleanField(label="Hide its tasks and episodes", required=False)
