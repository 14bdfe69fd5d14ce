"""Imports an editable package's Python code from its project, and its compiled modules from this environment.

envforge copies this file into an environment, and a .pth file beside it calls install().
"""

import os
import sys
from importlib.machinery import ExtensionFileLoader, ModuleSpec, PathFinder
from typing import Any, Dict, Optional

SITE_PACKAGES = os.path.dirname(os.path.abspath(__file__))


class Finder:
    def __init__(self, folders: Dict[str, str]) -> None:
        self.folders = folders

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Optional[ModuleSpec]:
        *parents, _ = parts = name.split(".")
        if parts[0] not in self.folders:
            return None
        built = PathFinder.find_spec(name, [os.path.join(SITE_PACKAGES, *parents)])
        # A compiled module that lies in the project was built for some other environment.
        if built and isinstance(built.loader, ExtensionFileLoader):
            return built
        return PathFinder.find_spec(name, [os.path.join(self.folders[parts[0]], *parents)]) or built


def install(folders: Dict[str, str]) -> None:
    """`folders` gives, for each top-level module, the folder of the project that holds it."""
    sys.meta_path.insert(0, Finder(folders))
