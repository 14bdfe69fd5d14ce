"""Trains three Keras models, on TensorFlow 1.13 or later."""

import glob
import os
import re
from typing import Any, Callable, Dict, List, Tuple

from common import CLASSES, SIDE, STEPS, Build, NotTested, Trainer, main, mapped, say


def plain_version(version: str) -> str:
    """The builds for Windows give the end of a DLL's name: 64_112 for CUDA 11.2, and 64_8 for cuDNN 8."""
    return re.sub(r"^64_(\d\d)(\d)$", r"\1.\2", version).replace("64_", "")


def start() -> Dict[str, Trainer]:
    import tensorflow as tf
    from tensorflow.python.client import device_lib
    from tensorflow.python.platform import build_info

    first_major = tf.__version__.startswith("1.")
    if first_major:
        tf.compat.v1.enable_eager_execution()
    say("framework", tf.__version__, "cuda" if tf.test.is_built_with_cuda() else "cpu")
    built = getattr(build_info, "build_info", {})
    say("built-for", *(plain_version(built.get(key, "")) for key in ("cuda_version", "cudnn_version")))
    say("step", "listing the GPUs")
    gpus = [device for device in device_lib.list_local_devices() if device.device_type == "GPU"]
    say("gpus", len(gpus))
    tf.compat.v1.set_random_seed(0)
    keras = tf.keras
    layers = keras.layers

    def trainer(body: Callable[[], List[Any]]) -> Trainer:
        def train(images: Any, labels: Any) -> Tuple[str, List[float]]:
            first = layers.Reshape((SIDE, SIDE), input_shape=(SIDE, SIDE))
            model = keras.Sequential(
                [first, *body(), layers.Flatten(), layers.Dense(CLASSES, activation="softmax")]
            )
            optimizer = tf.compat.v1.train.AdamOptimizer(0.02) if first_major else keras.optimizers.Adam(0.02)
            model.compile(optimizer=optimizer, loss="sparse_categorical_crossentropy")
            history = model.fit(images, labels, batch_size=len(labels), epochs=STEPS, verbose=0)
            device = model(tf.constant(images)).device
            return "gpu" if "GPU" in device else "cpu", [float(loss) for loss in history.history["loss"]]

        return train

    return {
        "dense": trainer(lambda: [layers.Flatten(), layers.Dense(16, activation="relu")]),
        "convolutional": trainer(
            lambda: [
                layers.Reshape((SIDE, SIDE, 1)),
                layers.Conv2D(4, 3, activation="relu"),
                layers.MaxPooling2D(),
            ]
        ),
        "recurrent": trainer(lambda: [layers.LSTM(8)]),
    }


def least_required(module: Any, wheel: str) -> str:
    """TensorFlow 2.22 names its CUDA only in its requirements."""
    for file in glob.glob(glob.escape(os.path.dirname(module.__file__)) + "-*.dist-info/METADATA"):
        with open(file, encoding="utf-8") as metadata:
            for version in re.findall(rf"nvidia-{wheel}[^;\n]*[>=]=(\d+\.\d+)", metadata.read()):
                return str(version)
    return ""


def compiled(inputs: Any, weights: Any) -> Any:
    import tensorflow as tf

    if tuple(map(int, tf.__version__.split(".")[:2])) < (2, 5):
        raise NotTested("jit_compile came with release 2.5")
    function = tf.function(lambda x, w: tf.reduce_sum(tf.tanh(x @ w) ** 2, 1), jit_compile=True)
    return function(tf.constant(inputs), tf.constant(weights)).numpy()


def describe_build() -> Build:
    # Keras would write its settings into the home folder.
    os.environ["KERAS_HOME"] = os.getcwd()
    import tensorflow as tf
    from tensorflow.python.platform import build_info

    info = getattr(build_info, "build_info", {})
    opener = mapped("libtensorflow_framework")
    if not tf.test.is_built_with_cuda():
        return Build(tf.__version__, "", "", [], opener, True, True)
    cuda = info.get("cuda_version") or getattr(build_info, "cuda_version_number", None) or ""
    cudnn = info.get("cudnn_version") or getattr(build_info, "cudnn_version_number", None) or ""
    cuda, cudnn = (
        plain_version(str(cuda)) or least_required(tf, "cuda-runtime") or "unknown",
        plain_version(str(cudnn)) or least_required(tf, "cudnn"),
    )
    return Build(tf.__version__, cuda, cudnn, info.get("cuda_compute_capabilities", []), opener, True, True)


if __name__ == "__main__":
    main(start, compiled)
