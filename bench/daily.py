"""What users do every day, once PyTorch is in envforge's store and in uv's cache."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from packages import MANIFESTS
from timing import Command, Contender, disk_used, race, report, wiping, without_last_command

MANIFEST = MANIFESTS / "pytorch.yaml"
IMPORT = ["-c", "import torch"]


@dataclass
class Daily:
    program: Path
    work: Path
    url: str
    env: dict[str, str]
    runs: int

    def __post_init__(self) -> None:
        self.home, self.venv = self.work / "home", self.work / "peer/venv"
        self.project, self.python = self.work / "project", self.work / "peer/env/bin/python"
        self.requirements = self.work / "requirements.txt"

    def now(self, *command: object) -> None:
        Contender(str(command[0]), [command], self.env).run()
        os.sync()

    def warm_uv(self, *then: Command) -> Contender:
        index = ["--no-index", "--find-links", f"{self.url}/pypi/"]
        make: Command = ["uv", "venv", "-q", "--python", self.python, self.venv]
        fill: Command = [
            "uv",
            "pip",
            "install",
            "-q",
            "--no-deps",
            "--python",
            self.venv,
            "-r",
            self.requirements,
            *index,
        ]
        return Contender("uv venv, uv pip install", [make, fill, *then], self.env, wiping(self.venv))

    def second_environment(self) -> None:
        def remove_second() -> None:
            if (self.home / "envs/second").exists():
                self.now(self.program, "remove", "second")

        self.now(self.home / "envs/pytorch/bin/python", *IMPORT)
        first = disk_used(self.home)
        create: Command = [self.program, "create", MANIFEST, "--locked", "--no-check", "--name", "second"]
        commands: list[Command] = [create, [self.home / "envs/second/bin/python", *IMPORT]]
        ours = Contender("envforge", commands, self.env, remove_second)
        peer = self.warm_uv([self.venv / "bin/python", *IMPORT])
        race(
            "A second PyTorch environment, to the end of its first `import torch`", self.runs * 2, ours, peer
        )
        report("Of that, the install", without_last_command(ours), without_last_command(peer))
        print(f"  disk: {(disk_used(self.home) / first - 1) * 100:.2f}% more")
        remove_second()

    def start_project(self) -> None:
        """One folder is a project of envforge and of uv, with the same packages."""
        wiping(self.project)()
        self.project.mkdir()
        (self.project / "envforge.yaml").write_text(
            MANIFEST.read_text() + "tasks: {nothing: python empty.py}\n"
        )
        shutil.copy(MANIFEST.with_suffix(".lock"), self.project / "envforge.lock")
        pins = [line.split()[0] for line in self.requirements.read_text().splitlines()]
        (self.project / "pyproject.toml").write_text(
            f'[project]\nname = "peer"\nversion = "1"\nrequires-python = ">=3.13"\ndependencies = {pins}\n'
            "[tool.uv]\nenvironments = [\"sys_platform == 'linux' and platform_machine == 'x86_64'\"]\n"
        )
        os.chdir(self.project)
        self.now(self.program, "create", "--mirror", "none", "--take-over")
        self.now("uv", "sync", "--python", self.python)
        self.now(".venv/bin/python", *IMPORT)

    def one_package(self) -> None:
        def edit(verb: str) -> Command:
            return [self.program, verb, "six", "--mirror", "none"]

        # From the fifth generation on, each change also deletes the oldest.
        early = Contender("envforge add six", [edit("add")], self.env)
        early.seconds.append(early.run())
        report("The first `add six`, which fetches it and deletes no generation", early)
        self.now(*edit("drop"))
        self.now(*edit("add"))
        self.now("uv", "add", "six")
        ours = Contender(
            "envforge add six",
            [edit("add"), [self.home / "envs/pytorch/bin/python", *IMPORT]],
            self.env,
            lambda: self.now(*edit("drop")),
        )
        peer = Contender(
            "uv add six",
            [["uv", "add", "six"], [".venv/bin/python", *IMPORT]],
            self.env,
            lambda: self.now("uv", "remove", "six"),
        )
        whole = self.warm_uv()
        race("From `add six` to the end of the next `import torch`", self.runs * 2, ours, peer)
        race("A warm install of all", self.runs * 2, whole)
        report(
            "`add six` alone, with its check", without_last_command(ours), whole, without_last_command(peer)
        )
        stack = (self.home / "envs/pytorch").resolve()
        links = Contender("cp -al", [["cp", "-al", stack, self.venv]], self.env, wiping(self.venv))
        race("Only linking the environment's files, on one core", self.runs, links)

    def starts(self) -> None:
        (self.project / "empty.py").touch()
        (self.project / "script.py").write_text('# /// script\n# dependencies = ["torch"]\n# ///\n')
        self.now(self.program, "run", "--mirror", "none", "script.py")
        commands: dict[str, Command] = {
            "envforge run empty.py": [self.program, "run", "empty.py"],
            "envforge run script.py": [self.program, "run", "script.py"],
            "envforge task nothing": [self.program, "task", "nothing"],
            "uv run empty.py": ["uv", "run", "empty.py"],
        }
        race(
            "Starting Python in a project",
            self.runs * 10,
            Contender("python empty.py", [[self.python, "empty.py"]], self.env),
            *(Contender(name, [command], self.env) for name, command in commands.items()),
        )
        os.chdir(self.work)
