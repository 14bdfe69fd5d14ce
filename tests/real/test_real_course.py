"""A teacher and a student as two ordinary users, and the student's environment as an image."""

import os
import shutil
import tarfile

from harness import BINARY, CLIENTS
from lab_site import needs_root, new_user, public_folder, sh
from real import micromamba, slow

pytestmark = [slow, needs_root]
TRAIN = """import six, termcolor, torch
weight = torch.ones(1, requires_grad=True)
for _ in range(20):
    (weight**2).sum().backward()
    weight.data -= 0.2 * weight.grad
    weight.grad = None
print("trained" if abs(weight.item()) < 0.01 else "failed")
"""
NOTEBOOK = """import nbclient, nbformat
book = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(open("train.py").read())])
print(nbclient.execute(book, kernel_name="python3").cells[0].outputs[-1].text, end="")
"""


def as_user(folder, uid):
    """The user's home, and a function that runs envforge there with the site's settings for its clients."""
    home, start = new_user(folder, uid)
    for setting in (".condarc", ".mambarc", ".config/uv", ".config/pip"):
        if os.path.exists(original := os.path.expanduser(f"~/{setting}")):
            (home / setting).parent.mkdir(exist_ok=True)
            sh("cp", "-rL", original, home / setting)
    (home / "project").mkdir()
    sh("chown", "-R", f"{uid}:{uid}", home)
    of_site = [f"{name}={value}" for name, value in os.environ.items() if "CERT" in name or "UV_" in name]
    shared = f"ENVFORGE_SHARED_STORE={folder}/user2001/.local/share/envforge"
    start += [*of_site, shared, f"PATH={folder}/bin:/usr/bin:/bin", "env", f"--chdir={home}/project"]
    return home, lambda *arguments: sh(*start, "envforge", *arguments)


def test_a_students_layer_is_small_and_trains_in_a_notebook_and_in_an_image():
    with public_folder() as folder:
        shutil.copytree(CLIENTS, folder / "bin")
        shutil.copy(BINARY, folder / "bin")
        teachers_home, teacher = as_user(folder, 2001)
        home, student = as_user(folder, 2002)
        base = teachers_home / "project/envforge.yaml"
        base.write_text("name: course\nframework: pytorch\npip: [jupyterlab]\n")
        teacher("create")

        (home / "project/envforge.yaml").write_text(f"name: mine\nbase: {base}\n")
        (home / "project/train.py").write_text(TRAIN)
        sh("chown", "-R", "2002:2002", home)
        assert "checked in the base" in student("create")
        student("add", "termcolor")
        student("add", "iniconfig")
        assert len(list(home.rglob("*"))) < 1500
        assert student("run", "--", "python", "-c", NOTEBOOK) == "trained\n"
        assert "jupyterlab" in student("run", "--", "jupyter", "--version")

        student("export", "--format", "oci", "-o", home / "mine.tar")
        with tarfile.open(home / "mine.tar") as image:
            image.extractall(folder / "layout")
        (home / "mine.tar").unlink()
        sh("oci-image-tool", "validate", "--type", "image", "--ref", "name=latest", folder / "layout")
        tools = micromamba(folder / "apptainer", "apptainer") / "bin"
        env = {"PATH": f"{tools}:/usr/bin:/bin", "HOME": str(folder), "APPTAINER_TMPDIR": str(folder)}
        sh(
            "apptainer",
            "build",
            "--disable-cache",
            "--sandbox",
            folder / "box",
            f"oci:{folder}/layout",
            env=env,
        )
        shutil.rmtree(teachers_home)
        script = "/opt/envforge/project/train.py"
        assert sh("apptainer", "exec", "--userns", folder / "box", "python", script, env=env) == "trained\n"
