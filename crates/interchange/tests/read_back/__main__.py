"""Films clips, exports them with the real command line, and reads them back with other programs.

Usage: python read_back PATH_TO_RUSHES
"""

from __future__ import annotations

import sys
import tempfile
import traceback
from collections.abc import Callable
from pathlib import Path

import cameras
import logs
import sound
from library import Library


def count_failures(library: Library, checks: dict[str, Callable[[Library], None]]) -> int:
    failed = 0
    for name, check in checks.items():
        try:
            check(library)
            print(f"ok      {name}")
        except Exception:  # noqa: BLE001 (a reader may raise anything)
            failed += 1
            print(f"FAILED  {name}\n{traceback.format_exc()}")
    return failed


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        logged = Library(sys.argv[1], root / "logs")
        logs.fill(logged)
        failed = count_failures(logged, logs.checks())
        failed += count_failures(Library(sys.argv[1], root / "cameras"), cameras.CHECKS)
        synced = Library(sys.argv[1], root / "sound")
        sound.fill(synced)
        failed += count_failures(synced, sound.CHECKS)
    checks = len(logs.checks()) + len(cameras.CHECKS) + len(sound.CHECKS)
    print(f"{checks - failed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
