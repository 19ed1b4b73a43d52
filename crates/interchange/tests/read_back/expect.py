"""Comparisons that say what they found."""

from __future__ import annotations

from typing import Any


def same(found: object, wanted: object) -> None:
    if found != wanted:
        raise AssertionError(f"found {found!r}, wanted {wanted!r}")


def pairs(found: Any, wanted: list[Any]) -> list[Any]:
    found = list(found)
    same(len(found), len(wanted))
    return list(zip(found, wanted))
