"""What a label says, whichever of the release's renderers it names."""

from dataclasses import dataclass
from pathlib import Path

from taskpacks import Label

# Renderers that draw a picture, where a label's text is only its name.
PICTURE_STYLES = ("mold_patch", "pictogram", "silhouette")
_HEADER_ARGS = ("sub", "subtitle", "provider", "date", "plan")


@dataclass(frozen=True)
class Print:
    style: str
    title: str
    subtitle: str = ""
    rows: tuple[tuple[str, ...], ...] = ()
    footnote: str = ""
    image: Path | None = None
    """Shown in place of the text."""

    @property
    def headline(self) -> str | None:
        if self.style == "mold_patch":
            return None
        return self.title or (" ".join(self.rows[0]) if self.rows else None)


def label_image(label: Label, labels_dir: Path | None) -> Path | None:
    if label.image and labels_dir and (path := labels_dir / label.image).is_file():
        return path
    return None


def read_label(label: Label, labels_dir: Path | None) -> Print:
    content, args = label.content, label.content.args
    said = content.text or ("" if content.number is None else str(content.number))
    lines = [str(line) for line in content.lines or args.get("rows") or ()]
    title = str(args.get("title") or said)
    if said and said != title and not lines:
        lines = [said]
    if lines and lines[0] == title:
        del lines[0]
    rows = tuple(tuple(cell.strip() for cell in line.split("|")) for line in lines)
    if label.renderer == "nutrition_report" and rows and len(rows[0]) == 4:
        rows = (("", "So far", "Target", "Left"), *rows)
    return Print(
        style=label.renderer,
        title=title,
        subtitle="  •  ".join(str(args[name]) for name in _HEADER_ARGS if args.get(name)),
        rows=rows,
        footnote=str(args.get("note") or ""),
        image=label_image(label, labels_dir),
    )
