"""Says which build a framework is, and which CUDA libraries the loader would give it. It trains nothing."""

import ctypes
import glob
import importlib.util
import os
import re
import shutil
import sys
import traceback
from typing import Any, List, NamedTuple

from common import say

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


class Build(NamedTuple):
    version: str
    cuda: str
    cudnn: str
    archs: List[str]
    opener: str  # the library whose run path the framework's dlopen calls follow


class SearchFolder(ctypes.Structure):
    _fields_ = [("name", ctypes.c_char_p), ("flags", ctypes.c_uint)]


class SearchPath(ctypes.Structure):
    _fields_ = [("size", ctypes.c_size_t), ("count", ctypes.c_uint), ("folders", SearchFolder * 4096)]


class LinkMap(ctypes.Structure):
    _fields_ = [("address", ctypes.c_void_p), ("name", ctypes.c_char_p)]


def mapped(pattern: str) -> str:
    with open("/proc/self/maps", encoding="utf-8", errors="surrogateescape") as maps:
        paths = [line[line.index("/") :].rstrip("\n") for line in maps if "/" in line]
    return next((path for path in paths if re.match(pattern, os.path.basename(path))), "")


def first_loaded(soname: str) -> str:
    """Two copies may be mapped, one preloaded and one opened by its path. The calls go to the first."""
    try:
        library = ctypes.CDLL(soname, os.RTLD_NOLOAD)
    except OSError:
        return mapped(re.escape(soname))
    entry, rtld_di_linkmap = ctypes.POINTER(LinkMap)(), 2
    ctypes.CDLL("libdl.so.2").dlinfo(ctypes.c_void_p(library._handle), rtld_di_linkmap, ctypes.byref(entry))
    return os.path.realpath(os.fsdecode(entry.contents.name))


def least_required(module: Any, wheel: str) -> str:
    """TensorFlow 2.22 names its CUDA only in its requirements."""
    for file in glob.glob(glob.escape(os.path.dirname(module.__file__)) + "-*.dist-info/METADATA"):
        with open(file, encoding="utf-8") as metadata:
            for version in re.findall(rf"nvidia-{wheel}[^;\n]*[>=]=(\d+\.\d+)", metadata.read()):
                return str(version)
    return ""


def tensorflow() -> Build:
    import tensorflow as tf
    from tensorflow.python.platform import build_info

    info = getattr(build_info, "build_info", {})
    opener = mapped("libtensorflow_framework")
    if not tf.test.is_built_with_cuda():
        return Build(tf.__version__, "", "", [], opener)
    cuda = info.get("cuda_version") or getattr(build_info, "cuda_version_number", "")
    cudnn = info.get("cudnn_version") or getattr(build_info, "cudnn_version_number", "")
    cuda, cudnn = (
        cuda or least_required(tf, "cuda-runtime") or "unknown",
        cudnn or least_required(tf, "cudnn"),
    )
    return Build(tf.__version__, cuda, cudnn, info.get("cuda_compute_capabilities", []), opener)


def pytorch() -> Build:
    import torch

    if not torch.version.cuda:
        return Build(torch.__version__, "", "", [], "")
    archs = getattr(torch._C, "_cuda_getArchFlags", str)() or ""
    built: Any = getattr(getattr(torch._C, "_cudnn", None), "getCompileVersion", tuple)()
    cudnn = ".".join(map(str, built))
    return Build(torch.__version__, torch.version.cuda, cudnn, archs.split(), mapped("libtorch_cuda"))


def jax() -> Build:
    import jax

    for major in (14, 13, 12, 11):
        if not importlib.util.find_spec(f"jax_cuda{major}_plugin"):
            continue
        plugin: Any = importlib.import_module(f"jax_plugins.xla_cuda{major}")
        # Newer releases load the wheels' libraries by hand, ahead of LD_LIBRARY_PATH.
        getattr(plugin, "_load_nvidia_libraries", str)()
        versions: Any = importlib.import_module(f"jax_cuda{major}_plugin._versions")
        cuda, cudnn = versions.cuda_runtime_build_version(), versions.cudnn_build_version()
        scale = 10000 if cudnn >= 90000 else 1000
        opener = os.path.join(os.path.dirname(plugin.__file__), "xla_cuda_plugin.so")
        release = f"{cuda // 1000}.{cuda % 1000 // 10}"
        return Build(jax.__version__, release, f"{cudnn // scale}.{cudnn % scale // 100}", [], opener)
    return Build(jax.__version__, "unknown" if mapped(".*cuda") else "", "", [], "")


def search_path(opener: str) -> List[str]:
    """The loader's own list: RPATH, LD_LIBRARY_PATH, RUNPATH, then the system's folders."""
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


def locate(soname: str, folders: List[str]) -> None:
    path, problem, version = first_loaded(soname), "", ""
    candidates = [os.path.join(folder, soname) for folder in folders]
    try:
        library = ctypes.CDLL(path or next(filter(os.path.exists, candidates), soname))
        path = first_loaded(soname) or os.path.realpath(library._name)
        if soname.startswith("libcudnn"):
            parts = [ctypes.c_int(), ctypes.c_int(), ctypes.c_int()]
            for index, part in enumerate(parts):
                library.cudnnGetProperty(index, ctypes.byref(part))
            version = ".".join(str(part.value) for part in parts)
    except (OSError, AttributeError) as error:
        problem = str(error)
    own = own_copies("lib/" + soname)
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


def examine(name: str) -> None:
    build = {"tensorflow": tensorflow, "pytorch": pytorch, "jax": jax}[name]()
    say("build", build.version, build.cuda, build.cudnn, " ".join(build.archs))
    release = tuple(int(part) for part in re.findall(r"\d+", build.cuda)[:2])
    suffixes = [names for since, names in SONAMES if since <= release]
    if not suffixes:
        return
    sonames = [f"lib{stem}.so.{suffix}" for stem, suffix in zip(STEMS, suffixes[-1].split())]
    sonames += ["libcudnn.so." + build.cudnn.split(".")[0]] if build.cudnn else []
    folders = search_path(build.opener)
    for soname in sonames:
        # PyTorch has loaded all that it links, and older builds have the rest compiled in.
        if name != "pytorch" or mapped(re.escape(soname)):
            locate(soname, folders)
    if name != "pytorch" and release >= (11, 0):
        xla_tools()


if __name__ == "__main__":
    try:
        examine(sys.argv[1])
        say("done")
    except Exception:
        traceback.print_exc()
        sys.stderr.flush()
    os._exit(0)
