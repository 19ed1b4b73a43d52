"""Each tool reads, and adds to, the histories of the other."""

from __future__ import annotations

import hashlib
import shutil
from pathlib import Path

import expect
import reference
import rushes
from folders import Findings, contents, fill, flip, generations, same, spoil


def both_ways(kind: str, root: Path) -> None:
    card = fill(root / "A001")
    copy = rushes.offload(card, root / "backup", kind)
    expect.accepted(copy, kind)
    expect.both_find(copy, spoil(copy))

    reference.create(card, "-h", kind)
    expect.both_find(card, spoil(card))


def check_the_kind_may_change_between_generations(root: Path) -> None:
    card = fill(root / "A001")
    reference.create(card, "-h", "md5")
    for kind in ["xxh64", "c4"]:
        same(rushes.add_generation(card, kind), Findings())
        newest = generations(card)[-1]
        same(expect.actions(newest, "notes.bin"), {"md5": "verified", kind: "verified"})
        expect.accepted(card, kind)
        reference.create(card, "-h", "xxh128", "-h", "sha1")
    expect.both_find(card, spoil(card))


def check_damage_is_recorded_and_never_certified(root: Path) -> None:
    card = fill(root / "A001")
    rushes.add_generation(card, "sha1")
    good, findings = (card / "Clips/a.bin").read_bytes(), spoil(card)
    same(rushes.add_generation(card, "xxh3"), findings)
    same(expect.actions(generations(card)[-1], "Clips/a.bin"), {"sha1": "failed"})
    expect.as_the_reference_writes(card, "xxh3", reference.CHANGED)

    reference.create(card, "-h", "sha1", status=reference.CHANGED)
    expect.both_find(card, Findings(findings.changed, findings.missing))
    (card / "Clips/a.bin").write_bytes(good)
    expect.both_find(card, Findings({"empty.bin"}, findings.missing))


def nested(root: Path) -> Path:
    day = fill(root / "Day", ["report.bin"])
    for card in [fill(day / "A001"), fill(day / "Sound/S001")]:
        reference.create(card / "Clips", "-h", "xxh64")
        reference.create(card, "-h", "xxh64")
    return day


def check_an_offload_extends_nested_histories_and_so_does_the_next(root: Path) -> None:
    day = nested(root)
    reference.create(day, "-h", "xxh64")
    before = contents(day)
    first = rushes.offload(day, root / "shuttle")
    same(contents(day), before)
    expect.accepted(first)

    second = rushes.offload(first, root / "archive", "md5")
    expect.accepted(second, "md5")
    expect.accepted(second / "A001", "md5")
    same([len(generations(second / it)) for it in [".", "A001", "A001/Clips"]], [3, 4, 5])

    reference.create(second)
    flip(second / "A001/Clips/a.bin")
    (second / "Sound/S001/notes.bin").unlink()
    fill(second, ["A001/d.bin"])
    findings = Findings({"A001/Clips/a.bin"}, {"Sound/S001/notes.bin"}, {"A001/d.bin"})
    expect.both_find(second, findings)


def check_a_history_may_start_above_others_or_below_one(root: Path) -> None:
    day = nested(root)
    same(rushes.add_generation(day).changed, set())
    expect.accepted(day)
    same(rushes.add_generation(day / "Sound"), Findings())
    expect.accepted(day / "Sound")
    expect.both_find(day, Findings())


def check_renames_are_followed(root: Path) -> None:
    card = fill(root / "A001", ["Clips/a.bin", "Clips/b.bin", "notes.bin"])
    rushes.add_generation(card)
    (card / "notes.bin").rename(card / "log.bin")
    (card / "Clips").rename(card / "Takes")
    reference.create(card, "-dr", "-h", "xxh64")
    expect.both_find(card, Findings())

    copy = rushes.offload(card, root / "backup")
    expect.as_the_reference_writes(copy)
    flip(copy / "log.bin")
    (copy / "Takes/a.bin").unlink()
    expect.both_find(copy, Findings({"log.bin"}, {"Takes/a.bin"}))


def check_a_renamed_nested_history_is_followed(root: Path) -> None:
    day = fill(root / "Day", ["A001/a.bin", "A001/b.bin", "report.bin"])
    reference.create(day / "A001")
    reference.create(day)
    (day / "A001").rename(day / "B001")
    reference.create(day, "-dr")
    expect.both_find(day, Findings())


def check_ignored_files_are_left_out(root: Path) -> None:
    ignored = ["a.tmp", "Clips/b.tmp", "Cache/c.bin", "Clips/.DS_Store", "x2.log"]
    card = fill(fill(root / "A001"), [*ignored, "keep.tmp", "x1.log", "Clips/Cache"])
    reference.create(card, "-i", "*.tmp", "-i", "!keep.tmp", "-i", "Cache/", "-i", "x[^1].log")
    copy = rushes.offload(card, root / "backup")
    expect.accepted(copy)
    for name in [*ignored, "keep.tmp", "x1.log", "Clips/Cache"]:
        flip(copy / name)
    fill(copy, ["new.tmp"])
    expect.both_find(copy, Findings({"keep.tmp", "x1.log", "Clips/Cache"}))


def check_a_pattern_may_name_one_path(root: Path) -> None:
    """The reference tool heeds these when it writes, but not when it verifies files."""
    card = fill(fill(root / "A001"), ["Clips/notes.bin"])
    reference.create(card, "-i", "/notes.bin", "-i", "Clips/Sub")
    same(rushes.add_generation(card), Findings())
    expect.as_the_reference_writes(card)


def check_histories_in_litter_and_ignored_folders_are_left_alone(root: Path) -> None:
    day = fill(root / "Day", ["report.bin"])
    reference.create(day, "-i", "Old")
    for card in [fill(day / "Old/A001"), fill(day / ".Trashes/A002")]:
        reference.create(card)
    same(rushes.add_generation(day), Findings())
    same([len(generations(day / it)) for it in ["Old/A001", ".Trashes/A002"]], [1, 1])
    shutil.rmtree(day / "Old")
    shutil.rmtree(day / ".Trashes")
    expect.both_find(day, Findings())


def check_a_legacy_manifest_inside_does_not_restart_the_history(root: Path) -> None:
    card = fill(root / "A001")
    md5 = hashlib.md5((card / "Clips/a.bin").read_bytes()).hexdigest()
    entry = f"<hash><file>a.bin</file><md5>{md5}</md5></hash>"
    (card / "Clips/old.mhl").write_text(f"<hashlist>{entry}</hashlist>")
    copy = rushes.offload(rushes.offload(card, root / "shuttle", "sha1"), root / "archive")
    newest = generations(copy)[-1]
    same(expect.actions(newest, "Clips/a.bin"), {"sha1": "verified", "xxh64": "verified"})
    expect.accepted(copy)
