"""Oclgrind runs each kernel of kernels/ as OpenCL, and reports races and accesses out of bounds.

The double of the driver runs one thread after another, so it can see neither.
"""

import re
import subprocess

import pytest

from harness import SOURCE

BLOCK = 128
# The sizes differ from each other, and most counts leave part of a block empty.
BATCH, CHANNELS, FILTERS, SIDE, CLASSES = 3, 2, 5, 6, 4
IMAGES, MAPS = BATCH * CHANNELS * SIDE * SIDE, BATCH * FILTERS * SIDE * SIDE
WEIGHTS, SCORES = FILTERS * CHANNELS * 9, BATCH * CLASSES
THREADS, WORDS = 200, 1001

PRELUDE = """
#define __global__ __kernel
#define __device__
#define __shared__ __local
#define __syncthreads() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define logf log
#define expf exp
"""
BUILT_IN = {"blockIdx": "get_group_id", "blockDim": "get_local_size", "threadIdx": "get_local_id"}


def array(count, limit=11):
    """The numbers rise and fall, so that each place in a pooling window is sometimes the largest."""
    return [(7 * i + 3) % limit for i in range(count)]


# The first argument is the number of threads. Each array has exactly the size that the kernel may touch.
LAUNCHES = {
    "add_bias": [SCORES, array(SCORES), array(CLASSES), CLASSES],
    "bias_gradient": [FILTERS, array(FILTERS), array(MAPS), BATCH, SIDE * SIDE],
    "cross_entropy": [BATCH, array(BATCH), array(SCORES), array(SCORES), array(BATCH, CLASSES), CLASSES],
    "sgd": [WEIGHTS, array(WEIGHTS), array(WEIGHTS), 1],
    "conv_forward": [
        MAPS,
        array(MAPS),
        array(IMAGES),
        array(WEIGHTS),
        array(FILTERS),
        CHANNELS,
        FILTERS,
        SIDE,
    ],
    "conv_backward_data": [IMAGES, array(IMAGES), array(MAPS), array(WEIGHTS), CHANNELS, FILTERS, SIDE],
    "conv_backward_filter": [
        WEIGHTS,
        array(WEIGHTS),
        array(MAPS),
        array(IMAGES),
        BATCH,
        CHANNELS,
        FILTERS,
        SIDE,
    ],
    "relu": [MAPS, array(MAPS), array(MAPS), array(MAPS)],
    "pool_forward": [MAPS // 4, array(MAPS // 4), array(MAPS), SIDE],
    "pool_backward": [MAPS, array(MAPS), array(MAPS // 4), array(MAPS), SIDE],
    "softmax": [SCORES, array(SCORES), array(SCORES), CLASSES],
    "sum_squares": [THREADS, array(THREADS)],
    "fill_pattern": [THREADS, array(WORDS), WORDS, 1, 255, 0],
    "check_pattern": [THREADS, array(THREADS), array(WORDS), WORDS, 1, 255, 0],
    "count_differences": [THREADS, array(THREADS), array(WORDS), array(WORDS, 5), WORDS],
    # This one takes no count, and has one block.
    "square": [array(BLOCK)],
}


def kernels():
    """The text of each kernel's file, by the kernel's name."""
    texts = [file.read_text().split("int main(")[0] for file in sorted(SOURCE.glob("kernels/*.cu"))]
    return {name: text for text in texts for name in re.findall(r"(?:KERNEL|__global__ void) (\w+)\(", text)}


def as_opencl(cuda):
    text = re.sub(r'#include.*|extern "C"', "", cuda)
    text = re.sub(r"static_cast<(\w+)>", r"(\1)", text)
    text = re.sub(r"((?:const )?(?:float|unsigned|int)\*)", r"__global \1", text)
    return PRELUDE + re.sub(r"(blockIdx|blockDim|threadIdx)\.x", lambda m: f"(uint){BUILT_IN[m[1]]}(0)", text)


def complaints(folder, name, cuda):
    arguments = LAUNCHES[name]
    threads = arguments[0] if isinstance(arguments[0], int) else BLOCK
    lines = ["kernels.cl", name, f"{-(-threads // BLOCK) * BLOCK} 1 1", f"{BLOCK} 1 1"]
    for values in (each if isinstance(each, list) else [each] for each in arguments):
        lines.append(f"<size={4 * len(values)}> " + " ".join(map(str, values)))
    (folder / "kernels.cl").write_text(as_opencl(cuda))
    (folder / "launch.sim").write_text("\n".join(lines) + "\n")
    # The optimiser would drop an access whose result is not used.
    options = ["--data-races", "--uniform-writes", "--max-errors", "3", "--build-options", "-cl-opt-disable"]
    done = subprocess.run(
        ["oclgrind-kernel", *options, "launch.sim"], cwd=folder, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


@pytest.mark.parametrize("name", kernels())
def test_a_kernel_has_no_race_and_stays_in_bounds(tmp_path, name):
    assert complaints(tmp_path, name, kernels()[name]).strip() == ""


@pytest.mark.parametrize(
    ("name", "right", "planted", "said"),
    [
        ("check_pattern", "errors[own_thread()] +=", "errors[0] +=", "data race"),
        ("sgd", "rate * gradient[i]", "rate * weights[(i + 1) % count]", "data race"),
        ("relu", "if (i < count) out[i] = in", "if (i <= count) out[i] = in", "Invalid write"),
        ("conv_forward", "y >= side", "y > side", "Invalid read"),
    ],
)
def test_a_planted_fault_is_found(tmp_path, name, right, planted, said):
    assert said in complaints(tmp_path, name, kernels()[name].replace(right, planted))
