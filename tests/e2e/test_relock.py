"""A lock moves only as far as an edit demands, for the machines that are absent too."""

import re

import fake_python
from daily import MANIFEST, OLD_HOST


def lock_for_lab(project, more=""):
    project.edit(more)
    project("lock")
    project("lock", *OLD_HOST)
    assert project.locked("quill") == ["1.0.0", "2.0.0"]
    project.release_later_framework()
    project.publish("numbers-kit", "1.1")


def without_digests(text):
    return re.sub(r"(manifest|inputs): .*", "", text)


def test_a_note_moves_nothing_and_needs_no_source(project):
    lock_for_lab(project)
    before = project.lock.read_text()
    project.edit("notes: hi\n")
    assert project.json("lock", "--mirror", "none", "--offline")["changes"] == []
    assert without_digests(project.lock.read_text()) == without_digests(before)


def test_a_package_reaches_every_entry_and_a_dry_run_shows_that(project):
    lock_for_lab(project)
    before = project.lock.read_text()
    project.edit("pip: [six]\n")
    # Neither CUDA nor the interpreter has to be looked up again.
    for folder in ("nvidia", "conda-forge"):
        (project.mirror / folder).rename(project.mirror / f"gone-{folder}")
    said = project("lock", "--dry-run").out
    assert "Would write" in said and said.count("+ pip  six  1.0") == 2 and project.lock.read_text() == before
    project("lock")
    assert project.locked("six") == project.locked("numbers-kit") == ["1.0", "1.0"]
    assert project.locked("quill") == ["1.0.0", "2.0.0"]


def test_an_upgrade_raises_every_entry(project):
    lock_for_lab(project)
    project("lock", "--upgrade")
    assert project.locked("quill") == ["1.0.0", "2.1.0"] and project.locked("numbers-kit") == ["1.1", "1.1"]


def test_an_entry_that_two_kinds_of_host_shared_goes_on_serving_both(project):
    project("lock", *OLD_HOST)
    assert not project.json("lock")["changed"]
    assert "--prune" in project("lock", "--upgrade").err
    assert project.locked("quill") == ["1.0.0", "2.0.0"]
    assert "Dropped: Quill 1.0.0" in project("lock", "--prune").out and project.locked("quill") == ["2.0.0"]


def test_an_entry_that_cannot_follow_is_named_kept_and_never_installed(project):
    lock_for_lab(project)
    project.publish("modern", "1.0", requires=["quill>=2"])
    said = project("add", "modern").err
    assert "Quill 1.0.0" in said and "lock --prune" in said
    assert project.locked("modern") == ["1.0"] and "\noutdated:" in project.lock.read_text()
    project("create", "--locked", "--no-check", *OLD_HOST, status=3)
    project("drop", "modern")
    assert project.locked("quill") == ["1.0.0", "2.0.0"] and project.locked("numbers-kit") == ["1.0", "1.0"]
    project("add", "modern")
    project("lock", "--prune")
    assert 'Quill, version: "1.0.0"' not in project.lock.read_text()


def test_a_new_stack_keeps_the_other_packages(project):
    project("add", "six", "--no-check")
    project.publish("six", "1.1")
    project.manifest.write_text(project.manifest.read_text().replace("quill", "quill 1"))
    project("lock")
    assert (project.locked("quill"), project.locked("six")) == (["1.0.0"], ["1.0"])
    project.manifest.write_text(MANIFEST.replace("framework: quill", "cuda: 12.9") + "pip: [six]\n")
    project("lock")
    assert (project.locked("quill"), project.locked("six")) == ([None], ["1.0"])


def test_every_row_of_a_matrix_gets_the_package(project):
    rows = "matrix:\n  - {driver: '>=580', pip: [greeting]}\n  - driver: '<580'\n"
    project.edit(rows)
    project("lock")
    project("lock", *OLD_HOST)
    project("add", "six", "--no-check")
    assert project.locked("six") == ["1.0", "1.0"] and project.locked("greeting") == ["1.0", None]
    project("drop", "six", "--no-check")
    assert project.manifest.read_text() == MANIFEST + rows


def test_conda_packages_keep_their_builds(project):
    channel = project.envforge.folder / "channel"
    fake_python.publish_channel(channel, [("tool", "1.0", []), ("other", "1.0", [])])
    project.edit("channels: [./channel]\nconda: [tool]\n")
    project("create", "--no-check")
    fake_python.publish_channel(channel, [("tool", "1.0", []), ("tool", "2.0", []), ("other", "1.0", [])])
    project("gc")

    def moves(*command):
        return {each["name"]: each["to"] for each in project.json(*command, "--no-check")["differences"]}

    assert moves("add", "--conda", "other") == {"other": "1.0"}
    assert moves("update", "tool") == {"tool": "2.0"}
    assert moves("drop", "tool", "other") == {"tool": None, "other": None}


def test_a_locked_wheel_stays_until_its_package_is_updated(project):
    project("add", "six", "--no-check")
    fake_python.publish_wheel(
        project.mirror, "six", "1.0", {"six.py": ""}, tag="py3-none-manylinux2014_x86_64"
    )
    project("add", "words", "--no-check")
    assert "six-1.0-py3-none-any.whl" in project.lock.read_text()
    project("update", "six", "--no-check")
    assert "six-1.0-py3-none-manylinux2014_x86_64.whl" in project.lock.read_text()


def test_a_dry_run_and_a_mirror_are_named_when_they_are_in_the_way(project, wording):
    wording.check(project("create", "--dry-run", status=2))
    wording.check(project("add", "absent", status=3))
