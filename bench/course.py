"""What a course or a cluster does with a PyTorch environment: a layer on it, a bundle of it, and an image."""

import shutil
from pathlib import Path

from packages import MANIFESTS
from timing import Command, Contender, race, wiping


def time_course(program: Path, work: Path, url: str, env: dict[str, str], runs: int) -> None:
    wiping(work)()
    base, layer, bundle = work / "base/envforge.yaml", work / "layer/envforge.yaml", work / "base.tar"
    for folder in (base.parent, layer.parent, work / "node"):
        folder.mkdir(parents=True)
    shutil.copy(MANIFESTS / "pytorch.yaml", base)
    shutil.copy(MANIFESTS / "pytorch.lock", base.with_suffix(".lock"))
    layer.write_text("name: layer\nbase: ../base/envforge.yaml\npip: [six, toolz]\n")
    teacher = {**env, "ENVFORGE_HOME": str(work / "shared"), "ENVFORGE_SHARED_STORE": str(work / "shared")}
    student = {**teacher, "ENVFORGE_HOME": str(work / "student"), "TMPDIR": str(work / "node")}
    setup: list[Command] = [
        [program, "create", base, "--mirror", url],
        [program, "bundle", base, bundle, "--mirror", url],
        [program, "lock", layer],
    ]
    Contender("setup", setup, teacher).run()

    create = Contender("envforge", [[program, "create", layer]], student, wiping(work / "student"))
    race("A layer of two small packages, with its check", runs, create)
    start: Command = [program, "run", "--bundle", bundle, "--", "true"]

    def empty_node() -> None:
        wiping(*(work / "node").iterdir())()

    race("run --bundle -- true, cold", runs, Contender("envforge", [start], student, empty_node))
    race("The same, warm", runs * 10, Contender("envforge", [start], student))
    export: Command = [program, "export", "pytorch", "--format", "oci", "-o", work / "image.tar"]
    race("An image", 1, Contender("envforge", [[*export, "--mirror", "none"]], teacher))
    print(f"  size: {(work / 'image.tar').stat().st_size / 1e9:.1f} GB")
    wiping(work)()
