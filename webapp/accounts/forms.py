"""Changes to django-allauth's forms."""

from typing import Any

from allauth.account import forms
from django.conf import settings
from django.core.exceptions import ValidationError


class ResetPasswordForm(forms.ResetPasswordForm):  # type: ignore[misc]
    def clean(self) -> Any:
        if not settings.MAIL_IS_SET_UP:
            raise ValidationError(
                "This server sends no mail. An admin can reset your password under "
                "Operate > People, or with `egoboard admin sign-in-link NAME --reset-password`."
            )
        return super().clean()
