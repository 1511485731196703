"""A person as the Human. They are asked as a model Human is, with a `View`, and give a `Choice`."""

from egobench.assistant.humans.person.human import PersonHuman
from egobench.assistant.humans.person.views import Choice, View

__all__ = ["Choice", "PersonHuman", "View"]
