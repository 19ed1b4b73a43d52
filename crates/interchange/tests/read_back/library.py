"""The real command line, on a library of its own."""

from __future__ import annotations

import subprocess
from dataclasses import dataclass
from pathlib import Path

from edits import READERS, Edit, edits_inside_media, same_frames


@dataclass(frozen=True)
class Export:
    text: str
    warnings: str
    #: None unless it has a timeline.
    edits: list[Edit] | None


class Library:
    def __init__(self, rushes: str, folder: Path) -> None:
        self.command = [rushes, "--library", str(folder / "library")]
        self.folder = folder

    def attempt(self, *arguments: object) -> subprocess.CompletedProcess[str]:
        command = [*self.command, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)

    def run(self, *arguments: object) -> str:
        """Gives what it said."""
        done = self.attempt(*arguments)
        if done.returncode != 0:
            raise AssertionError(f"rushes {arguments} ended with {done.returncode}: {done.stderr}")
        return done.stderr

    def export(self, form: str, *arguments: object, editor: str | None = None) -> Export:
        """Fails if any edit reaches outside its media, as that editor finds it."""
        file = self.folder / f"export.{form}"
        options = ["--for", editor] if editor else []
        warnings = self.run("export", "--format", form, *options, *arguments, "-o", file)
        text = file.read_bytes().decode("utf-8-sig")
        edits = edits_inside_media(form, text, editor) if form in READERS else None
        return Export(text, warnings, edits)

    def expect_timeline(
        self, arguments: list[object], cuts: list[tuple[Path, int, int]], editor: str | None = None
    ) -> dict[str, Export]:
        """Every timeline format has just these cuts: each a file, its first frame and its last."""
        exports = {}
        for form in READERS:
            try:
                exports[form] = self.export(form, *arguments, editor=editor)
                same_frames(exports[form].edits or [], cuts)
            except AssertionError as error:
                raise AssertionError(f"in {form}: {error}") from error
        return exports
