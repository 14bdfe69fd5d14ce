"""Makes the pictures in docs/pictures. scripts/pictures runs it. It lies here because it uses the doubles."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import terminal

import fakes
from harness import BINARY, SOURCE, Envforge

HERE = Path(__file__).parent
PICTURES = SOURCE / "docs/pictures"
JOB = """import time

import torch

class Images(torch.utils.data.Dataset):
    def __len__(self):
        return {images}

    def __getitem__(self, index):
        return augment(torch.rand(3, 64, 64))

def augment(image):
    time.sleep({seconds})
    return image.flip(2)

model = torch.nn.Conv2d(3, 64, 7)
import pretend; pretend.gpu_use({use})
for batch in torch.utils.data.DataLoader(Images(), 32, num_workers=1):
    model(batch).sum().backward()
"""
PRETEND = """import os, random, threading, time
def play(name, value):
    with open("state/new", "w") as file: print(value, file=file)
    os.rename("state/new", "state/FAKE_" + name)
def keep_playing(percent):
    while True:
        play("BUSY", percent + random.randint(-6, 4))
        time.sleep(0.3)
def gpu_use(percent):
    for name, value in dict(JOB=os.getpid(), MEMORY_BUSY=40, FREE=9 << 30).items(): play(name, value)
    threading.Thread(target=keep_playing, args=[percent], daemon=True).start()
"""


def example_project(envforge):
    project = envforge.folder / "user/first-project"
    if not project.exists():
        shutil.copytree(SOURCE / "manifests/examples/first-project", project)
    envforge.env.pop("ENVFORGE_HOME", None)
    return project


def run(envforge):
    project = example_project(envforge)
    events = terminal.record("envforge run train.py", [str(BINARY), "run", "train.py"], project, envforge.env)
    events = [(time, text.replace(envforge.env["HOME"], "~")) for time, text in events]
    terminal.draw(events, 24, PICTURES / "run.svg", envforge.folder, moving=True)


def watch(envforge):
    project = example_project(envforge)
    envforge("create", project)
    envforge("watch", "first-project", "--", "true")
    (project / "state").mkdir()
    envforge.write("site-packages/pretend.py", PRETEND)
    envforge.with_gpu(
        FAKE_STATE=str(project / "state"),
        FAKE_TOTAL=str(24 << 30),
        FAKE_FREE=str(23 << 30),
        PYTHONPATH=str(envforge.folder / "site-packages"),
    )
    envforge.env["PATH"] = f"{(project / '.venv-envforge/bin').resolve()}:{envforge.env['PATH']}"
    for name, rows, job in (
        ("busy", 10, {"images": 8_000, "seconds": 0, "use": 95}),
        ("starved", 19, {"images": 1_200, "seconds": 0.015, "use": 14}),
    ):
        envforge.write(f"{name}/train.py", JOB.format(**job))
        (envforge.folder / name / "state").symlink_to(project / "state")
        for file in (project / "state").iterdir():
            file.unlink()
        command = [str(BINARY), "watch", "python", "train.py"]
        events = terminal.record(
            "envforge watch python train.py", command, envforge.folder / name, envforge.env
        )
        # The launcher has noticed that the machine now has a GPU.
        events = [(time, re.sub(r"envforge: [^\n]*\n", "", text)) for time, text in events]
        terminal.draw(events, rows, PICTURES / f"watch-{name}.svg", envforge.folder, moving=False)


def report(envforge):
    toolkit = fakes.installed(envforge.folder / "toolkit")
    machines = [("NVIDIA A100-SXM4-80GB:80", speed) for speed in (41_000, 40_200, 41_500, 21_000)]
    machines += [("NVIDIA GeForce RTX 3090:86", speed) for speed in (30_100, 29_400, 0)]
    for index, (gpu, speed) in enumerate(machines, 1):
        fault = {} if speed else {"FAKE_FREE": "1000", "FAKE_HOLDER": "7"}
        result = envforge.with_gpu(gpu).json("check", "--cuda-home", toolkit, status=None, env=fault)
        result["host"] = f"node{index}"
        if speed:
            result["devices"][0]["images_per_second"] = speed
        envforge.write(f"checks/node{index}.json", json.dumps(result))
    envforge("report", "checks", "--html", "lab.html")
    browser = ["chromium", "--headless", "--no-sandbox", "--hide-scrollbars", "--window-size=1300,900"]
    page = (envforge.folder / "lab.html").as_uri()
    subprocess.run(
        [*browser, f"--screenshot={PICTURES / 'report.png'}", page], check=True, capture_output=True
    )


def diagrams(_envforge):
    for source in HERE.glob("*.dot"):
        subprocess.run(["dot", "-Tsvg", source, "-o", PICTURES / f"{source.stem}.svg"], check=True)


def timings(_envforge):
    """The figures come from the page's own tables, so that the two cannot differ."""
    page = (SOURCE / "docs/performance.md").read_text()
    rows = re.findall(r"^\| ([^|]+) \| ([\d.]+) s \| ([^|;]+), ([\d.]+) s", page, re.M)
    plt.rcParams.update({"svg.hashsalt": "envforge", "svg.fonttype": "none", "font.family": "sans-serif"})
    figure, axes = plt.subplots(figsize=(9, 5.5), layout="constrained")
    places = range(len(rows))
    ours = axes.barh([n - 0.2 for n in places], [float(row[1]) for row in rows], 0.4, color="#1a73e8")
    others = axes.barh([n + 0.2 for n in places], [float(row[3]) for row in rows], 0.4, color="#b0b0b0")
    axes.bar_label(ours, [f"{row[1]} s, envforge" for row in rows], padding=3, fontsize=9)
    axes.bar_label(others, [f"{row[3]} s, {row[2].strip('`')}" for row in rows], padding=3, fontsize=9)
    axes.set_yticks(places, [row[0].replace("`", "") for row in rows])
    axes.set(xlabel="Seconds; shorter is better", xlim=(0, 1.45 * max(float(row[3]) for row in rows)))
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(PICTURES / "timings.svg", metadata={"Date": None, "Creator": None})


def main():
    makers = {each.__name__: each for each in (diagrams, timings, report, run, watch)}
    with tempfile.TemporaryDirectory(prefix="p") as folder:
        driver = fakes.install_driver(Path(folder) / "driver")
        for name in sys.argv[1:] or makers:
            makers[name](Envforge(folder, driver=driver, base_env=os.environ))


if __name__ == "__main__":
    main()
