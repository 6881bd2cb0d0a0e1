"""Observes a value through what is public of it. A view's key is an expression in which % stands for the value."""

from __future__ import annotations

import copy
import dis
import functools
import inspect
import io
import itertools
import math
import os
import re
import sys
from collections.abc import Iterator, Sized
from typing import Any

from _diffcatch.probing import literals, names
from _diffcatch.probing.literals import Tree, is_instance

OPAQUE: Tree = {"k": "opaque"}
_MOST_NODES, _DEEPEST, _MOST_VIEWS, _MOST_YIELDED, _MOST_FIELDS = 400, 3, 40, 30, 4
_RAISE = dis.opmap["RAISE_VARARGS"]

# The views of libraries' objects, whose attributes would mislead or say too much.
_KNOWN = {
    ("_pytest.logging", "LogCaptureFixture"): "%.messages",
    ("_pytest.recwarn", "WarningsRecorder"): "[str(w.message) for w in %]",
    ("django.http", "HttpResponseBase"): "%.status_code|%.url|%.data|%.content.decode()|dict(%.headers)",
    ("django.db.models", "QuerySet"): "%.count()|list(%)",
    ("django.test", "Client"): "",
    ("contextlib", "_GeneratorContextManagerBase"): "",
    ("io", "StringIO"): "%.getvalue()",
    ("io", "BytesIO"): "%.getvalue()",
    ("re", "Match"): "%.group()|%.groups()",
    ("bs4", "Tag"): "str(%)",
}


@functools.cache
def _compiled(view: str) -> Any:
    return eval("lambda _: " + view.replace("%", "_"), {"copy": copy, "itertools": itertools})


def error(raised: BaseException, observer: Observer | None = None) -> Tree:
    """Only an error that the project raises itself, or one of a class made for the purpose, is behaviour."""
    trace, kind = raised.__traceback__, type(raised)
    while trace and trace.tb_next:
        trace = trace.tb_next
    code = trace.tb_frame.f_code if trace else None
    by_project = trace and code and names.is_own(code.co_filename) and code.co_code[trace.tb_lasti] == _RAISE
    expected = kind.__module__.partition(".")[0] not in (*sys.stdlib_module_names, "_pytest") and "Mock" not in kind.__name__
    meant = (by_project or expected or kind is SystemExit) and not isinstance(raised, (AssertionError, Warning, RecursionError))
    try:
        tree = {**(literals.scalar(str(raised)) or {}), "k": "raised" if meant else "crashed", "t": names.type_name(kind)}
    except Exception:
        return {"k": "crashed"}
    if meant and observer:
        tree["i"] = observer.through(raised, ["%.code"] if kind is SystemExit else _attributes(raised), 2)
    return tree


def _attributes(value: object) -> list[str]:
    own = [*getattr(value, "__dict__", ())]
    for kind in type(value).__mro__:
        if names.is_own(names.file_of(kind)):
            described = (property, functools.cached_property)
            own += [
                name for name, member in vars(kind).items() if isinstance(member, described) or inspect.ismemberdescriptor(member)
            ]
    return [
        f"%.{name}" for name in dict.fromkeys(own) if isinstance(name, str) and name.isidentifier() and not name.startswith("_")
    ]


def _model_fields(model: Any) -> list[str]:
    """Keys and automatic dates depend on the tests that came before."""
    fields = (field for field in model._meta.concrete_fields if not (field.primary_key or field.is_relation))
    return [field.name for field in fields if not (getattr(field, "auto_now", False) or getattr(field, "auto_now_add", False))]


def _views(value: Any, depth: int) -> list[str]:
    kind: Any = type(value)
    for (module, name), known in _KNOWN.items():
        if is_instance(value, module, name):
            return [view for view in known.split("|") if view]
    if is_instance(value, "unittest.mock", "NonCallableMock"):
        used = dict.fromkeys(re.split(r"[.(]", name)[0] for name, *_ in value.mock_calls)
        return [
            "%.call_count",
            *["%.call_args.args", "%.call_args.kwargs"] * ("" in used),
            *(f"%.{name}" for name in used if name),
        ]
    if is_instance(value, "django.db.models", "Model"):
        related = [f"%.{field.name}.count()" for field in value._meta.many_to_many if value.pk and not depth]
        return [*(f"%.{field}" for field in _model_fields(value)), *related]
    if isinstance(value, os.PathLike):
        return ["%.exists()", "%.read_text()", "sorted(p.name for p in %.iterdir())"]
    file = names.file_of(kind)
    own = any(names.is_own(names.file_of(base)) for base in kind.__mro__)
    if (
        inspect.isroutine(value)
        or inspect.isclass(value)
        or inspect.ismodule(value)
        or "/_pytest/" in file
        or "/unittest/" in file
    ):
        return []
    views = ["str(%)"] * (kind.__str__ is not object.__str__)
    if own or not depth:
        views += _attributes(value)
    if isinstance(value, Sized):
        views += ["dict(%)" if hasattr(kind, "keys") else "list(%)", "len(%)"] if own else ["len(%)"]
    if own:
        views += ["bool(%)"] * hasattr(kind, "__bool__") + ["repr(%)"] * (kind.__repr__ is not object.__repr__)
        views += _protocols(kind) if depth <= 1 else []
    return views


