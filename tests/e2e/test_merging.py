"""Manifests and locks as version control and editors leave them."""

import resource
import subprocess

import pytest

from daily import MANIFEST


def git(project, *arguments, check=True):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run(
        ["git", *identity, *arguments], cwd=project.envforge.folder, check=check, capture_output=True
    )


@pytest.mark.parametrize("style", ["merge", "diff3"])
@pytest.mark.parametrize("command", [["lock"], ["run", "--", "true"], ["add", "six"]])
def test_a_merge_conflict_in_the_lock_keeps_the_versions_of_both_sides(project, style, command, wording):
    for name in ("left", "lend", "zeal"):
        project.publish(name, "1.0")
    body = "pip:\n{}  - six\n  - words\n{}"
    git(project, "init", "-b", "main")
    for branch, first, last in (
        ("base", "", ""),
        ("ours", "  - left\n", ""),
        ("theirs", "", "  - lend\n  - zeal\n"),
    ):
        git(project, "checkout", "-b", branch, *([] if branch == "base" else ["base"]))
        project.edit(body.format(first, last))
        project("lock")
        git(project, "add", "envforge.yaml", "envforge.lock")
        git(project, "commit", "-m", branch)
    git(project, "-c", f"merge.conflictStyle={style}", "merge", "ours", check=False)
    assert "<<<<<<<" in project.lock.read_text() and "<<<<<<<" not in project.manifest.read_text()
    names = ("left", "lend", "zeal", "six", "words")
    for name in names:
        project.publish(name, "2.0")
    wording.check(project("create", "--locked", status=2))
    assert "versions of both sides" in project(*command).err
    assert [project.locked(name) for name in names] == [["1.0"]] * 5
    project("create", "--locked", "--no-check")


def test_a_conflict_that_cannot_be_resolved_is_called_that(project, wording):
    conflict = "<<<<<<< HEAD\npip: [six]\n=======\npip: [words]\n>>>>>>> other\n"
    project.lock.write_text(conflict)
    wording.check(project("lock", status=2))
    project.edit(conflict)
    wording.check(project("lock", status=2))


@pytest.mark.parametrize(
    "layout",
    [
        "pip: &p\n  - six\n  - words\nconstraints: *p\n",
        "constraints: &p [six, words]\npip: *p\n",
        "pip: !!seq [six, words]\n",
        "pip:\n  - six\n  - >-\n    words\n",
    ],
)
def test_a_layout_that_cannot_be_edited_is_called_that(project, layout, wording):
    project.edit(layout)
    for command in (["drop", "words"], ["add", "greeting"]):
        wording.check(project(*command, status=2))
    assert project.manifest.read_text() == MANIFEST + layout


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_add_fills_an_empty_list_and_keeps_the_encoding(project, encoding):
    project.manifest.write_text(MANIFEST + "pip: ~\n", encoding)
    project("add", "six", "--no-check")
    assert project.manifest.read_bytes() == (MANIFEST + "pip:\n  - six\n").encode(encoding)


def test_a_read_only_manifest_is_not_rewritten(project):
    project.manifest.chmod(0o444)
    assert "chmod u+w" in project("add", "six", status=2).err and project.manifest.read_text() == MANIFEST


@pytest.mark.parametrize(
    ("line", "cause"), [("```toml", "code fence"), ("name\u00a0= 'a'", "no-break space")]
)
def test_pasted_toml_gets_its_cause(project, line, cause):
    assert cause in project("import", project.envforge.write("a/pyproject.toml", line + "\n"), status=2).err


def test_a_pin_under_overrides_is_not_left_to_relax(project):
    project.edit("pip: [six==7]\noverrides: [six==7]\n")
    said = project("lock", "--relax", status=3).err
    assert "under `overrides`" in said and "add --relax" not in said


def test_there_may_be_more_packages_than_open_files(project):
    names = [f"part{number}" for number in range(150)]
    for name in names:
        project.publish(name, "1.0")
    project(
        "add", *names, "--no-check", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128))
    )
    assert project.installed("part149") == "1.0"
