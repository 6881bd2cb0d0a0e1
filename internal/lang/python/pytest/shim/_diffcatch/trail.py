"""The hooks that tell which way a probe took through the targets, and what they compared."""

import builtins

_MOST_AT_PLACE = 3

path: set[int] = set()
compared: dict[int, list[tuple[object, object]]] = {}
_left: dict[int, object] = {}


def _went(place: int, way: bool) -> bool:
    path.add(2 * place + way)
    return way


def _note_left(place: int, value: object) -> object:
    _left[place] = value
    return value


def _note_right(place: int, value: object) -> object:
    compared.setdefault(place, [])[_MOST_AT_PLACE - 1 :] = [(_left.pop(place, None), value)]
    return value


def install() -> None:
    vars(builtins).update(__diffcatch_went__=_went, __diffcatch_a__=_note_left, __diffcatch_b__=_note_right)
