"""The manifests of other tools, which are kept beside the repository."""

from __future__ import annotations

import shutil
from pathlib import Path

import expect
import rushes
from folders import SAMPLES, Findings, flip, same


def check_legacy_samples(root: Path) -> None:
    copy = Path(shutil.copytree(SAMPLES / "legacy", root / "legacy"))
    same(rushes.verify(copy), Findings())
    kinds = [it.name for it in copy.iterdir()]
    for kind in kinds:
        flip(copy / kind / "file0.txt")
        (copy / kind / "file1.txt").write_text("shorter")
        (copy / kind / "file2.txt").unlink()
    # That one has only sizes.
    changed = {f"{it}/file{number}.txt" for it in kinds for number in [0, 1]} - {"null/file0.txt"}
    same(rushes.verify(copy), Findings(changed, {f"{it}/file2.txt" for it in kinds}))


def check_asc_samples(root: Path) -> None:
    for name, expected in [
        ("asc-new-hash/A002R2EC", Findings()),
        ("asc-nested/Reels", Findings()),
        ("asc-failed/A002R2EC", Findings({"Sidecar.txt"})),
    ]:
        copy = Path(shutil.copytree(SAMPLES / name, root / name))
        expect.both_find(copy, expected)
