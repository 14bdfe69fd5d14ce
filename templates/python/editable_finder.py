"""Imports an editable package's Python code from its project, and its compiled modules from this environment.

envforge copies this file into an environment, and a .pth file beside it calls install().
"""

import os
import sys
from importlib.machinery import ExtensionFileLoader, ModuleSpec, PathFinder
from typing import Any, Dict, List, Optional

SITE_PACKAGES = os.path.dirname(os.path.abspath(__file__))


class Finder:
    def __init__(self, folders: Dict[str, str], loaders: List[str]) -> None:
        self.folders = folders
        self.loaders = set(loaders)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Optional[ModuleSpec]:
        *parents, _ = parts = name.split(".")
        if parts[0] not in self.folders:
            return None
        built = PathFinder.find_spec(name, [os.path.join(SITE_PACKAGES, *parents)])
        # A compiled module that lies in the project was built for some other environment.
        if built and isinstance(built.loader, ExtensionFileLoader):
            return built
        folder = self.folders[parts[0]]
        spec = PathFinder.find_spec(name, [os.path.join(folder, *parents)])
        if (
            spec
            and spec.origin
            and spec.has_location
            and os.path.relpath(spec.origin, folder) in self.loaders
        ):
            # This only sets __file__. The spec's loader still reads the project's file.
            spec.origin = os.path.join(SITE_PACKAGES, os.path.relpath(spec.origin, folder))
        return spec or built


def install(folders: Dict[str, str], loaders: List[str]) -> None:
    """`folders` gives, for each top-level module, the folder of the project that holds it.

    `loaders` are the modules that look for a compiled file beside their own.
    """
    sys.meta_path.insert(0, Finder(folders, loaders))
