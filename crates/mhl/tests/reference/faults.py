"""Manifests that are damaged, lost or not what they seem."""

from __future__ import annotations

import shutil
from pathlib import Path

import expect
import reference
import rushes
from ascmhl.hasher import hash_file
from folders import Findings, contents, fill, flip, generations, same

CHAIN = "ascmhl/ascmhl_chain.xml"


def with_history(folder: Path) -> Path:
    reference.create(fill(folder), "-h", "xxh64")
    return folder


def rewrite(folder: Path, old: str, new: str) -> None:
    """Changes the newest generation, and the chain to match."""
    generation, chain = generations(folder)[-1], folder / CHAIN
    before = hash_file(generation, "c4")
    assert old in generation.read_text()
    generation.write_text(generation.read_text().replace(old, new))
    chain.write_text(chain.read_text().replace(before, hash_file(generation, "c4")))


def check_an_altered_generation_is_refused(root: Path) -> None:
    card = fill(root / "A001")
    rushes.add_generation(card)
    [generation] = generations(card)
    generation.write_bytes(generation.read_bytes() + b"\n")
    same(reference.run("verify", card)[0], reference.ALTERED_GENERATION)
    before = contents(card)
    rushes.run("verify", card, "--manifest").expect_failure("it has been altered")
    same(contents(card), before)

    (root / "backup").mkdir()
    rushes.run("offload", card, root / "backup").expect_failure("it has been altered")
    same(contents(root / "backup/A001"), before)


def check_a_lost_generation_is_named(root: Path) -> None:
    card = with_history(root / "A001")
    reference.create(card)
    lost = generations(card)[0]
    lost.unlink()
    same(reference.run("verify", card)[0], reference.NO_GENERATION)
    rushes.run("verify", card).expect_failure(lost.name)


def check_a_lost_chain_is_named_and_the_generations_still_count(root: Path) -> None:
    card = with_history(root / "A001")
    (card / CHAIN).unlink()
    flip(card / "notes.bin")
    same(reference.run("verify", card)[0], reference.NO_CHAIN)
    done = rushes.run("verify", card, "--manifest")
    done.expect_failure("ascmhl_chain.xml")
    same(done.findings(card), Findings({"notes.bin"}))
    expect.both_find(card, Findings({"notes.bin"}))


def check_a_generation_that_a_kill_kept_out_of_the_chain_joins_it(root: Path) -> None:
    card = with_history(root / "A001")
    chain = (card / CHAIN).read_bytes()
    reference.create(card)
    (card / CHAIN).write_bytes(chain)
    same(rushes.add_generation(card), Findings())
    assert all(it.name in (card / CHAIN).read_text() for it in generations(card))
    expect.accepted(card)


def check_a_nested_history_must_be_the_one_referred_to(root: Path) -> None:
    card = with_history(root / "Day/A001")
    reference.create(card.parent)
    rewrite(card, "in-place", "transfer")
    rushes.run("verify", card.parent).expect_failure("not as the history above it says")

    newest = generations(card)[-1].relative_to(card.parent)
    shutil.rmtree(card)
    same(rushes.verify(card.parent).missing, {"A001", str(newest)})


def check_no_path_leads_outside(root: Path) -> None:
    outside = fill(root, ["outside.bin"]) / "outside.bin"
    for number, path in enumerate(["../outside.bin", str(outside)]):
        card = with_history(root / f"A{number}")
        rewrite(card, ">notes.bin<", f">{path}<")
        legacy = f"<hashlist><hash><file>{path}</file><size>1</size></hash></hashlist>"
        (card / "old.mhl").write_text(legacy)
        done = rushes.run("verify", card)
        done.expect_failure("leads outside its folder")
        same(["leads outside" in it for it in done.report["problems"]], [True, True])
        same(done.findings(card), Findings())


def check_nothing_is_written_through_a_linked_history(root: Path) -> None:
    card = with_history(root / "A001")
    (card / "ascmhl").rename(root / "elsewhere")
    (card / "ascmhl").symlink_to(root / "elsewhere")
    before = contents(root / "elsewhere")
    (root / "backup").mkdir()
    done = rushes.run("offload", card, root / "backup")
    same(contents(root / "elsewhere"), before)
    done.expect_failure("it is a link")


def check_only_files_are_manifests_and_only_folders_are_histories(root: Path) -> None:
    card = fill(root / "A001", ["Tools/ascmhl", "Reports.mhl/a.bin"])
    copy = rushes.offload(card, root / "backup")
    expect.both_find(copy, Findings())


def check_one_bad_legacy_manifest_costs_no_other(root: Path) -> None:
    card = fill(root / "A001", ["Clips/a.bin"])
    entry = "<hash><file>Clips/a.bin</file><size>1</size></hash>"
    (card / "1.mhl").write_text(f"<hashlist>{entry}</hashlist>")
    (card / "2.mhl").write_text("<hashlist>")
    with (card / "3.mhl").open("wb") as sparse:
        sparse.truncate((8 << 30) + 1)
    same(rushes.verify(card / "Clips"), Findings({"a.bin"}))


def check_a_history_may_have_backslashes(root: Path) -> None:
    card = with_history(root / "A001")
    rewrite(card, ">Clips/", ">Clips\\")
    flip(card / "Clips/Sub/c.bin")
    same(rushes.add_generation(card), Findings({"Clips/Sub/c.bin"}))
    same(rushes.verify(card), Findings({"Clips/Sub/c.bin"}))


def check_a_full_history_is_not_made_unreadable(root: Path) -> None:
    card = with_history(root / "A001")
    [generation] = generations(card)
    generation.rename(generation.with_name("9999" + generation.name[4:]))
    (card / CHAIN).write_text((card / CHAIN).read_text().replace(">0001_", ">9999_"))
    before = contents(card)
    rushes.run("verify", card, "--manifest").expect_failure("9999 generations")
    same(contents(card), before)
