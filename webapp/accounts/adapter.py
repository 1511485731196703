from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.conf import settings
from django.http import HttpRequest

_MAIL_SENT = "account/messages/email_confirmation_sent.txt"


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return settings.ALLOW_SIGN_UP

    def add_message(
        self,
        request: HttpRequest,
        level: int,
        message_template: str = "",
        *args: Any,
        **options: Any,
    ) -> None:
        if message_template == _MAIL_SENT and not settings.MAIL_IS_SET_UP:
            options["message"] = "The address is saved. This server sends no mail to confirm it."
        super().add_message(request, level, message_template, *args, **options)


def mail_context(request: HttpRequest) -> dict[str, bool]:
    """For django-allauth's pages, whose views are not ours."""
    return {"sends_mail": settings.MAIL_IS_SET_UP}
