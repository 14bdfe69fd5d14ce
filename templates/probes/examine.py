"""Says which build a framework is, and which CUDA libraries the loader would give it. It trains nothing."""

import ctypes
import glob
import importlib
import os
import re
import shutil
import sys
import traceback
from typing import List

from common import Build, mapped, say

STEMS = ["cudart", "cublas", "cufft", "curand", "cusolver", "cusparse"]
# The suffixes of STEMS, from the release that brought them.
SONAMES = [
    ((10, 0), "10.0 10.0 10.0 10.0 10.0 10.0"),
    ((10, 1), "10.1 10 10 10 10 10"),
    ((10, 2), "10.2 10 10 10 10 10"),
    ((11, 0), "11.0 11 10 10 10 11"),
    ((11, 1), "11.0 11 10 10 11 11"),
    ((12, 0), "12 12 11 10 11 12"),
    ((13, 0), "13 13 12 10 12 12"),
]


class SearchFolder(ctypes.Structure):
    _fields_ = [("name", ctypes.c_char_p), ("flags", ctypes.c_uint)]


class SearchPath(ctypes.Structure):
    _fields_ = [("size", ctypes.c_size_t), ("count", ctypes.c_uint), ("folders", SearchFolder * 4096)]


class LinkMap(ctypes.Structure):
    _fields_ = [("address", ctypes.c_void_p), ("name", ctypes.c_char_p)]


def first_loaded(soname: str) -> str:
    """Two copies may be mapped, one preloaded and one opened by its path. The calls go to the first."""
    if os.name == "nt":
        return mapped("(?i)" + re.escape(soname))
    try:
        library = ctypes.CDLL(soname, os.RTLD_NOLOAD)
    except OSError:
        return mapped(re.escape(soname))
    entry, rtld_di_linkmap = ctypes.POINTER(LinkMap)(), 2
    ctypes.CDLL("libdl.so.2").dlinfo(ctypes.c_void_p(library._handle), rtld_di_linkmap, ctypes.byref(entry))
    return os.path.realpath(os.fsdecode(entry.contents.name))


def search_path(opener: str) -> List[str]:
    """The loader's own list: RPATH, LD_LIBRARY_PATH, RUNPATH, then the system's folders."""
    if os.name == "nt":
        return os.environ.get("PATH", "").split(os.pathsep)
    if not opener:
        return []
    info, dlinfo = SearchPath(), ctypes.CDLL("libdl.so.2").dlinfo
    handle = ctypes.c_void_p(ctypes.CDLL(opener)._handle)
    rtld_di_serinfosize, rtld_di_serinfo = 5, 4
    if dlinfo(handle, rtld_di_serinfosize, ctypes.byref(info)) or info.size > ctypes.sizeof(info):
        return []
    dlinfo(handle, rtld_di_serinfo, ctypes.byref(info))
    return [os.fsdecode(folder.name) for folder in info.folders[: info.count]]


def own_copies(pattern: str) -> List[str]:
    roots = [os.path.join(glob.escape(folder), "nvidia", "*") for folder in sys.path if folder]
    roots += [glob.escape(sys.prefix), os.path.join(glob.escape(sys.prefix), "cuda")]
    return [os.path.realpath(path) for root in roots for path in glob.glob(os.path.join(root, pattern))]


def file_name(stem: str, suffix: str) -> str:
    return f"{stem}64_{suffix.replace('.', '')}.dll" if os.name == "nt" else f"lib{stem}.so.{suffix}"


def locate(soname: str, folders: List[str]) -> None:
    path, problem, version = first_loaded(soname), "", ""
    candidates = [os.path.join(folder, soname) for folder in folders]
    try:
        library = ctypes.CDLL(path or next(filter(os.path.exists, candidates), soname))
        path = first_loaded(soname) or os.path.realpath(library._name)
        if "cudnn" in soname:
            parts = [ctypes.c_int(), ctypes.c_int(), ctypes.c_int()]
            for index, part in enumerate(parts):
                library.cudnnGetProperty(index, ctypes.byref(part))
            version = ".".join(str(part.value) for part in parts)
    except (OSError, AttributeError) as error:
        problem = str(error)
    own = own_copies(("bin/" if os.name == "nt" else "lib/") + soname)
    shadowed = own[0] if own and not any(path and os.path.samefile(path, each) for each in own) else ""
    say("library", soname, path, problem, shadowed)
    if version:
        say("cudnn", version, path)


def xla_tools() -> None:
    named = re.findall(r'xla_gpu_cuda_data_dir=(?:"([^"]*)"|(\S+))', os.environ.get("XLA_FLAGS", ""))
    roots = ["".join(each) for each in named] + [os.environ.get("CUDA_DIR", ""), "/usr/local/cuda"]
    for tool, place in (("libdevice", "nvvm/libdevice/libdevice.10.bc"), ("ptxas", "bin/ptxas")):
        found = [
            path for path in (os.path.join(root, place) for root in roots if root) if os.path.exists(path)
        ]
        say("tool", tool, (found + own_copies(place) + [shutil.which(tool) or ""])[0])


def examine() -> None:
    # envforge writes the framework's probe beside this file, under this name.
    build: Build = importlib.import_module("probe").describe_build()
    say("build", build.version, build.cuda, build.cudnn, " ".join(build.archs))
    release = tuple(int(part) for part in re.findall(r"\d+", build.cuda)[:2])
    suffixes = [names for since, names in SONAMES if since <= release]
    if not suffixes:
        return
    sonames = [file_name(stem, suffix) for stem, suffix in zip(STEMS, suffixes[-1].split())]
    sonames += [file_name("cudnn", build.cudnn.split(".")[0])] if build.cudnn else []
    folders = search_path(build.opener)
    for soname in sonames:
        if build.opens_libraries or mapped(re.escape(soname)):
            locate(soname, folders)
    if build.uses_xla and release >= (11, 0):
        xla_tools()


if __name__ == "__main__":
    try:
        examine()
        say("done")
    except Exception:
        traceback.print_exc()
        sys.stderr.flush()
    os._exit(0)
