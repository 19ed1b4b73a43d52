"""Names that are easy to get wrong."""

from __future__ import annotations

import shutil
import unicodedata
from pathlib import Path

import expect
import reference
import rushes
from folders import Findings, fill, flip, generations, same

AWKWARD = [
    "R&D <1> \"a\" 'b'",
    "]]>&amp;",
    " padded ",
    "a\ttab",
    "back\\slash",
    "#!*?[a]%20",
    "-n",
    "..a",
    "caf\u00e9",
    "the\u0301",
    "撮影🎬",
    "x" * 200,
]
#: The reference tool reads these, but writes them with spaces added.
BROKEN = ["two\nlines\r", "two\u2028lines"]


def check_awkward_names_survive_both_ways(root: Path) -> None:
    names = [f"{name}/{name}" for name in AWKWARD]
    theirs = fill(root / "A001", names)
    reference.create(theirs)
    ours = rushes.offload(fill(root / ("R&D\n" + "é" * 120), names + BROKEN), root / "backup")
    # Under a line break, the reference tool takes the history for footage.
    ours = ours.rename(root / "A002")
    expect.valid(ours)
    reference.verify_folder_hashes(ours)
    for folder in [theirs, ours]:
        expect.both_find(folder, Findings())
        for name in names:
            flip(folder / name)
        expect.both_find(folder, Findings(set(names)))


def check_a_name_that_xml_cannot_hold_is_left_out(root: Path) -> None:
    copy = rushes.offload(fill(root / "A001", ["a.bin", "Odd/b\x01.bin"]), root / "backup")
    expect.valid(copy)
    expect.both_find(copy, Findings(new={"Odd/b\x01.bin"}))


def decomposed(text: str) -> str:
    return unicodedata.normalize("NFD", text)


def decompose(folder: Path) -> None:
    """As a copy to an HFS+ drive does."""
    for path in sorted(folder.rglob("*"), reverse=True):
        path.rename(path.with_name(decomposed(path.name)))


def check_accents_may_be_stored_in_another_way(root: Path) -> None:
    card = fill(root / "A001", ["Día/é.bin", "Día/a.bin", "Vacío/"])
    reference.create(card, "-h", "xxh64")
    decompose(card)
    same(rushes.add_generation(card), Findings())
    expect.valid(card)
    flip(card / decomposed("Día/é.bin"))
    expect.both_find(card, Findings({decomposed("Día/é.bin")}))


def check_so_may_those_of_a_nested_history(root: Path) -> None:
    day = fill(root / "Day", ["Cámara/a.bin"])
    reference.create(day / "Cámara")
    reference.create(day)
    decompose(day)
    same(rushes.add_generation(day), Findings())
    same(rushes.verify(day), Findings())


def check_two_names_may_differ_only_in_that(root: Path) -> None:
    names = ["é.bin", decomposed("é.bin")]
    card = fill(root / "A001", names)
    if len(list(card.iterdir())) == 1:
        print("SKIPPED names that differ only in their accents: this drive takes them for one")
        return
    reference.create(card)
    (card / names[0]).unlink()
    expect.both_find(card, Findings(missing={names[0]}))


def check_a_file_that_has_become_a_folder_is_missing(root: Path) -> None:
    names = ["a", "é"]
    card = fill(root / "A001", names)
    reference.create(card)
    for name in names:
        (card / name).unlink()
        (card / name).mkdir()
    same(rushes.verify(card), Findings(missing=set(names)))


def check_a_folder_may_be_empty(root: Path) -> None:
    card = root / "A001"
    card.mkdir()
    rushes.add_generation(card)
    same(len(generations(card)), 1)
    reference.verify_folder_hashes(card)
    expect.as_the_reference_writes(card)
    shutil.rmtree(card / "ascmhl")
    reference.create(card)
    same(rushes.verify(fill(card, ["a.bin"])), Findings(new={"a.bin"}))
