"""Reads from the source what may serve as input: its literals, the tables that it uses, and the calls in its docstrings."""

from __future__ import annotations

import ast
import contextlib
import re
from binascii import a2b_base64
from collections.abc import Iterator
from typing import Any

from _diffcatch.channel import Message
from _diffcatch.probing import literals, members, names
from _diffcatch.probing.literals import Tree

_MOST, _LONGEST = 200, 60


def _leaves(value: Any, depth: int = 0) -> Iterator[object]:
    if type(value) is str and "(?" in value:
        with contextlib.suppress(re.error, Warning):
            yield from _leaves(re.compile(value, re.VERBOSE if "\n " in value else 0))
    elif isinstance(value, re.Pattern):
        yield value
        yield from re.findall(r"(?<![\\<\w-])\w{2,}(?![>\w-])", re.sub(r"\s# .*", "", str(value.pattern)))
    elif type(value) in (list, tuple, set, frozenset, dict) and depth < 3:
        items = sorted(value, key=repr) if isinstance(value, (set, frozenset)) else list(value)
        for item in items[:30] + (list(value.values())[:30] if isinstance(value, dict) else []):
            yield from _leaves(item, depth + 1)
    elif type(value) in (int, float) or (type(value) in (str, bytes) and len(value) <= _LONGEST):
        yield value


def find_literals(index: members.Index, functions: list[Message]) -> list[Tree]:
    """Those of the functions that hold mutants come from their source, since the loaded code has the probes' too."""
    values: list[object] = []
    for function in functions:
        with contextlib.suppress(SyntaxError, ValueError):
            values += [
                node.value for node in ast.walk(ast.parse(a2b_base64(function["module"]))) if isinstance(node, ast.Constant)
            ]
    for member in index.near:
        for code in members.codes_in(member.function.__code__):
            values += [
                member.function.__globals__.get(name, getattr(member.owner, "__dict__", {}).get(name)) for name in code.co_names
            ]
            values += [] if any(name.startswith("__diffcatch") for name in code.co_names) else code.co_consts
    leaves = dict.fromkeys((type(leaf), leaf) for value in values for leaf in _leaves(value))
    return list(filter(None, (literals.try_recipe(leaf) for _, leaf in leaves)))[:_MOST]


def find_calls(index: members.Index) -> Iterator[Tree]:
    """Yield each documented call of a near function whose arguments can be had without the lines before it."""
    by_name = {member.name: member for member in reversed(index.near) if not member.is_method}
    for member in index.near:
        for line in re.findall(r">>> (.*)", f"{member.function.__doc__}\n{getattr(member.owner, '__doc__', '')}"):
            with contextlib.suppress(SyntaxError, ValueError):
                for node in ast.walk(ast.parse(line)):
                    if isinstance(node, ast.Call) and (callee := by_name.get(ast.unparse(node.func).rpartition(".")[2])):
                        yield from _documented(node, callee)


def _documented(node: ast.Call, callee: members.Member) -> Iterator[Tree]:
    def evaluate(argument: ast.expr) -> Tree:
        return literals.recipe(eval(ast.unparse(argument), dict(callee.function.__globals__)))

    with contextlib.suppress(Exception):
        if text := callee.text_for(callee.owner):
            call = literals.call(text, evaluate, node.args, {str(keyword.arg): keyword.value for keyword in node.keywords})
            yield {**call, "t": names.type_name(callee.owner) if callee.text == "%" else ""}
