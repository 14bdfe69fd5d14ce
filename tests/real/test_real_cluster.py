"""Real PyTorch for an old and a new GPU, under one name. The nodes' drivers are doubles."""

import fakes
from cluster import bash, node, ways_to_start, write_host
from real import served, slow

pytestmark = slow
NODES = {
    "pascal": ("NVIDIA GeForce GTX 1080 Ti", 61, "535.183.01"),
    "blackwell": ("NVIDIA GeForce RTX 5090", 120, "580.95.05"),
}


def test_each_node_gets_a_build_that_has_its_code(new_home, tmp_path):
    envforge = new_home()
    envforge.driver = fakes.install_driver(tmp_path / "driver")
    for name, (model, _, driver) in NODES.items():
        write_host(envforge, name, model, driver)
    result = envforge.json("create", envforge.manifest("framework: pytorch\n"), "--host", "hosts")
    assert [each["check"]["ok"] for each in result["stacks"]] == [True, True]
    ways = ways_to_start(envforge, "demo", "-c 'import torch; print(torch._C._cuda_getArchFlags())'")
    assert len(ways) == 5
    for model, capability, driver in NODES.values():
        for way, script in ways.items():
            done = bash(envforge, script, node(envforge, model, capability, driver))
            archs = [arch for arch in done.stdout.split() if arch.startswith("sm_")]
            assert capability in served(archs) and "envforge" not in done.stderr, way
        assert envforge.json("audit", "demo", "--gpu", model, "--driver", driver)["ok"]
