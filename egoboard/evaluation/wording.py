"""A report's figures in words, the same in the console and on the page."""

from egoboard.evaluation.report import Json
from egoboard.text import percent

HEADINGS = ("Tasks", "Void", "Strict pass", "95% interval", "Completion")


def figures(row: Json) -> list[str]:
    """The cells under `HEADINGS`, for a whole report or for one of its categories or scenarios."""
    rates = row.get("native_taskpack") or {k.removeprefix("native_"): v for k, v in row.items()}
    interval = rates["interval"]
    return [
        str(row["task_count"]),
        str(row["task_count"] - rates["scored_tasks"]),
        percent(rates["pass_rate"]),
        f"{percent(interval['low'])} to {percent(interval['high'])}",
        percent(rates["completion"]),
    ]


def void_note(report: Json) -> str:
    native = report["native_taskpack"]
    scored, total = native["scored_tasks"], report["task_count"]
    note = f"{total - scored} of {total} tasks are void, and count as failed, as on a board."
    if scored:
        rate = percent(native["strict_pass_rate"])
        note += f" InteractiveWorld's figure, which leaves them out, is {rate}."
    return f"{note} --resume plays them again."


def counts(report: Json) -> str:
    """What may have cost the score, other than what the model knew."""
    count = report["counters"]
    return (
        f"Replies: {count['replies']:,}. Empty: {count['empty_replies']:,}. "
        f"Cut off by the token cap: {count['truncated_replies']:,}. "
        f"Questions from the wearer: {count['wearer_questions']:,}."
    )
