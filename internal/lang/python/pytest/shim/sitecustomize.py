"""Runs first in every Python process that the tests start, through PYTHONPATH."""

import os
import sys

from _diffcatch import effects, marks, redirect, trail

marks.install_probes()
trail.install()
redirect.install()
effects.install()
if "DIFFCATCH_COMMAND" in os.environ:
    from _diffcatch import django_runner

    django_runner.install()


def _run_the_hidden_sitecustomize() -> None:
    ours = sys.modules.pop(__name__)
    folder = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != folder]
    try:
        __import__(__name__)
    except ModuleNotFoundError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, ours)


_run_the_hidden_sitecustomize()
