"""What users change inside an environment stays there, lasts, and is saved before it would be lost."""

import os
import shutil
import subprocess

import pytest

import fake_python
from daily import append_by_replacing, append_in_place

PATCH = "\nversion = 'patched'\n"
SITE = f"lib/python{fake_python.SERIES}/site-packages"
EDITORS = pytest.mark.parametrize("edit", [append_in_place, append_by_replacing])


@pytest.fixture
def project(project):
    files = {
        "kit/__init__.py": "version = '1.0'\n",
        "kit/settings.yaml": "speed: 1\n",
        "kit/api.h": "int f();\n",
        "kit/libkit.so": b"\0compiled",
        "kit-1.0.dist-info/entry_points.txt": "[console_scripts]\nkit = kit:main\n",
    }
    project.publish("kit", "1.0", files)
    project("add", "six", "kit", "--no-check")
    return project


def is_rescued(project, text):
    return any(text.encode() in contents for contents in project.envforge.rescued())


@EDITORS
@pytest.mark.parametrize("file", [f"{SITE}/six.py", f"{SITE}/kit/settings.yaml", "bin/kit", "activate"])
def test_an_edit_stays_in_its_environment_and_lasts(project, edit, file):
    project("create", "--name", "other", "--no-check")
    edit(project.envforge.path() / file, "\n# mine\n")
    project("verify", "other")
    assert "nothing changed" in project("create", "--no-check").out
    assert (
        f"Keeping your edits to {file.removeprefix(SITE + '/')}" in project("add", "words", "--no-check").err
    )
    project.manifest.write_text(project.manifest.read_text() + "env: {SEED: '1'}\n")
    project("run", "--allow-build", "--", "true")
    project("gc", "--keep", "0")
    text = (project.envforge.path() / file).read_text()
    assert text.endswith("# mine\n") and "generations/demo/1" not in text
    assert project.json("info")["edits"] == [file]
    project("remove", "demo")
    assert is_rescued(project, "# mine")


def test_binaries_and_headers_are_shared_and_generations_share_the_rest(project):
    project("create", "--name", "other", "--no-check")
    before = project.site().resolve()
    project("add", "words", "--no-check")
    for file in ("six.py", "kit/settings.yaml", "kit/api.h", "kit/libkit.so"):
        assert (project.site() / file).samefile(before / file)
        assert (project.site() / file).samefile(project.site("other") / file) == file.endswith((".h", ".so"))


def test_over_a_shared_store_a_new_generation_copies_nothing_again(project):
    folder = project.envforge.folder
    project.envforge.env["ENVFORGE_SHARED_STORE"] = str(project.envforge.home)
    project.envforge.home = folder / "student"
    project.envforge.env["ENVFORGE_HOME"] = str(project.envforge.home)
    project("create", "--no-check")
    first = project.envforge.path().resolve()
    assert project.envforge.store() == []
    project("add", "words", "--no-check")
    for file in [*first.glob(f"{SITE}/kit/*"), *first.glob("cuda/include/*"), *first.glob("cuda/lib64/*")]:
        assert file.lstat().st_ino == (project.envforge.path() / file.relative_to(first)).lstat().st_ino, file


@EDITORS
@pytest.mark.parametrize(
    ("command", "reason"),
    [
        (["update", "six"], "six has changed from 1.0 to 1.1"),
        (["drop", "six"], "six is no longer installed"),
        (["verify", "demo", "--repair"], "a repair restores the original"),
        (["create", "--drop-extras"], "--drop-extras was given"),
    ],
)
def test_an_edit_that_is_not_carried_is_rescued_first(project, edit, command, reason):
    edit(project.site() / "six.py", PATCH)
    project.publish("six", "1.1")
    assert reason in project(*command, "--no-check").err
    assert project.installed("six") != "patched" and is_rescued(project, PATCH)
    project("verify", "demo")
    project("rollback", "demo", "--to", "1")
    assert project.installed("six") == "patched"
    project("remove", "demo")
    assert len(project.envforge.rescued()) == 1


