"""What diffcatch tells every process of one worker. It is a file, since tests clear the environment."""

import os

SHIM = os.path.dirname(os.path.dirname(__file__))

with open(os.path.join(SHIM, "settings"), "rb") as _file:
    _values = os.fsdecode(_file.read()).split("\0")

# The worker's name, the user's repository, its copy, and a folder that outlasts each run.
WORKER, ORIGINAL, COPY, PRIVATE = _values[:4]
# The files that have mutants, as absolute paths in the copy.
TARGETS = _values[4:]
# All that lies under this folder is the worker's alone.
BOX = os.path.dirname(PRIVATE) + os.sep
# While this file exists, a process ends rather than use something shared.
WARY = os.path.join(PRIVATE, "wary")


def own_database(name: str) -> str:
    return name if WORKER in name else f"{name.strip(chr(34))[:40]}_{WORKER}"
