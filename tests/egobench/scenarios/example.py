"""The pack and the rubric entry that docs/tasks.md gives as its example."""

import json
import re
from pathlib import Path

PAGE = Path(__file__).parents[3] / "docs" / "tasks.md"


def documented():
    pack, entry = re.findall(r"```json\n(.*?)```", PAGE.read_text("utf-8"), flags=re.DOTALL)
    return json.loads(pack), json.loads(entry)
