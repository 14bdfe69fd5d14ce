"""What the frameworks' checks share. They run in the environment's Python, 3.6 or later."""

import math
import os
import re
import sys
import traceback
from typing import Any, Callable, Dict, List, NamedTuple, Optional, Set, Tuple

STEPS = 30
SIDE = 8
CLASSES = 2

# Trains a model on images and labels. Returns the device that held it, and the loss at each step.
Trainer = Callable[[Any, Any], Tuple[str, List[float]]]
# Has the framework's compiler compute sum(tanh(inputs @ weights) ** 2, axis=1), on its first device.
Compiled = Callable[[Any, Any], Any]


class NotTested(Exception):
    """The framework cannot use its compiler here, and says why."""


class Build(NamedTuple):
    version: str
    cuda: str
    cudnn: str
    archs: List[str]
    opener: str  # the library whose run path the framework's dlopen calls follow
    opens_libraries: bool  # False if importing it has loaded every CUDA library that it will use
    uses_xla: bool


class ImportWatcher:
    """Notes each top-level module that is looked for, whether or not it is there. It finds none itself."""

    def __init__(self) -> None:
        self.names: Set[str] = set(sys.modules)

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        self.names.add(name)


WATCHER = ImportWatcher()
sys.meta_path.insert(0, WATCHER)


def loaded_dlls() -> List[str]:
    import ctypes

    windows = getattr(ctypes, "WinDLL")("kernel32")  # noqa: B009
    modules = (ctypes.c_void_p * 4096)()
    size = ctypes.c_uint32()
    this_process = ctypes.c_void_p(-1)
    windows.K32EnumProcessModules(this_process, modules, ctypes.sizeof(modules), ctypes.byref(size))
    name = ctypes.create_unicode_buffer(32768)
    files = []
    for module in modules[: size.value // ctypes.sizeof(ctypes.c_void_p)]:
        if windows.GetModuleFileNameW(ctypes.c_void_p(module), name, len(name)):
            files.append(name.value.replace("\\", "/").replace("//?/", ""))
    return files


def mapped_files() -> List[str]:
    if os.name == "nt":
        return loaded_dlls()
    with open("/proc/self/maps", encoding="utf-8", errors="surrogateescape") as maps:
        return [line[line.index("/") :].rstrip("\n") for line in maps if "/" in line]


def say_imports() -> None:
    """A package that has none of these names cannot have changed what the probe has seen."""
    loaded = {path.split("/site-packages/")[-1].split("/")[0] for path in mapped_files()}
    say("imports", " ".join(sorted({name.split(".")[0] for name in WATCHER.names | loaded})))


def mapped(pattern: str) -> str:
    return next((path for path in mapped_files() if re.match(pattern, os.path.basename(path))), "")


def say(*fields: object) -> None:
    """Writes one line of the protocol in src/smoke/protocol.h."""
    line = "\t".join(" ".join(str(field).split("\n")).replace("\t", " ") for field in fields)
    sys.stdout.buffer.write(b"\n@envforge\t" + line.encode("utf-8", "surrogateescape") + b"\n")
    sys.stdout.flush()


def describe(error: BaseException) -> str:
    text = "".join(traceback.format_exception_only(type(error), error)).strip()
    # Frameworks put the cause at either end of pages of text.
    return text if len(text) <= 900 else text[:400] + " ... " + text[-500:]


def dataset() -> Tuple[Any, Any]:
    """Noisy stripes, across or down."""
    import numpy

    labels = numpy.arange(32) % CLASSES
    stripes = numpy.tile([1.0, -1.0], (SIDE, SIDE // 2))
    images = numpy.stack([stripes.T if label else stripes for label in labels])
    noise = numpy.random.RandomState(0).normal(0, 0.3, images.shape)
    return (images + noise).astype("float32"), labels.astype("int32")


def train_all(trainers: Dict[str, Trainer]) -> None:
    images, labels = dataset()
    for name, trainer in trainers.items():
        say("step", "training the " + name + " model")
        try:
            device, losses = trainer(images, labels)
        except Exception as error:
            say("model-failure", name, "exception", describe(error))
            continue
        if all(map(math.isfinite, losses)) and losses[-1] < 0.8 * losses[0]:
            say("model", name, device, losses[0], losses[-1])
        else:
            say("model-failure", name, "wrong-result", f"the loss went from {losses[0]} to {losses[-1]}")


def compare_compiled(compiled: Optional[Compiled]) -> bool:
    import numpy

    if compiled is None:
        raise NotTested("envforge has no compiler test for this framework")
    random = numpy.random.RandomState(0)
    inputs, weights = random.normal(0, 1, (64, 32)), random.normal(0, 0.2, (32, 48))
    expected = (numpy.tanh(inputs @ weights) ** 2).sum(1)
    say("step", "compiling and running a function")
    found = numpy.asarray(compiled(inputs.astype("float32"), weights.astype("float32")))
    error = numpy.linalg.norm(found - expected) / numpy.linalg.norm(expected)
    say("figure", "relative_error", error)
    # The product may be in TF32, so this is the tolerance of src/smoke/precision.h for that.
    if error <= 5e-3:
        return True
    say("failure", "wrong-result", f"it differs from NumPy's result by {error:.2g} (relative)")
    return False


def main(start: Callable[[], Dict[str, Trainer]], compiled: Optional[Compiled] = None) -> None:
    """`start` imports the framework, says what it is, and returns its three trainers."""
    try:
        say("step", "importing")
        trainers = start()
        if sys.argv[1:] != ["compile"]:
            train_all(trainers)
            say("done")
        elif compare_compiled(compiled):
            say("done")
    except NotTested as reason:
        say("failure", "not-tested", reason)
    except Exception as error:
        say(
            "failure",
            "needs-driver" if "libcuda.so.1: cannot open" in str(error) else "exception",
            describe(error),
        )
    for path in sorted(set(mapped_files())):
        if ".so" in path or path.lower().endswith(".dll"):
            say("mapped", path)
    say_imports()
    os._exit(0)
