"""Lets `envforge watch` read the stacks of this process, where Linux allows that only to its ancestors."""

import ctypes
import importlib
import os
import sys

PR_SET_PTRACER = 0x59616D61


def allow_the_watcher() -> None:
    watcher = ctypes.c_ulong(int(os.environ.get("ENVFORGE_WATCHER", "0")))
    ctypes.CDLL(None).prctl(PR_SET_PTRACER, watcher, 0, 0, 0)


def run_the_hidden_sitecustomize() -> None:
    """The environment may have a file of this name too, and the program must not see our folder."""
    sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    own = sys.modules.pop(__name__)
    try:
        importlib.import_module(__name__)
    except ImportError as error:
        sys.modules[__name__] = own
        if error.name != __name__:
            raise


allow_the_watcher()
# A forked process does not inherit the permission. Python 3.6 has no such hook.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=allow_the_watcher)
run_the_hidden_sitecustomize()
