"""What a label says, whichever of InteractiveWorld's renderers it names."""

from dataclasses import dataclass
from pathlib import Path

from taskpacks import Label
from taskpacks.schema.figure import Figure

# Renderers that draw a picture, where a label's text is only its name.
PICTURE_STYLES = ("mold_patch", "pictogram", "silhouette")
# Print that looks as it does in real life: see `designs`.
DESIGNS = (
    *("packaging", "receipt", "printed_page", "handwriting", "sticky_note", "shelf_tag"),
    "pattern",
)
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
    key: str = ""
    """The label's, in its pack."""
    brand: str = ""
    price: str = ""
    on_back: bool = False
    figure: Figure | None = None

    @property
    def is_tag(self) -> bool:
        return self.style == "shelf_tag"

    @property
    def designed(self) -> bool:
        return self.style in DESIGNS

    @property
    def headline(self) -> str | None:
        if self.style == "mold_patch" or self.on_back:
            return None
        return self.title or (" ".join(self.rows[0]) if self.rows else None)


def label_image(label: Label, labels_dir: Path | None) -> Path | None:
    if label.image and labels_dir and (path := labels_dir / label.image).is_file():
        return path
    return None


def read_label(label: Label, labels_dir: Path | None, key: str = "") -> Print:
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
    designed = label.renderer in DESIGNS
    return Print(
        style=label.renderer,
        title=title,
        subtitle="  •  ".join(str(args[name]) for name in _HEADER_ARGS if args.get(name)),
        rows=rows,
        footnote="  ".join(
            str(args[name]) for name in ("note", "net")[: 1 + designed] if args.get(name)
        ),
        image=label_image(label, labels_dir),
        key=key,
        brand=str(args.get("brand") or ""),
        price=str(args.get("price") or ""),
        on_back=designed and label.mount.face == "back",
        figure=content.figure,
    )
