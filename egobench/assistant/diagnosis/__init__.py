"""Turn-by-turn diagnosis of an episode, with no model call. See docs/diagnosis.md.

`Diagnoser` follows an episode as it is played, `diagnose` plays a stored one again, and
`diagnose_trace` makes do with the words and actions of one from another engine.
"""

from egobench.assistant.diagnosis.diagnoser import Diagnoser
from egobench.assistant.diagnosis.errors import ERRORS
from egobench.assistant.diagnosis.recorded import Recording, diagnose
from egobench.assistant.diagnosis.results import VERSION, Diagnosis
from egobench.assistant.diagnosis.traces import diagnose_trace

__all__ = ["ERRORS", "VERSION", "Diagnoser", "Diagnosis", "Recording", "diagnose", "diagnose_trace"]
