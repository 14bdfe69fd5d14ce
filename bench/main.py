"""The rows of docs/performance.md."""

import argparse
import os
import re
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Optional

import cluster
import course
import logs
import packages
import projects
from daily import Daily
from packages import MANIFESTS
from servers import nginx, slow_link
from timing import Command, Contender, disk_used, race, report, wiping, without_last_command

CUDA = "cuda-12.9"
FIRST_STEP = """import torch
model = torch.nn.Conv2d(3, 8, 3)
model(torch.ones(4, 3, 32, 32)).sum().backward()
torch.optim.SGD(model.parameters(), lr=0.1).step()
"""
WATCHED_JOB = """import torch
class Images(torch.utils.data.Dataset):
    def __len__(self): return 16000
    def __getitem__(self, index): return torch.rand(3, 64, 64) + sum(range(30000))
torch.set_num_threads(1)
model = torch.nn.Sequential(torch.nn.Conv2d(3, 16, 3), torch.nn.ReLU(), torch.nn.Conv2d(16, 16, 3))
for batch in torch.utils.data.DataLoader(Images(), 16, num_workers=1):
    model(batch).sum().backward()
"""
BUILD = MANIFESTS.parent / "build"


class Bench:
    def __init__(self, program: Path, baseline: Optional[Path], work: Path, url: str, runs: int) -> None:
        self.baseline = baseline
        self.program, self.work, self.url, self.runs = program, work, url, runs
        self.mirror, self.home, self.peer = work / "mirror", work / "home", work / "peer"
        self.env = {
            **{name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"},
            "ENVFORGE_HOME": str(self.home),
            "ENVFORGE_NVIDIA_URL": "http://127.0.0.1:9",
            "MAMBA_ROOT_PREFIX": str(self.peer),
            "CONDA_PKGS_DIRS": str(self.peer / "pkgs"),
            "CONDA_OVERRIDE_CUDA": "99",
            "UV_CACHE_DIR": str(self.peer / "uv"),
            "PIXI_CACHE_DIR": str(work / "pixi/cache"),
        }

    def now(self, *command: object) -> float:
        return Contender(str(command[0]), [command], self.env).run()

    def race(self, title: str, runs: int, ours: Contender, *peers: Contender) -> None:
        if self.baseline:
            commands: list[Command] = [[self.baseline, *command[1:]] for command in ours.commands]
            peers += (replace(ours, name="the baseline", commands=commands, seconds=[]),)
        race(title, runs, ours, *peers)

    def create(self, manifest: Path, mirror: str, *more: object) -> Command:
        return [self.program, "create", manifest, "--locked", "--no-check", "--mirror", mirror, *more]

    def ours(self, runbook: str, mirror: str = "") -> Contender:
        """Cold."""
        manifest = MANIFESTS / f"{runbook}.yaml"
        if mirror != "none":
            self.now(self.program, "mirror", manifest, self.mirror)
        return Contender("envforge", [self.create(manifest, mirror or self.url)], self.env, wiping(self.home))

    def clients(self, runbook: str, public: bool = False) -> Contender:
        """micromamba, and then uv if there are wheels; cold."""
        prefix = self.peer / "env"
        conda: list[object] = ["micromamba", "create", "-qy", "--no-pyc", "-p", prefix]
        if public:
            builds = [
                (each, each.file.rsplit("-", 1)[1].split(".")[0]) for each in packages.conda_of(runbook)
            ]
            conda += [
                "--no-deps",
                "-c",
                "conda-forge",
                *(f"{each.name}=={each.version}={build}" for each, build in builds),
            ]
        else:
            conda += ["--file", packages.write_explicit(self.work / "explicit.txt", runbook, self.url)]
        wheels = packages.write_requirements(self.work / "requirements.txt", runbook)
        index = [] if public else ["--no-index", "--find-links", f"{self.url}/pypi/"]
        uv = ["uv", "pip", "install", "-q", "--no-deps", "--python", prefix, "-r", wheels, *index]
        if not wheels.read_text():
            return Contender("micromamba", [conda], self.env, wiping(self.peer))
        return Contender("micromamba, then uv", [conda, uv], self.env, wiping(self.peer))

    def pixi(self) -> Path:
        packages.write_channel(self.mirror, CUDA)
        project = self.work / "pixi/pixi.toml"
        wiping(project.parent)()
        project.parent.mkdir()
        names = "".join(f'"{each.name}" = "*"\n' for each in packages.conda_of(CUDA))
        project.write_text(
            f'[workspace]\nchannels = ["{self.url}/same"]\nplatforms = ["linux-64"]\n[dependencies]\n{names}'
        )
        self.now("pixi", "lock", "--manifest-path", project)
        return project

    def cold(self) -> None:
        ours, project = self.ours(CUDA), self.pixi()
        install = ["pixi", "install", "--frozen", "--manifest-path", project]
        pixi = Contender(
            "pixi", [install], self.env, wiping(project.parent / "cache", project.parent / ".pixi")
        )
        self.race("Cold cuda-12.9 from nginx", self.runs, ours, pixi, self.clients(CUDA))
        sizes = (disk_used(folder) / 1e9 for folder in (self.home, project.parent, self.peer))
        print("  disk: envforge {:.3f} GB, pixi {:.3f} GB, micromamba {:.3f} GB".format(*sizes))
        print(f"  the check, which needs no GPU here: {self.now(self.program, 'check', CUDA):.2f} s")

    def warm(self) -> None:
        self.ours(CUDA).run()
        project, manifest = self.pixi(), MANIFESTS / f"{CUDA}.yaml"
        install = ["pixi", "install", "--frozen", "--manifest-path", project]
        self.now(*install)
        before = disk_used(self.home)

        def remove_second() -> None:
            if (self.home / "envs/second").exists():
                self.now(self.program, "remove", "second")
            os.sync()

        second = Contender(
            "envforge", [self.create(manifest, self.url, "--name", "second")], self.env, remove_second
        )
        self.race(
            "A second environment",
            self.runs * 3,
            second,
            Contender("pixi", [install], self.env, wiping(project.parent / ".pixi")),
        )
        print(f"  disk: {(disk_used(self.home) / before - 1) * 100:.2f}% more")
        quick: dict[str, Command] = {
            "run -- true": [self.program, "run", CUDA, "--", "true"],
            "plan": [self.program, "plan", manifest],
            "create, with nothing to do": self.create(manifest, self.url),
        }
        for title, command in quick.items():
            pixi = Contender("pixi run true", [["pixi", "run", "--manifest-path", project, "true"]], self.env)
            self.race(title, self.runs * 10, Contender("envforge", [command], self.env), pixi)

    def slow(self) -> None:
        with slow_link(self.mirror, 50e6) as url:
            files = [f"{url}/conda-forge/{each.file}" for each in packages.conda_of(CUDA)]
            bare = ["curl", "-sf", *(word for file in files for word in ("-o", os.devnull, file))]
            self.race(
                "Cold cuda-12.9 at 50 MB/s",
                1,
                self.ours(CUDA, url),
                Contender("bare transfer", [bare], self.env),
            )

    def xz(self) -> None:
        for kind, threads in (("single-block", 1), ("multi-block", max(2, os.cpu_count() or 1))):
            folder = self.mirror / kind
            if not (folder / "nvidia/cudnn/redist/redistrib_9.10.2.json").exists():
                self.ours(CUDA).run()
                packages.write_nvidia_layout(self.home / "store/v1", folder, threads)
            manifest = folder / "m.yaml"
            manifest.write_text((MANIFESTS / f"{CUDA}.yaml").read_text() + "source: nvidia\n")
            self.now(self.program, "lock", manifest, "--mirror", folder)
            script = 'mkdir -p "$0"; cd "$0"; curl -sfo a "$1"; echo "$2  a" | sha256sum -c; tar -xf a; rm a'
            files = packages.locked(manifest.with_suffix(".lock"))
            by_hand: list[Command] = [
                ["sh", "-ec", script, self.peer, f"{self.url}/{kind}/nvidia/{each.file}", each.sha256]
                for each in files
            ]
            ours = Contender(
                "envforge", [self.create(manifest, f"{self.url}/{kind}")], self.env, wiping(self.home)
            )
            self.race(
                f"Cold from {kind} .tar.xz",
                1,
                ours,
                Contender("curl, sha256sum, tar", by_hand, self.env, wiping(self.peer)),
            )

    def tensorflow(self) -> None:
        self.race(
            "Cold tensorflow-2.12 from nginx",
            self.runs,
            self.ours("tensorflow-2.12"),
            self.clients("tensorflow-2.12"),
        )

    def on_equal_terms(self, *contenders: Contender) -> list[Contender]:
        """Nobody starts with the other's gigabytes in the page cache."""
        return [replace(each, before=wiping(self.home, self.peer)) for each in contenders]

    def pytorch(self) -> None:
        contenders = self.on_equal_terms(self.ours("pytorch"), self.clients("pytorch"))
        self.race("Cold pytorch from nginx", self.runs, *contenders)

    def daily(self) -> None:
        daily = Daily(self.program, self.work, self.url, self.env, self.runs)
        self.ours("pytorch").run()
        self.clients("pytorch").run()
        daily.second_environment()
        daily.start_project()
        daily.one_package()
        daily.starts()

    def limits(self) -> None:
        """What a first install cannot beat on these cores."""
        self.ours("pytorch")
        self.ours(CUDA)
        wheels = [each.file for each in packages.locked(MANIFESTS / "pytorch.lock") if each.source == "pypi"]
        archives = [each.file for each in packages.conda_of(CUDA)]
        for runbook, files in (
            ("pytorch", [f"pypi/{file}" for file in wheels]),
            (CUDA, [f"conda-forge/{file}" for file in archives]),
        ):
            fetch = [
                "curl",
                "-sfZ",
                *(word for file in files for word in ("-o", os.devnull, f"{self.url}/{file}")),
            ]
            race(f"The bare transfer of {runbook}", self.runs, Contender("curl", [fetch], self.env))
            largest_first = sorted(
                (self.mirror / file for file in files), key=lambda file: -file.stat().st_size
            )
            unpack = packages.UNPACK_WHEEL if runbook == "pytorch" else packages.UNPACK_CONDA
            script = f'printf "%s\\0" "$@" | xargs -0 -n 1 -P {len(os.sched_getaffinity(0))} sh -c "$0"'
            command: Command = ["sh", "-ec", script, unpack, *largest_first]
            race(
                f"Only hashing and decompressing {runbook}, with nothing written",
                1,
                Contender("openssl, bsdtar", [command], self.env),
            )

    def audit(self) -> None:
        self.ours("pytorch").run()
        command = [self.program, "audit", "pytorch", "--gpu", "A100", "--driver", "580"]
        self.race(
            "audit of a warm PyTorch environment", self.runs, Contender("envforge", [command], self.env)
        )

    def doctor(self) -> None:
        for kind in logs.KINDS:
            log = logs.write_log(self.work / "log", kind)
            # Status 4 means that the log has an error.
            command: Command = ["sh", "-c", '"$0" doctor --log "$1" || [ $? = 4 ]', self.program, log]
            race(f"doctor on 200 MB of {kind}", self.runs, Contender("envforge", [command], self.env))
            log.unlink()

    def watch(self) -> None:
        self.ours("pytorch", "none").run()
        script = self.work / "job.py"
        script.write_text(WATCHED_JOB)
        job: Command = ["pytorch", "--", "python", script]
        self.now(self.program, "watch", "pytorch", "--", "python", "-c", "import torch")
        plain, watched = (
            Contender(verb, [[self.program, verb, *job]], self.env) for verb in ("run", "watch")
        )
        race("A job that keeps two cores busy, with and without watch", self.runs, plain, watched)

    def code(self) -> None:
        for count, reached in ((5_000, 100), (5_000, 5_000), (50_000, 50_000)):
            folder = projects.write_project(self.work / "project", count, reached)
            command: Command = [self.program, "import", folder]
            title = f"import of {count} files, of which {reached} are reached"
            race(title, self.runs, Contender("envforge", [command], self.env))
            shutil.rmtree(folder)

    def public(self) -> None:
        for runbook in (CUDA, "tensorflow-2.12"):
            contenders = self.on_equal_terms(self.ours(runbook, "none"), self.clients(runbook, public=True))
            self.race(f"Cold {runbook} with no mirror", self.runs, *contenders)
        ours, peer = self.on_equal_terms(self.ours("pytorch", "none"), self.clients("pytorch", public=True))
        for each, prefix in ((ours, self.home / "envs/pytorch"), (peer, self.peer / "env")):
            each.commands.append([prefix / "bin/python", "-c", FIRST_STEP])
        race("From pytorch's lock to the first training step, with no mirror", self.runs, ours, peer)
        report("Of that, the install", without_last_command(ours), without_last_command(peer))

    def only(self, package: str) -> Path:
        """cuda-12.9, with all but one package struck from its lock."""
        manifest = Path(shutil.copy(MANIFESTS / f"{CUDA}.yaml", self.work / f"{package}.yaml"))
        lock = (MANIFESTS / f"{CUDA}.lock").read_text()
        # A lock must not claim parts that it lacks.
        lock = re.sub(r"components: \[.*\]", "components: []", re.sub(r'cudnn: "?conda-forge"?, ', "", lock))
        manifest.with_suffix(".lock").write_text(re.sub(rf' +- \{{name: (?!"?{package}"?,).*\n', "", lock))
        return manifest

    def memory(self) -> None:
        self.ours(CUDA)
        large, small = (
            Contender(name, [self.create(self.only(name), self.url)], self.env, wiping(self.home))
            for name in ("libcudnn", "libcurand")
        )
        self.race("One thread, on archives of 527 MB and 46 MB", 1, large, small)

    def cluster(self) -> None:
        work = self.work / "cluster"
        cluster.time_starts(self.program, self.baseline or self.program, work, self.env, self.runs * 30)
        cluster.time_report(self.program, work, self.env, self.runs)

    def course(self) -> None:
        self.ours("pytorch")
        course.time_course(self.program, self.work / "course", self.url, self.env, self.runs)

    def scale(self) -> None:
        self.ours(CUDA)
        gpus = ["GTX 1080 Ti", "RTX 2080", "RTX 3090", "A100", "H100", "RTX 4090", "RTX 5090"]
        hosts = [self.work / f"host{index}.yaml" for index in range(500)]
        for index, host in enumerate(hosts):
            host.write_text(f"driver: 580.{index + 100}.1\ngpus: [{gpus[index % len(gpus)]}]\n")
        plan = [self.program, "plan", MANIFESTS / "lab.yaml"]
        few, many = (
            Contender(f"{count} hosts", [[*plan, *(f"--host={host}" for host in hosts[:count])]], self.env)
            for count in (50, 500)
        )
        self.race("plan, each host with a driver of its own", self.runs, few, many)
        homes = {count: {**self.env, "ENVFORGE_HOME": str(self.home / str(count))} for count in (50, 500)}
        wiping(self.home)()
        for count, env in homes.items():
            Contender(
                "setup",
                [
                    self.create(self.only("libcurand"), self.url, "--name", f"e{index}")
                    for index in range(count)
                ],
                env,
            ).run()
        for command in ("list", "gc"):
            self.race(
                command,
                self.runs * 3,
                *(
                    Contender(f"{count} environments", [[self.program, command]], env)
                    for count, env in homes.items()
                ),
            )


def main() -> None:
    parts = [
        "cold",
        "warm",
        "slow",
        "xz",
        "tensorflow",
        "pytorch",
        "daily",
        "limits",
        "audit",
        "doctor",
        "watch",
        "code",
        "public",
        "memory",
        "scale",
        "cluster",
        "course",
    ]
    parser = argparse.ArgumentParser(prog="bench/run")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)} (default: all)")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--program", type=Path, default=BUILD / "optimised/envforge")
    parser.add_argument("--baseline", type=Path, help="another envforge, which is timed as a peer")
    parser.add_argument(
        "--work", type=Path, default=BUILD / "bench", help="its mirror is kept for the next run"
    )
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"there is no part {unknown.pop()}")
    work = options.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    print(f"{len(os.sched_getaffinity(0))} cores")
    with nginx(work / "mirror", work) as url:
        bench = Bench(
            options.program.resolve(),
            options.baseline and options.baseline.resolve(),
            work,
            url,
            options.runs,
        )
        for part in options.parts or parts:
            getattr(bench, part)()
    wiping(bench.home, bench.peer, work / "pixi")()


if __name__ == "__main__":
    main()