@functools.cache
def _protocols(kind: Any) -> list[str]:
    """Hashing and copying, for a class that has a say in them."""
    own = {name for base in kind.__mro__ if names.is_own(names.file_of(base)) for name in vars(base)}
    views = ["isinstance(hash(%), int)"] * (kind.__eq__ is not object.__eq__ and not issubclass(kind, Sized))
    if own & {"__deepcopy__", "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__"} and "__del__" not in own:
        form = "dict" if hasattr(kind, "keys") else "list" if issubclass(kind, Sized) and not issubclass(kind, str) else "str"
        views += [f"{form}(copy.deepcopy(%))"] * (form != "str" or kind.__str__ is not object.__str__)
    return views


class Observer:
    """Looks at one value, within bounds. It uses up iterators only if it is told that nothing else will need them."""

    def __init__(self, *, consumes: bool) -> None:
        self._consumes, self._nodes_left = consumes, _MOST_NODES
        self._above: list[int] = []

    def see(self, value: Any, depth: int = 0) -> Tree:
        self._nodes_left -= 1
        if self._nodes_left < 0 or id(value) in self._above or (type(value) is float and math.isnan(value)):
            return OPAQUE
        self._above.append(id(value))
        try:
            return self._literal(value, depth) or self._object(value, depth)
        except (literals.UnknownError, UnicodeError):
            return {"k": "object", "i": self.through(value, ["len(%)"], depth)}
        except Exception:
            return OPAQUE
        finally:
            self._above.pop()

    def _literal(self, value: Any, depth: int) -> Tree | None:
        def convert(part: object) -> Tree:
            return self.see(part, depth)

        kind: Any = type(value)
        if (isinstance(value, os.PathLike) and os.path.isabs(value)) or is_instance(value, "unittest.mock", "NonCallableMock"):
            return None
        given = literals.fields(value)
        if (
            given is not None
            and kind.__eq__ is not object.__eq__
            and len(given) <= _MOST_FIELDS
            and (name := names.importable(kind))
        ):
            flat = all(literals.scalar(item) for item in given.values()) and len(getattr(value, "__dict__", given)) == len(given)
            return literals.call(name, convert, (), given) if flat else None
        if tree := literals.constant(value, convert):
            return tree
        return None if names.is_own(names.file_of(kind)) else literals.scalar(value) or literals.container(value, convert)

    def _object(self, value: Any, depth: int) -> Tree:
        items = []
        if isinstance(value, Iterator) and not isinstance(value, io.IOBase):
            items = self._yielded(value, depth) if self._consumes else []
        elif depth < _DEEPEST:
            items = self.through(value, _views(value, depth), depth + 1)
        if plain := literals.scalar(value):
            items.insert(0, literals.keyed("%", plain))
        return {"k": "object", "t": names.type_name(type(value)), "i": items}

    def _yielded(self, iterator: Iterator[object], depth: int) -> list[Tree]:
        try:
            items = list(itertools.islice(iterator, _MOST_YIELDED + 1))
        except Exception as raised:
            return [literals.keyed("list(%)", error(raised))]
        view = "list(%)" if len(items) <= _MOST_YIELDED else f"list(itertools.islice(%, {len(items)}))"
        return [literals.keyed(view, self.see(items, depth))]

    def through(self, value: object, views: list[str], depth: int) -> list[Tree]:
        seen = []
        for view in views[:_MOST_VIEWS]:
            try:
                tree = self.see(_compiled(view)(value), depth)
            except Exception as raised:
                tree = error(raised)
            seen.append(literals.keyed(view, tree))
        return seen


def stored() -> Iterator[tuple[str, Tree]]:
    """Yield what a Django test has left in the project's tables and the outbox, by the name that leads to it."""
    apps = getattr(sys.modules.get("django.apps"), "apps", None)
    for model in apps.get_models() if apps and apps.ready else ():
        if not (name := names.importable(model)) or not hasattr(model, "objects") or not names.is_own(names.file_of(model)):
            continue
        fields = _model_fields(model)
        try:
            rows = list(model.objects.order_by("pk").values_list("pk", *fields)[: _MOST_YIELDED + 1])
        except Exception:
            return  # The test may not use the database.
        observer = Observer(consumes=False)
        views = {"%.count()": len(rows)} if len(rows) <= _MOST_YIELDED else {}
        for column, field in enumerate(fields if rows and views else (), 1):
            cells: Any = [row[column] for row in rows]
            view = f"%.get().{field}" if len(rows) == 1 else f'[row.{field} for row in %.order_by("pk")]'
            views[view] = cells[0] if len(rows) == 1 else cells
        yield (
            name + ".objects",
            {"k": "object", "i": [literals.keyed(view, observer.see(item, 1)) for view, item in views.items()]},
        )
    if (outbox := getattr(sys.modules.get("django.core.mail"), "outbox", None)) is not None:
        observer = Observer(consumes=False)
        mails = [
            {"k": "object", "i": observer.through(mail, ["%.subject", "%.to", "%.body", "%.from_email"], 1)} for mail in outbox
        ]
        yield "django.core:mail.outbox", {"k": "list", "i": mails}
