"""Bundles with no network, and a store that two users share."""

import json
import shutil

import pytest

from harness import BINARY
from lab_site import needs_root, new_user, public_folder, sh
from real import MANIFESTS, slow

pytestmark = [slow, needs_root]


@pytest.mark.parametrize("name", ["tensorflow-2.12", "pytorch", "tensorflow-2.5"])
def test_a_runbook_installs_from_a_bundle_with_no_network(new_home, name):
    envforge = new_home()
    with public_folder() as folder:
        envforge("bundle", MANIFESTS / f"{name}.yaml", folder / "all.tar", "--locked")
        shutil.rmtree(envforge.folder)
        _, user = new_user(folder, 4001)
        create = [shutil.copy(BINARY, folder), "create", "--bundle", folder / "all.tar", "--json"]
        (framework,) = json.loads(sh("unshare", "--net", *user, *create))["check"]["frameworks"]
    assert [model["ok"] for model in framework["models"]] == [True] * 3


@pytest.mark.parametrize("name", ["cuda-12.9", "tensorflow-2.16"])
def test_two_users_share_a_store(new_home, name):
    envforge = new_home()
    with public_folder() as folder:
        program = shutil.copy(BINARY, folder)
        manifest = shutil.copy(MANIFESTS / f"{name}.yaml", folder)
        shutil.copy(MANIFESTS / f"{name}.lock", folder)
        envforge.env["ENVFORGE_HOME"] = str(folder / "shared")
        envforge("mirror", manifest, folder / "mirror")
        envforge("create", manifest, "--no-check", "--mirror", folder / "mirror")
        store = int(sh("du", "-sk", folder / "shared/store").split()[0])
        for uid in (4001, 4002):
            home, user = new_user(folder, uid)
            sh(
                *user,
                f"ENVFORGE_SHARED_STORE={folder}/shared",
                program,
                "create",
                manifest,
                "--mirror",
                folder / "mirror",
            )
            own = int(sh("du", "-sk", "--exclude=site-packages", "--exclude=tools", home).split()[0])
            own += int(
                sh(
                    "du",
                    "-skc",
                    *home.glob(".local/share/envforge/envs/*/lib/*/site-packages/nvidia"),
                    "/dev/null",
                ).split()[-2]
            )
            print(f"{name}: {own} KiB beside a store of {store} KiB")
            assert own < store * 0.05
            assert sh(*user, "find", folder / "shared/store", "-writable", "!", "-type", "l") == ""
