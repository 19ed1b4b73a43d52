"""Sets the real command line against ascmhl. Run it with scripts/test-manifests."""

from __future__ import annotations

import os
import sys
import tempfile
import traceback
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import agreement
import faults
import names
import random_trees
import samples
from folders import KINDS, SAMPLES

Check = Callable[[Path], None]
MOST_PROCESSES = 4


def all_checks() -> dict[str, Check]:
    modules = [agreement, faults, names]
    if SAMPLES:
        modules.append(samples)
    else:
        print("SKIPPED the schemas and other tools' manifests: there is no ../shared")
    checks: dict[str, Check] = {
        name.removeprefix("check_").replace("_", " "): check
        for module in modules
        for name, check in vars(module).items()
        if name.startswith("check_")
    }
    for kind in KINDS:
        checks[f"both ways with {kind}"] = partial(agreement.both_ways, kind)
    for seed in range(int(os.environ.get("RUSHES_SEEDS", "4"))):
        checks[f"random tree {seed}"] = partial(random_trees.take_turns, seed)
    return checks


def failure_of(check: Check) -> str | None:
    with tempfile.TemporaryDirectory() as folder:
        try:
            check(Path(folder).resolve())
        except Exception:  # noqa: BLE001 (the reference tool may raise anything)
            return traceback.format_exc()
    return None


def main() -> int:
    wanted = " ".join(sys.argv[1:])
    checks = {name: check for name, check in all_checks().items() if wanted in name}
    failed = 0
    with ProcessPoolExecutor(MOST_PROCESSES) as pool:
        for name, failure in zip(checks, pool.map(failure_of, checks.values())):
            print(f"FAILED  {name}\n{failure}" if failure else f"ok      {name}", flush=True)
            failed += bool(failure)
    print(f"{len(checks) - failed} passed, {failed} failed")
    return int(failed > 0 or not checks)


if __name__ == "__main__":
    sys.exit(main())
