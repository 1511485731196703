"""Fields of a goal's `negatives` that are computed: `objs_expr` gives `objs`, and so on.

An expression replaces its field, which the pack leaves empty. Those that draw on what Isaac Sim's
scene builder knows (pools, preloads and printed cues) can't be worked out from the pack.
"""

from typing import Any

_Json = dict[str, Any]


def resolve_negative(negative: _Json, goal: _Json) -> _Json:
    """The row with each computed field filled in. `goal` is the whole block, as written."""
    readers = {"objs": _set, "containers": _set, "group_of": _classes, "cap": _caps}
    resolved = dict(negative)
    for field, read in readers.items():
        if expression := negative.get(name := f"{field}_expr"):
            try:
                resolved[field] = read(expression, goal)
            except (AttributeError, KeyError, TypeError, _Unsupported):
                if not negative.get(field):
                    cause = f"{name} is not supported in this form: write its result as {field}"
                    raise ValueError(cause) from None
    return resolved


class _Unsupported(Exception):
    pass


def _set(expression: _Json, goal: _Json) -> list[str]:
    if expression["op"] != "set":
        raise _Unsupported
    others = (_members(source, goal) for source in expression.get("minus") or ())
    return sorted(_members(expression["of"], goal).difference(*others))


def _members(source: _Json, goal: _Json) -> set[str]:
    match source:
        case {"lit": [*keys]}:
            return set(keys)
        case {"roster": name}:
            return set((goal.get("roster") or {}).get(name, ()))
        case {"key_subjects": _}:
            return {row["subject"] for row in goal.get("answer_key") or ()}
    raise _Unsupported


def _classes(expression: _Json, goal: _Json) -> _Json:
    if expression["op"] != "class_map":
        raise _Unsupported
    return dict(expression["v"].items())


def _caps(expressions: _Json, goal: _Json) -> dict[str, int]:
    return {unit: _number(expression, goal) for unit, expression in expressions.items()}


def _number(expression: _Json, goal: _Json) -> int:
    match expression:
        case {"op": "const", "v": int(value)}:
            return value
        case {"op": "sum", "args": [*terms]}:
            return sum(_number(term, goal) for term in terms)
        case {"op": "key_load", "unit": unit}:
            rows = goal.get("answer_key") or ()
            return sum(row["pred"] == "inside" and row.get("target") == unit for row in rows)
    raise _Unsupported