def test_the_edits_print_as_a_patch_that_applies_to_a_fresh_environment(project):
    project("create", "--name", "fresh", "--no-check")
    for file in (f"{SITE}/six.py", f"{SITE}/kit/api.h", "pip.conf"):
        append_by_replacing(project.envforge.path() / file, "\n# caf\u00e9\r\n")
    patch = project.envforge.folder / "edits.patch"
    with patch.open("wb") as stream:
        project.envforge.start("info", "--patch", stdout=stream).communicate()
    assert patch.read_bytes().count(b"\n+# caf\xc3\xa9\r\n") == 3
    command = ["patch", "-p1", "--binary", "--fuzz=2", "-i", patch]
    subprocess.run(command, cwd=project.envforge.path("fresh"), check=True)
    assert (project.site("fresh") / "six.py").read_bytes() == (project.site() / "six.py").read_bytes()
    assert len(project.json("verify", "demo", status=4)["edited"]) == 3


def test_added_files_go_along_while_their_package_stays_and_stay_private(project):
    weights, data = project.site() / "kit/weights.pt", project.envforge.path() / "private/token"
    data.parent.mkdir(mode=0o700)
    weights.write_text("trained")
    data.write_text("secret")
    project("add", "words", "--no-check")
    assert weights.read_text() == "trained" and data.parent.stat().st_mode & 0o77 == 0
    project.publish("kit", "2.0", {"kit/__init__.py": ""})
    assert "kit/weights.pt, because kit has changed" in project("update", "kit", "--no-check").err
    assert not weights.exists() and data.exists() and project.envforge.rescued() == [b"trained"]
    project("remove", "demo")
    (saved,) = project.envforge.home.glob("rescued/*/private")
    assert saved.stat().st_mode & 0o77 == 0


def test_a_change_that_keeps_size_and_time_is_rescued_all_the_same(project):
    file = project.site() / "six.py"
    before = file.stat()
    file.write_text("version = '6.6'")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    project("remove", "demo")
    assert is_rescued(project, "6.6")


def test_a_replaced_binary_is_restored_and_rescued(project):
    (project.site() / "kit/libkit.so").unlink()
    (project.site() / "kit/libkit.so").write_bytes(b"\0my own build")
    assert "kit/libkit.so, because it is a binary file" in project("create", "--no-check").err
    assert is_rescued(project, "my own build")
    project("verify", "demo")


def test_an_edit_to_a_package_installed_by_hand_is_kept_too(project):
    project.pip("install", "words")
    append_in_place(project.site() / "words.py", PATCH)
    assert "Keeping your edits to words.py" in project("drop", "six", "--no-check").err
    assert project.installed("words") == "patched"
    project("drop", "words", "--no-check")
    assert is_rescued(project, PATCH)


def test_what_is_done_in_a_replaced_generation_reaches_the_next(project):
    shell = {"ENVFORGE_PREFIX": str(project.envforge.path().resolve())}
    old_site = project.site().resolve()
    assert "activate again with `source " in project("drop", "kit", "--no-check", env=shell).err
    assert project.pip("install", "words", env=shell).returncode == 0
    append_by_replacing(old_site / "six.py", PATCH)
    ran = project("run", "--", "python", "-c", "import six, words; print(six.version)")
    assert ran.out == "patched\n" and "words 1.0 was installed by hand into generation 1" in ran.err
    project("drop", "words", "--no-check")
    assert "nothing changed" in project("create", "--no-check").out


def test_gc_rescues_a_package_that_only_a_replaced_generation_has(project):
    shell = {"ENVFORGE_PREFIX": str(project.envforge.path().resolve())}
    project("drop", "kit", "--no-check")
    project.pip("install", "words", env=shell)
    assert "words==1.0" in project("gc", "--keep", "0").err
    assert is_rescued(project, "text = 'hello'")


def test_a_package_that_writes_over_a_locked_one_is_named_and_a_repair_ends_it(project):
    project.publish("kit-headless", "1.0", {"kit/__init__.py": "version = 'headless'\n"})
    project.pip("install", "kit-headless")
    assert "`envforge drop kit-headless`" in project("verify", "demo", status=4).out
    assert "nothing changed" in project("create", "--no-check").out
    assert "dropping kit-headless" in project("verify", "demo", "--repair").err
    project("verify", "demo")
    assert project.installed("kit") == "1.0"


