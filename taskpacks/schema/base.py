"""What all blocks of a TaskPack share."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints, model_validator

from taskpacks.commands import normal_key
from taskpacks.immutable import Immutable

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Key = Annotated[Text, AfterValidator(normal_key)]
"""The name of a thing or a room, in the form that commands give it."""

TaskId = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$", max_length=100)]
"""Safe as a file name."""


class Block(Immutable, BaseModel):
    """Known fields are checked strictly. Descriptive ones are kept in `model_extra`."""

    model_config = ConfigDict(frozen=True, strict=True, extra="allow")

    @model_validator(mode="before")
    @classmethod
    def _read_json(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        # As in InteractiveWorld, a null field is an absent one.
        return {
            name: _with_tuples(item) if name in cls.model_fields else item
            for name, item in value.items()
            if item is not None
        }


def _with_tuples(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(_with_tuples(item) for item in value)
    if isinstance(value, dict):
        return {name: _with_tuples(item) for name, item in value.items()}
    return value
