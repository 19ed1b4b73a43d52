"""ascmhl, in this process. Its `cli` package is never imported, as that looks online for updates."""

from __future__ import annotations

import re
from pathlib import Path
from unittest.mock import patch

import click
from ascmhl import commands, logger
from folders import Findings, same

MISSING, CHANGED, ALTERED_GENERATION, NO_CHAIN, NO_GENERATION = 10, 11, 31, 32, 33


def run(command: str, *arguments: object) -> tuple[int, list[str]]:
    """Gives its exit status, and the errors that it logs, which that status does not always show."""
    errors: list[str] = []
    with patch.object(logger, "error", errors.append), patch.object(logger, "info"):
        try:
            getattr(commands, command).main(list(map(str, arguments)), standalone_mode=False)
        except click.ClickException as error:
            return error.exit_code, errors
    return 0, errors


def create(folder: Path, *options: object, status: int = 0) -> None:
    found, errors = run("create", folder, *options)
    assert found == status and (status or not errors), (found, errors)


def verify(folder: Path) -> Findings:
    status, errors = run("verify", folder)
    findings = Findings()
    for error in errors:
        if match := re.match(r"ERROR: hash mismatch +for (.*) old \w+: ", error, re.DOTALL):
            findings.changed.add(match[1])
        elif error.startswith("found new file "):
            findings.new.add(error.removeprefix("found new file "))
        elif error.startswith("  "):
            findings.missing.add(error[2:])
        else:
            assert error.endswith("missing file(s):"), errors
    # Rushes names a folder only if it names nothing in it.
    findings.missing -= {str(above) for it in findings.missing for above in Path(it).parents}
    same(status != 0, findings != Findings())
    return findings


def verify_folder_hashes(folder: Path) -> None:
    """It compares them with those of every generation, so nothing may ever have changed."""
    same(run("verify", folder, "-dh"), (0, []))
