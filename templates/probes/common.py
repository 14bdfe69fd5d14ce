"""What the frameworks' checks share. They run in the environment's Python, 3.6 or later."""

import math
import os
import re
import sys
import traceback
from typing import Any, Callable, Dict, List, NamedTuple, Tuple

STEPS = 30
SIDE = 8
CLASSES = 2

# Trains a model on images and labels. Returns the device that held it, and the loss at each step.
Trainer = Callable[[Any, Any], Tuple[str, List[float]]]


class Build(NamedTuple):
    version: str
    cuda: str
    cudnn: str
    archs: List[str]
    opener: str  # the library whose run path the framework's dlopen calls follow
    opens_libraries: bool  # False if importing it has loaded every CUDA library that it will use
    uses_xla: bool


def mapped(pattern: str) -> str:
    with open("/proc/self/maps", encoding="utf-8", errors="surrogateescape") as maps:
        paths = [line[line.index("/") :].rstrip("\n") for line in maps if "/" in line]
    return next((path for path in paths if re.match(pattern, os.path.basename(path))), "")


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


def main(start: Callable[[], Dict[str, Trainer]]) -> None:
    """`start` imports the framework, says what it is, and returns its three trainers."""
    try:
        say("step", "importing")
        train_all(start())
        say("done")
    except Exception as error:
        say(
            "failure",
            "needs-driver" if "libcuda.so.1: cannot open" in str(error) else "exception",
            describe(error),
        )
    with open("/proc/self/maps", encoding="utf-8", errors="surrogateescape") as maps:
        for path in sorted({line[line.index("/") :].rstrip("\n") for line in maps if "/" in line}):
            if ".so" in path:
                say("mapped", path)
    os._exit(0)
