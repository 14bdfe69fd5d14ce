"""watch names the right line in jobs of real frameworks, with the py-spy that it fetches itself."""

import json

import pytest

from real import MANIFESTS, slow

pytestmark = slow
IMPORTS = "import os, queue, time\n"
LOADER = """import torch
class Images(torch.utils.data.Dataset):
    def __len__(self): return 240
    def __getitem__(self, index):
        {line}  # HERE
        return torch.rand(3, 8, 8)
if __name__ == "__main__":
    model = torch.nn.Conv2d(3, 4, 3)
    for batch in torch.utils.data.DataLoader(Images(), 4, {options}):
        model(batch).sum().backward()
"""
SLOW = "sum(n * n for n in range(700_000))"
RANKS = """import datetime, torch, torch.distributed as dist
def train(rank):
    limit = datetime.timedelta(seconds=15)
    dist.init_process_group("gloo", rank=rank, world_size=2, timeout=limit, {options})
    for step in range(5):
        if rank == 1 and step == 3:
            time.sleep(15)  # SKIPS
            return
        dist.all_reduce(torch.ones(4))  # WAITS
if __name__ == "__main__":
    {start}
"""
GENERATOR = f"""import numpy as np, tensorflow as tf
def batches():
    for _ in range(200):
        {SLOW}  # HERE
        yield np.ones((4, 8), "float32"), np.ones((4, 1), "float32")
kinds = tf.TensorSpec((4, 8)), tf.TensorSpec((4, 1))
data = tf.data.Dataset.from_generator(batches, output_signature=kinds)
model = tf.keras.Sequential([tf.keras.layers.Dense(1)])
model.compile("sgd", "mse")
{{loop}}
"""


@pytest.fixture(scope="module")
def envforge(new_home):
    made = new_home()
    for name in ("pytorch", "tensorflow"):
        made("create", MANIFESTS / f"{name}.yaml", "--locked", "--no-check")
    return made


def watch(envforge, name, code, *starter):
    envforge.write("train.py", IMPORTS + code)
    command = [*(starter or ["python"]), "train.py"]
    report = json.loads(envforge("watch", name, "--json", "--", *command, status=None).out)
    lines = (IMPORTS + code).splitlines()
    return [lines[place["line"] - 1] for place in report["places"]], json.dumps(report["findings"])


@pytest.mark.parametrize(
    ("line", "options", "cure"),
    [
        (SLOW, "num_workers=1", "raise `num_workers`"),
        (SLOW, "num_workers=1, multiprocessing_context='spawn'", "raise `num_workers`"),
        ("time.sleep(0.1)", "num_workers=3", "its 3 workers"),
        (SLOW, "", "loaded in the main process"),
        ("if index > 20: queue.Queue().get(timeout=15)", "num_workers=1", "a queue that nothing fills"),
    ],
)
def test_a_line_of_a_dataset(envforge, line, options, cure):
    lines, findings = watch(envforge, "pytorch", LOADER.format(line=line, options=options))
    assert lines[0].endswith("# HERE") and cure in findings, (lines, findings)


@pytest.mark.parametrize("loop", ["model.fit(data, verbose=0)", "for x, y in data: model(x)"])
def test_a_slow_generator_of_tf_data(envforge, loop):
    lines, findings = watch(envforge, "tensorflow", GENERATOR.format(loop=loop))
    assert lines[0].endswith("# HERE") and "tf.data pipeline" in findings, (lines, findings)


@pytest.mark.parametrize(
    ("options", "start", "starter"),
    [
        ("", "train(int(os.environ['RANK']))", ["torchrun", "--standalone", "--nproc-per-node=2"]),
        ("init_method='tcp://127.0.0.1:29631'", "torch.multiprocessing.spawn(train, nprocs=2)", []),
    ],
)
def test_a_rank_that_skips_a_collective(envforge, options, start, starter):
    lines, findings = watch(envforge, "pytorch", RANKS.format(options=options, start=start), *starter)
    assert {line[-5:] for line in lines[:2]} == {"SKIPS", "WAITS"} and "rank 1 differs" in findings, (
        lines,
        findings,
    )
