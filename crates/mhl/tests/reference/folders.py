"""Making and changing folders. No file is named as video, which a scan would spend time on."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

KINDS = ["xxh64", "xxh128", "xxh3", "md5", "sha1", "c4"]
SHARED = Path(__file__).resolve().parents[5] / "shared"
SAMPLES = SHARED / "samples/mhl" if SHARED.exists() else None

#: A folder ends with a slash.
CARD = ["Clips/a.bin", "Clips/b.bin", "Clips/Sub/c.bin", "Empty/", "empty.bin", "notes.bin"]


@dataclass
class Findings:
    """Paths from the folder that was verified."""

    changed: set[str] = field(default_factory=set)
    missing: set[str] = field(default_factory=set)
    new: set[str] = field(default_factory=set)


def fill(folder: Path, names: list[str] = CARD) -> Path:
    """No two files are alike, but for those named `empty.bin`."""
    for name in names:
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if name.endswith("/"):
            path.mkdir(exist_ok=True)
        else:
            path.write_text("" if path.name == "empty.bin" else ascii([folder.name, name]))
    return folder


def flip(file: Path) -> None:
    """Keeps its size, unless it is empty."""
    content = file.read_bytes() or b"\0"
    file.write_bytes(bytes([(content[0] + 1) % 256]) + content[1:])


def spoil(card: Path) -> Findings:
    flip(card / "Clips/a.bin")
    flip(card / "empty.bin")
    (card / "Clips/b.bin").unlink()
    (card / "Empty").rmdir()
    fill(card, ["Clips/Sub/d.bin"])
    return Findings({"Clips/a.bin", "empty.bin"}, {"Clips/b.bin", "Empty"}, {"Clips/Sub/d.bin"})


def generations(folder: Path) -> list[Path]:
    return sorted(folder.glob("ascmhl/*.mhl"))


def contents(folder: Path) -> dict[Path, bytes]:
    return {it.relative_to(folder): it.read_bytes() for it in folder.rglob("*") if it.is_file()}


def same(found: object, expected: object) -> None:
    assert found == expected, f"\n   found {found!a}\nexpected {expected!a}"
