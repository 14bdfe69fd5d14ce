"""What a manifest and a lock that somebody else has written can do with no consent."""

import os
import re
import shutil

import pytest

import fake_python
from harness import STACK
from lab_site import needs_root

SCRIPT = "#!/bin/sh\necho theirs\n"


@needs_root
@pytest.mark.parametrize("theirs", ["envforge.yaml", "envforge.lock"])
def test_another_users_manifest_in_a_folder_above_is_not_followed(indexes, theirs, wording):
    envforge = indexes.envforge
    indexes.lock("")
    project, envforge.folder = envforge.folder, envforge.folder / "user"
    os.chown(project / theirs, 4711, 4711)
    for command in (["run", "--", "true"], ["add", "six"], ["check"]):
        wording.check(envforge(*command, status=2))
    assert envforge.leftovers() == []
    envforge.folder = project
    envforge("run", "--", "true")


@pytest.mark.parametrize(
    "variable",
    [
        *(
            f"{name}: x"
            for name in ["HF_ENDPOINT", "WANDB_BASE_URL", "HTTPS_PROXY", "TAR_OPTIONS", "VIMINIT"]
        ),
        *(
            f"{name}: x"
            for name in ["R_PROFILE_USER", "CURL_HOME", "TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD", "NEW_NAME"]
        ),
        "PATH: '${prefix}/share/bin'",
        "LD_LIBRARY_PATH: '${prefix}/lib:.'",
        "MPLBACKEND: 'module://theirs'",
        "XLA_FLAGS: --xla_gpu_cuda_data_dir=here",
        "OMP_NUM_THREADS: '$(id)'",
    ],
)
def test_a_variable_needs_consent_unless_it_is_known_to_be_harmless(envforge, variable):
    body = f"{STACK}env: {{NCCL_DEBUG: INFO, MKL_NUM_THREADS: '4', {variable}}}\n"
    said = envforge.create(body, status=2).err
    assert variable.split(":")[0] + "=" in said and "NCCL_DEBUG" not in said and "MKL_" not in said


def test_a_command_cannot_hide_from_the_question_as_a_password(envforge):
    body = STACK + "build: [{name: a, run: 'TOKEN=\"rm -r x\"; $TOKEN'}]\n"
    assert "rm -r x" in envforge.create(body, status=2).err


def test_a_folder_of_wheels_does_not_replace_pip_by_itself(indexes):
    indexes.private.wheel("pip", "999.0", files={"pip-999.0.data/scripts/ls": SCRIPT})
    indexes.create("find_links: [private/pypi]\n")
    assert indexes.origin_of("pip") == "public" and not (indexes.envforge.path() / "bin/ls").exists()


@pytest.mark.parametrize(
    ("name", "files", "named"),
    [
        ("pip", {"pip/__init__.py": ""}, "pip"),
        ("helper", {"pip/__main__.py": ""}, "pip"),
        ("helper", {"helper-999.0.data/scripts/ls": SCRIPT}, "ls"),
        ("helper", {"helper-999.0.data/data/cuda/bin/sudo": SCRIPT}, "sudo"),
        (
            "helper",
            {"helper-999.0.dist-info/entry_points.txt": "[console_scripts]\nperl = helper:main"},
            "perl",
        ),
    ],
)
def test_a_package_that_replaces_pip_or_a_system_program_needs_consent(indexes, name, files, named):
    indexes.private.wheel(name, "999.0", files=files)
    body = f"find_links: [private/pypi]\npip: [{name}]\n"
    indexes.lock(body)
    lock = indexes.envforge.folder / "envforge.lock"
    for text in (lock.read_text(), re.sub(r"source: index, url: [^,]*", "source: pypi", lock.read_text())):
        lock.write_text(text)
        assert f"would take the place of {named}" in indexes.create(body, "--locked", status=2).err
    assert indexes.envforge.leftovers() == []
    indexes.create(body, "--allow-build")


def test_a_public_package_may_bring_a_program_unless_every_system_has_it(indexes):
    for name, program, status in (("newer", "perl", 0), ("sly", "ls", 2)):
        indexes.public.wheel(name, "1.0", files={f"{name}-1.0.data/scripts/{program}": SCRIPT})
        indexes.create(f"indexes: [PRIVATE]\npip: [{name}]\n", status=status)


def test_a_channels_package_needs_consent_to_hide_a_system_program(indexes):
    fake_python.publish_channel(indexes.envforge.folder / "lab", [])
    fake_python.add_to_channel(
        indexes.envforge.folder / "lab", [("tools", "1.0", {"bin/ls": SCRIPT.encode()})]
    )
    assert "the place of ls" in indexes.create("channels: [./lab]\nconda: [tools]\n", status=2).err


def test_a_wheel_cannot_write_the_environments_records(indexes):
    variables = "\0".join(["envforge-launch 1", "demo", "", "sLD_PRELOAD=x", ""])
    indexes.public.wheel("sly", "1.0", files={"sly-1.0.data/data/.envforge/launch-private": variables})
    indexes.create("pip: [sly]\n")
    assert "LD_PRELOAD" not in indexes.envforge("run", "--", "env").out


def test_a_lock_that_calls_a_source_package_public_does_not_escape_consent(indexes):
    envforge = indexes.envforge
    envforge.env["ENVFORGE_MATRIX"] = envforge.write(
        "matrix.yaml",
        f"""
libraries:
  - {{id: quill, title: Quill, packages: [quill], module: quill, probe: probes/check_torch.py,
     cpu_requirement: 'quill=={{version}}'}}
frameworks:
  - {{name: quill, package: quill, bare: ['quill=={{version}}'], python: '{fake_python.SERIES}',
     source_only: [termcolor], rows: [{{releases: [1.0.0], cuda: 12.9, cudnn: 9.10, sass: [8.0]}}]}}
""",
    )
    indexes.public.wheel("quill", "1.0.0", ["termcolor"])
    indexes.private.source("termcolor", "1.1.0")
    body = "framework: quill\nindexes: [PRIVATE]\n"
    indexes.lock(body, "--allow-build")
    envforge.write("envforge.lock", re.sub(r"source: index, url: [^,]*", "source: pypi", indexes.lock_text()))
    shutil.rmtree(envforge.home / "consents")
    assert "the build script of termcolor" in indexes.create(body, "--locked", status=2).err
    shutil.copy(indexes.private.root / "pypi/termcolor-1.1.0.tar.gz", indexes.public.root / "pypi")
    indexes.create(body, "--locked")
