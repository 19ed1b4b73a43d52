"""The tools take turns on a random tree that changes, and are held to a plain model of it."""

from __future__ import annotations

from pathlib import Path
from random import Random

import expect
import reference
import rushes
from folders import KINDS, Findings, flip, same
from names import AWKWARD

NAMES = ["a", "a b", "a.bin", "B", "Clips", *(it for it in AWKWARD if len(it) < 20)]
TURNS = 3


def listed(top: Path) -> list[Path]:
    return sorted(it for it in top.rglob("*") if "ascmhl" not in it.relative_to(top).parts)


def grow(top: Path, count: int, random: Random) -> None:
    for _ in range(count):
        path = random.choice([top, *filter(Path.is_dir, listed(top))]) / random.choice(NAMES)
        # Files and folders have different names, as the tools differ on one that becomes the other.
        if random.random() < 0.35:
            path.with_name(path.name + "d").mkdir(exist_ok=True)
        elif not path.exists():
            path.write_bytes(random.randbytes(random.choice([0, 1, 17, 241, 5000])))


def state(top: Path) -> dict[str, bytes]:
    return {str(it.relative_to(top)): it.read_bytes() for it in listed(top) if it.is_file()}


def findings_in(top: Path, first: dict[str, bytes]) -> Findings:
    now = state(top)
    changed = {name for name in first.keys() & now.keys() if first[name] != now[name]}
    return Findings(changed, first.keys() - now.keys(), now.keys() - first.keys())


def take_turns(seed: int, root: Path) -> None:
    random, top = Random(seed), root / "A001"
    top.mkdir()
    (top / "kept").write_text("The reference tool fails if it finds no file that it knows.")
    grow(top, 25, random)
    folders = [it for it in listed(top) if it.is_dir()]
    for folder in random.sample(folders, min(len(folders), random.randrange(3))):
        reference.create(folder, "-h", random.choice(KINDS))
    reference.create(top, "-h", random.choice(KINDS))
    first = state(top)

    for turn in range(TURNS):
        for name in random.sample(sorted(state(top)), random.choice([0, 0, 1])):
            if name != "kept":
                random.choice([flip, Path.unlink])(top / name)
        grow(top, random.randrange(3), random)
        expected, kind = findings_in(top, first), random.choice(KINDS)
        same(reference.verify(top), expected)
        status = reference.MISSING if expected.missing else 0
        status = reference.CHANGED if expected.changed else status

        if status == 0 and random.random() < 0.5:
            top = rushes.offload(top, root / f"copy {turn}", kind)
        else:
            same(rushes.add_generation(top, kind), expected)
        expect.as_the_reference_writes(top, kind, status)
        if random.random() < 0.5:
            reference.create(top, "-h", kind, status=status)
        first = state(top) | first
    expect.both_find(top, findings_in(top, first))
