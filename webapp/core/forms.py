"""How forms look, and how a service's errors reach them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.forms import BaseForm, CharField, ModelMultipleChoiceField, PasswordInput
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest
from django.utils.http import url_has_allowed_host_and_scheme

from taskpacks.errors import InputError
from webapp.core.lookups import numbers_in
from webapp.core.secrets import seal, unseal


class FormRenderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


class RowsField(ModelMultipleChoiceField):  # type: ignore[type-arg]
    """Rows ticked by id. Django checks one id against the column's range, but not a list."""

    def clean(self, value: Any) -> Any:
        ticked = list(value or ())
        if len(numbers_in(ticked)) < len(ticked):
            raise ValidationError("Choose from the list.", code="invalid_choice")
        return super().clean(value)


class KeyInput(PasswordInput):
    """After an error, the key that was typed goes back to the browser sealed, and still counts."""

    template_name = "forms/key.html"

    @staticmethod
    def kept_name(name: str) -> str:
        return f"{name}_kept"

    def get_context(self, name: str, value: Any, attrs: dict[str, Any] | None) -> dict[str, Any]:
        kept = {"name": self.kept_name(name), "value": seal(value)} if value else None
        return super().get_context(name, value, attrs) | {"kept": kept}

    def value_from_datadict(self, data: Any, files: Any, name: str) -> str | None:
        """None if the kept key has expired."""
        typed, sealed = data.get(name, ""), data.get(self.kept_name(name))
        return unseal(sealed) if sealed and not typed.strip() else str(typed)


class KeyField(CharField):
    widget = KeyInput(attrs={"autocomplete": "off"})

    def to_python(self, value: Any) -> str | None:
        if value is None:
            raise ValidationError("A key is kept for an hour. Type it again.", code="expired")
        return super().to_python(value)


def page_of_form(request: HttpRequest) -> str:
    """The page of ours that a form was sent from, or else the front page."""
    page = request.headers.get("Referer", "")
    return page if url_has_allowed_host_and_scheme(page, request.get_host()) else "/"


def was_refused(request: HttpRequest) -> bool:
    """Whether `reported` told the user that this request's action failed."""
    return getattr(request, "refused", False)


@contextmanager
def errors_on(form: BaseForm, field: str | None = None) -> Iterator[None]:
    """Show what a service refuses beside the input, which stays as it was typed."""
    try:
        yield
    except ValidationError as error:
        form.add_error(None, error)
    except InputError as error:
        form.add_error(field, str(error))


@contextmanager
def reported(request: HttpRequest, success: str) -> Iterator[None]:
    """Tell the user, on the next page, how a button's action went."""
    try:
        yield
    except (ValidationError, InputError) as error:
        request.refused = True  # type: ignore[attr-defined]
        messages.error(request, " ".join(getattr(error, "messages", [str(error)])))
    else:
        messages.success(request, success)
