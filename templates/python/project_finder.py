"""Finds a project's own modules in the folders of its manifest's `python_path`.

envforge copies this file into an environment, and a .pth file beside it calls install(). The finder is asked
last, so that a project's logging.py or tqdm.py hides nothing that is installed.
"""

import sys
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any, List, Optional


class Finder:
    def __init__(self, folders: List[str]) -> None:
        self.folders = folders

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Optional[ModuleSpec]:
        # Python would run these two at every start, also for envforge's own checks.
        if path is not None or name in ("sitecustomize", "usercustomize"):
            return None
        return PathFinder.find_spec(name, self.folders)


def install(folders: List[str]) -> None:
    sys.meta_path.append(Finder(folders))
