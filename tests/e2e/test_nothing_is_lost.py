"""Random days of work in three environments, against a model of what the user has written."""

import os
import random

import pytest

import fake_python
from daily import append_by_replacing, append_in_place

NAMES = ("a", "b", "c")
WHEELS = ("alpha", "beta", "gamma")
SERIES = f"lib/python{fake_python.SERIES}"
MANIFEST = f"cuda: none\npython: '{fake_python.SERIES}'\npip: [alpha, beta]\nconda: [tool]\n"
SEEDS = range(40 if os.environ.get("ENVFORGE_EVERY_STEP") else 3)


def contents_under(folder):
    files = (
        path
        for path in folder.rglob("*")
        if "__pycache__" not in path.parts and ".envforge" not in path.parts
    )
    return {
        path: path.read_bytes()
        for path in files
        if path.is_file() and not path.is_symlink() and path.name != "python"
    }


class Days:
    """Each method is one step in one environment. `written` has the marks that the user has written there."""

    def __init__(self, project, seed):
        self.project, self.envforge, self.random = project, project.envforge, random.Random(seed)
        self.written = {name: [] for name in NAMES}
        self.count = 0
        self.release(*WHEELS)
        tool = {f"{SERIES}/site-packages/tool/__init__.py": b"", "etc/tool.conf": b""}
        fake_python.add_to_channel(project.mirror / "conda-forge", [("tool", "1.0", tool)])
        for name in NAMES:
            self.envforge.write(f"{name}/envforge.yaml", f"name: {name}\n{MANIFEST}")
            self.run(name)

    def release(self, *wheels):
        self.count += 1
        for wheel in wheels:
            self.project.publish(
                wheel, f"1.{self.count}", {f"{wheel}/__init__.py": "", f"{wheel}/settings.yaml": ""}
            )

    def command(self, name, *arguments, statuses=(0,)):
        own, self.envforge.folder = self.envforge.folder, self.envforge.folder / name
        done = self.envforge(*arguments, status=None)
        self.envforge.folder = own
        assert done.returncode in statuses, done.said

    def place(self, name):
        """The current generation, or now and then one that a shell or an editor is still in."""
        number = self.random.choice(self.envforge.generations(name))
        older = self.envforge.home / f"generations/{name}/{number}"
        return older if self.random.random() < 0.25 else self.envforge.path(name).resolve()

    def mark(self, name):
        self.count += 1
        self.written[name].append(f"# mark {self.count} of {name}\n")
        return self.written[name][-1]

    def edit(self, name):
        root = self.place(name)
        files = sorted([*root.glob(f"{SERIES}/*-packages/*/[_s]*.*"), root / "etc/tool.conf"])
        self.random.choice([append_in_place, append_by_replacing])(self.random.choice(files), self.mark(name))

    def write(self, name):
        root = self.place(name)
        folders = [root, *(file.parent for file in sorted(root.glob(f"{SERIES}/*-packages/*/__init__.py")))]
        with (self.random.choice(folders) / "saved.txt").open("a") as file:
            file.write(self.mark(name))

    def pip_install(self, name):
        package = f"hand{self.count}"
        self.project.publish(package, "1.0", {f"{package}/__init__.py": ""})
        root = self.place(name)
        assert self.project.pip("install", package, env={"ENVFORGE_PREFIX": str(root)}).returncode == 0
        append_in_place(root / SERIES / f"site-packages/{package}/__init__.py", self.mark(name))

    def add(self, name):
        self.command(name, "add", self.random.choice(WHEELS), "--no-check")

    def drop(self, name):
        self.command(name, "drop", self.random.choice(WHEELS), "--no-check", statuses=(0, 2))

    def update(self, name):
        self.release(self.random.choice(WHEELS))
        self.command(name, "update", "--no-check")

    def rollback(self, name):
        self.command(name, "rollback", name, "--to", self.random.choice(self.envforge.generations(name)))

    def run(self, name):
        self.command(name, "run", "--no-check", "--", "python", "-c", "import tool")

    def repair(self, name):
        self.command(name, "verify", name, "--repair", "--no-check")
        self.command(name, "verify", name)

    def remove(self, name):
        self.command(name, "remove", name)
        self.run(name)

    def gc(self, name):
        self.command(name, "gc", "--keep", self.random.choice("01"))

    def current(self, name):
        return contents_under(self.envforge.path(name).resolve())

    def marks_in(self, name, contents):
        text = b"".join(contents)
        return {mark for mark in self.written[name] if mark.encode() in text}


@pytest.mark.parametrize("seed", SEEDS)
def test_every_byte_is_in_place_or_rescued_and_no_other_environment_changes(project, seed):
    days = Days(project, seed)
    by_hand = [days.edit] * 4 + [days.write] * 2 + [days.pip_install]
    commands = [days.add, days.drop, days.update, days.rollback, days.run, days.repair, days.remove, days.gc]
    history = []
    for _ in range(45):
        step, name = days.random.choice(by_hand + commands), days.random.choice(NAMES)
        history.append(f"{step.__name__} {name}")
        before = {each: days.current(each) for each in NAMES}
        step(name)
        rescued = project.envforge.rescued()
        for each in NAMES:
            assert each == name or days.current(each) == before[each], history
            kept = contents_under(project.envforge.home / "generations" / each).values()
            assert days.marks_in(each, [*kept, *rescued]) == set(days.written[each]), history
        had, has = (days.marks_in(name, files.values()) for files in (before[name], days.current(name)))
        # Only a rollback may leave something behind that is not rescued yet.
        assert step == days.rollback or had <= has | days.marks_in(name, rescued), history
        assert step != days.gc or had == has, history
        assert not days.marks_in(name, contents_under(project.envforge.home / "store/v1").values()), history
