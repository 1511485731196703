"""What all messages share."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, StringConstraints

ArtifactName = Annotated[
    str, StringConstraints(pattern=r"^[\w-][\w.-]*(/[\w-][\w.-]*)*$", max_length=200)
]
"""A file of one attempt, as a relative path that cannot leave the attempt's folder."""


class Message(BaseModel):
    # Unknown fields are ignored, so that a worker and a server may be one version apart.
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, hide_input_in_errors=True)
