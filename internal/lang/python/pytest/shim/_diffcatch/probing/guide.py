"""Reports the trail that a probe has left."""

from __future__ import annotations

from typing import Any

from _diffcatch import trail
from _diffcatch.probing import literals
from _diffcatch.probing.literals import Tree

_LONGEST = 200


def _operand(value: Any, *, among: bool) -> Tree | None:
    if type(value) in (list, tuple, set, frozenset, dict) and among:
        items = [_operand(item, among=False) for item, _ in zip(value, range(20), strict=False)]
        return {"k": "list", "i": sorted(filter(None, items), key=str)}
    if type(value).__module__ in ("decimal", "fractions"):
        return literals.scalar(float(value)) if value == value else None
    short = type(value) in (int, float) or (type(value) in (str, bytes) and len(value) <= _LONGEST)
    return literals.try_recipe(value) if short else None


def take() -> Tree:
    operands = (
        (place, _operand(a, among=False), _operand(b, among=True)) for place, pairs in trail.compared.items() for a, b in pairs
    )
    found = {
        "path": sorted(trail.path),
        "compared": [{"place": place, "left": a, "right": b} for place, a, b in operands if a and b],
    }
    trail.path.clear()
    trail.compared.clear()
    return found
