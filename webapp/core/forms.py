"""How forms look, and how a service's errors reach them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.forms import BaseForm, ModelMultipleChoiceField
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest

from taskpacks.errors import InputError
from webapp.core.lookups import numbers_in


class Renderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


class RowsField(ModelMultipleChoiceField):  # type: ignore[type-arg]
    """Rows ticked by id. Django checks one id against the column's range, but not a list."""

    def clean(self, value: Any) -> Any:
        ticked = list(value or ())
        if len(numbers_in(ticked)) < len(ticked):
            raise ValidationError("Choose from the list.", code="invalid_choice")
        return super().clean(value)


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
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
    except InputError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, success)
