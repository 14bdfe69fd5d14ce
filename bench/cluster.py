"""Starting Python in an environment with two stacks, and the report of a large lab."""

import json
import subprocess
from pathlib import Path

from timing import Contender, race

NODES = {"pascal": ("GeForce GTX 1080 Ti", "535.183.01"), "blackwell": ("GeForce RTX 5090", "580.95.05")}


def describe_nodes(work: Path) -> Path:
    """Writes the host files, and returns a folder that stands for the first node's /proc and /sys."""
    model, driver = NODES["pascal"]
    files = {f"hosts/{name}.yaml": f"driver: {node[1]}\ngpus: [{node[0]}]\n" for name, node in NODES.items()}
    files["root/sys/module/nvidia/version"] = driver
    files["root/proc/driver/nvidia/gpus/0000:01:00.0/information"] = f"Model: NVIDIA {model}\n"
    files["lab.yaml"] = "name: lab\nframework: pytorch\n"
    for name, text in files.items():
        (work / name).parent.mkdir(parents=True, exist_ok=True)
        (work / name).write_text(text)
    return work / "root"


def time_starts(program: Path, baseline: Path, work: Path, env: dict[str, str], runs: int) -> None:
    env = {**env, "ENVFORGE_SYSROOT": str(describe_nodes(work))}
    builds = {"two stacks": (program, "lab", "hosts"), "one stack": (baseline, "one", "hosts/pascal.yaml")}
    for each, name, hosts in builds.values():
        create = [each, "create", work / "lab.yaml", "--name", name, "--no-check", "--host", work / hosts]
        Contender("setup", [create], env).run()
    envs = Path(env["ENVFORGE_HOME"]) / "envs"
    for title in ("run NAME -- true", "bin/python -S -c pass", "activate"):
        contenders = []
        for label, (each, name, _) in builds.items():
            commands: dict[str, list[object]] = {
                "run NAME -- true": [each, "run", name, "--", "true"],
                "bin/python -S -c pass": [envs / name / "bin/python", "-S", "-c", "pass"],
                "activate": ["bash", envs / name / "activate"],
            }
            contenders.append(Contender(label, [commands[title]], env))
        race(title, runs, *contenders)
    race("list", runs // 10, Contender("both environments", [[program, "list"]], env))


def time_report(program: Path, work: Path, env: dict[str, str], runs: int) -> None:
    result = json.loads(subprocess.check_output([program, "check", "lab", "--json"], env=env))
    contenders = []
    for count in (100, 1000):
        folder = work / f"checks-{count}"
        folder.mkdir(exist_ok=True)
        for index in range(count):
            device = {"name": "A100", "images_per_second": 1000 + index}
            # Every tenth machine has drifted, each in its own way.
            environment = {**result["environment"], **({"entry": str(index)} if index % 10 == 0 else {})}
            own = {"host": f"node{index}", "devices": [device], "environment": environment}
            (folder / f"{index}.json").write_text(json.dumps({**result, **own}))
        report = [program, "report", folder, "--html", work / "lab.html"]
        contenders.append(Contender(f"{count} hosts", [report], env))
    race("report", runs, *contenders)
