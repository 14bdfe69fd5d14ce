"""Planning for old projects, and --relax as far as the tables decide it."""

import pytest

RTX_4090 = ("--driver", "580", "--gpu", "RTX 4090")
V100 = ("--driver", "535", "--gpu", "V100")


def stack(envforge, body, host=V100):
    return envforge.json("plan", envforge.manifest(body), *host)["hosts"][0]["stack"]


@pytest.mark.parametrize(
    ("body", "host", "wanted"),
    [
        ("pip: [torch==1.13.1]\n", RTX_4090, {"framework_version": "1.13.1", "cuda": "11.7"}),
        ("framework: pytorch 1.0\n", V100, {"framework_version": "1.0.1", "python": "3.7"}),
        ("pip: [pytorch, torchvision==0.8.2]\n", V100, {"framework_version": "1.7.1", "cuda": "10.2"}),
        ("pip: [flax]\n", V100, {"framework": "jax"}),
        ("framework: none\npip: [timm]\n", V100, {"framework": None}),
        ("framework: pytorch\nas_of: 2020-08-01\n", V100, {"framework_version": "1.6.0", "python": "3.7"}),
        ("framework: pytorch\nas_of: 2020-08-01\n", RTX_4090, {"framework_version": "1.13.1"}),
        ("pip: [torch==1.4.0]\noverrides: [torch==2.2.2]\n", V100, {"framework_version": "2.2.2"}),
        ("cuda: 10.1\n", V100, {"cudnn": "7.6.5"}),
    ],
)
def test_the_stack_follows_the_packages_and_the_date(envforge, body, host, wanted):
    planned = stack(envforge, body, host)
    assert {key: planned[key] for key in wanted} == wanted


@pytest.mark.parametrize(
    ("framework", "reason"),
    [
        ("tensorflow 1.12.0", "no source has CUDA 9.0"),
        ("jax 0.4.23", "only on Google's own index"),
        ("pytorch 1.7.1", "RTX 4090"),
    ],
)
def test_a_refusal_gives_the_reason_and_offers_to_relax(envforge, framework, reason):
    said = envforge("create", envforge.manifest(f"framework: {framework}\n"), *RTX_4090, status=3).err
    assert reason in said and "--relax" in said
    assert envforge.store() == []


def test_plan_shows_each_change_and_writes_none(envforge):
    manifest = envforge.manifest(
        "framework: pytorch 1.7.1\npython: 3.6\npip: [torchvision==0.8.2, rich==9.0.0]\n"
    )
    before = manifest.read_text()
    result = envforge.json("plan", manifest, "--relax", *RTX_4090)
    assert [(each["name"], each["from"], each["to"]) for each in result["relaxed"]] == [
        ("framework", "pytorch 1.7.1", "pytorch 1.13.1"),
        ("python", "3.6", "3.7"),
        ("torchvision", "==0.8.2", "==0.14.1"),
    ]
    assert "RTX 4090" in result["relaxed"][0]["reason"]
    assert manifest.read_text() == before
    assert envforge.json("plan", manifest, "--relax", *V100)["relaxed"] == []


def test_a_manifest_follows_its_requirements_files_and_its_own_keys_win(envforge, wording):
    envforge.write("requirements.txt", "torch==2.2.2\n")
    assert stack(envforge, "requirements: [requirements.txt]\n")["framework_version"] == "2.2.2"
    rows = "requirements: requirements.txt\nmatrix:\n  - {framework: pytorch 2.3.1}\n"
    assert stack(envforge, rows)["framework_version"] == "2.3.1"
    assert "the manifest has `pytorch 2.3.1` instead" in envforge("plan", "demo.yaml").err
    wording.check(envforge("plan", envforge.manifest("requirements: [a.txt]\n"), status=2))


def test_a_relaxed_version_is_not_blamed_on_the_user(envforge):
    envforge.write("paper/requirements.txt", "tensorflow==2.2.0\n")
    said = envforge("plan", "paper", "--relax", "--gpu", "RTX 3090", "--driver", "580")
    assert "is too old for GeForce RTX 3090" in said.err
    assert "manifest" not in said.err
    framework = said.out.splitlines()[1]
    assert said.out.startswith("the described machine: ")
    assert "--relax chose it in place of tensorflow 2.2.0" in framework
