"""What must hold between the two tools."""

from __future__ import annotations

import shutil
import tempfile
from functools import cache
from pathlib import Path

import reference
import rushes
from folders import SAMPLES, Findings, generations, same
from lxml import etree


def both_find(folder: Path, expected: Findings) -> None:
    same(reference.verify(folder), expected)
    same(rushes.verify(folder), expected)


def accepted(folder: Path, kind: str = "xxh64") -> None:
    """For a folder that has never changed, and whose newest generations are ours."""
    same(reference.verify(folder), Findings())
    reference.verify_folder_hashes(folder)
    as_the_reference_writes(folder, kind)


def as_the_reference_writes(folder: Path, kind: str = "xxh64", status: int = 0) -> None:
    """In a copy, the reference tool adds generations after ours, and they must say the same."""
    valid(folder)
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(folder, Path(scratch, folder.name)))
        reference.create(copy, "-h", kind, status=status)
        for history in copy.rglob("ascmhl"):
            ours, theirs = generations(history.parent)[-2:]
            same(summary(ours, kind), summary(theirs, kind))


def summary(generation: Path, kind: str) -> dict[str, object]:
    """The checksums of each file and folder, and the nested histories that it refers to."""
    root = etree.fromstring(generation.read_bytes())
    said: dict[str, object] = {}
    for entry in root.iter("{*}roothash", "{*}hash", "{*}directoryhash"):
        has_failed = entry.find("*[@action='failed']") is not None
        checksums = [it.text for it in entry.iter("{*}" + kind)]
        said[entry.findtext("{*}path", ".")] = "failed" if has_failed else checksums
    references = root.iterfind("{*}references/*/{*}path")
    return said | {"/references": {Path(it.text).parent for it in references}}


def actions(generation: Path, path: str) -> dict[str, str]:
    """For each kind of checksum that it has of a file."""
    entries = etree.fromstring(generation.read_bytes()).iter("{*}hash")
    [entry] = [it for it in entries if it.findtext("{*}path") == path]
    return {etree.QName(it).localname: it.get("action") for it in entry.iterfind("*[@action]")}


@cache
def schema(name: str) -> etree.XMLSchema:
    file = SAMPLES / "xsd" / name
    root = etree.fromstring(file.read_bytes(), base_url=str(file))
    # The chain's gives a web address for the other, which lies beside it.
    for imported in root.iter("{*}import"):
        imported.set("schemaLocation", "ASCMHL.xsd")
    return etree.XMLSchema(root)


def valid(folder: Path) -> None:
    """The reference tool's generations are passed over: those of an empty folder are not valid."""
    for file in folder.rglob("ascmhl/*") if SAMPLES else []:
        root = etree.fromstring(file.read_bytes())
        if root.findtext("*/{*}tool") != "ascmhl":
            name = "ASCMHL.xsd" if file.suffix == ".mhl" else "ASCMHLDirectory.xsd"
            schema(name).assertValid(root)
