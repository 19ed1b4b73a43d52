"""The real command line. Each run has a new library, so that it knows only what manifests say."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from folders import Findings, same


@dataclass
class Run:
    status: int
    report: dict
    messages: str

    def findings(self, folder: Path) -> Findings:
        findings = Findings()
        for finding in self.report["findings"]:
            getattr(findings, finding["state"]).add(str(Path(finding["path"]).relative_to(folder)))
        return findings

    def expect_failure(self, cause: str) -> None:
        assert self.status == 1 and cause in self.messages, self


def run(*arguments: object) -> Run:
    with tempfile.TemporaryDirectory() as library:
        done = subprocess.run(
            [os.environ["RUSHES"], *map(str, arguments), "--json"],
            env=os.environ | {"RUSHES_LIBRARY": library, "RUSHES_SETTINGS": os.devnull},
            capture_output=True,
            timeout=120,
            check=False,
        )
    assert done.stdout, done
    report = json.loads(done.stdout.splitlines()[-1])
    return Run(done.returncode, report, done.stderr.decode(errors="replace"))


def verify(folder: Path, *options: str) -> Findings:
    done = run("verify", folder, *options)
    findings = done.findings(folder)
    same(done.report["problems"], [])
    same(done.status, int(bool(findings.changed or findings.missing)))
    return findings


def add_generation(folder: Path, kind: str = "xxh64") -> Findings:
    return verify(folder, "--manifest", "--checksum", kind)


def offload(source: Path, destination: Path, kind: str = "xxh64") -> Path:
    """Gives the copy."""
    destination.mkdir(exist_ok=True)
    done = run("offload", source, destination, "--checksum", kind)
    assert done.status == 0 and done.report["complete"], done
    return destination / source.name