def test_chmod_damages_nothing(project):
    project("create", "--name", "other", "--no-check")
    subprocess.run(["chmod", "-R", "775", f"{project.envforge.path()}/"], check=True)
    for name in ("demo", "other"):
        assert not project.json("verify", name, "--repair")["repaired"]


def test_files_that_uv_installs_by_hand_are_not_those_of_its_cache(project):
    links = ["--no-index", "--find-links", project.mirror / "pypi"]
    project(
        "run",
        "demo",
        "--",
        shutil.which("uv", path=project.envforge.env["PATH"]),
        "pip",
        "install",
        *links,
        "words",
    )
    assert (project.site() / "words.py").stat().st_nlink == 1


def test_adopting_a_package_that_was_installed_by_hand_keeps_its_edit(project):
    project.pip("install", "words")
    append_by_replacing(project.site() / "words.py", PATCH)
    project("add", "words", "--no-check")
    assert project.installed("words") == "patched"


def test_a_package_folder_that_is_a_link_to_a_clone_stays_one(project):
    clone = shutil.move(project.site() / "kit", project.envforge.folder / "clone")
    (project.site() / "kit").symlink_to(clone)
    before = sorted(path.name for path in clone.iterdir())
    project("add", "words", "--no-check")
    project("gc", "--keep", "0")
    assert (project.site() / "kit").readlink() == clone
    assert sorted(path.name for path in clone.iterdir()) == before


def test_of_two_edits_to_one_file_in_two_generations_neither_is_lost(project):
    old = project.site().resolve()
    project("add", "words", "--no-check")
    append_by_replacing(project.site() / "six.py", "\n# in the new one\n")
    append_by_replacing(old / "six.py", "\n# in the old one\n")
    assert "six.py" in project("drop", "words", "--no-check").err
    assert "in the new one" in (project.site() / "six.py").read_text()
    assert is_rescued(project, "in the old one")


def test_verify_and_rollback_take_the_nearest_project(project):
    project("add", "words", "--no-check")
    assert project.json("verify")["name"] == "demo"
    project("rollback")
    assert project.installed("six") and not (project.site() / "words.py").exists()


def test_a_shared_patch_can_be_written_again_and_holds_new_files(project):
    def write_patch():
        said = project("info", "--patch")
        project.envforge.write("fix.patch", said.out)
        project("create", "--no-check", "--allow-build")
        return said.err

    append_by_replacing(project.site() / "kit/__init__.py", "first = 1\n")
    (project.site() / "kit/extra").mkdir()
    for name, text in (("__init__.py", ""), ("empty.py", ""), ("more.py", "more = 3\n"), ("weights", "\0")):
        (project.site() / "kit/extra" / name).write_text(text)
    (project.site() / "helper.py").write_text("helper = 1\n")
    script = 'patch -p4 -i "$PWD/fix.patch" -d "$ENVFORGE_PREFIX"/lib/python3*/site-packages'
    with project.manifest.open("a") as manifest:
        manifest.write(f"build: [{{name: fix, inputs: [fix.patch], run: '{script}'}}]\n")
    assert "weights is left out" in write_patch()
    append_by_replacing(project.site() / "kit/__init__.py", "second = 2\n")
    write_patch()
    append_by_replacing(project.site() / "helper.py", "helper = 2\n")
    write_patch()
    project("create", "--name", "colleague", "--no-check")
    assert (project.site("colleague") / "kit/__init__.py").read_text().endswith("first = 1\nsecond = 2\n")
    assert (project.site("colleague") / "helper.py").read_text() == "helper = 1\nhelper = 2\n"
    assert {"__init__.py", "empty.py", "more.py"} == set(os.listdir(project.site("colleague") / "kit/extra"))
    assert project("info", "colleague", "--patch").out == (project.envforge.folder / "fix.patch").read_text()
    assert "the build steps" in project("export", "demo").err
