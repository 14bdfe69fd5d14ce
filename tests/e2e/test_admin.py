"""The administrator's view: choosing hosts, forecasts, the inventory, retirement and the report."""

import json
import shutil
import tarfile

import pytest

import fake_python
from cluster import write_host
from harness import OPEN_STACK, STACK, Envforge

ROWS = "matrix: [{cuda: 13.0}, {cuda: 12.9, cudnn: 9.10}]\n"


@pytest.fixture
def lab(envforge):
    for name, model, driver in (
        ("new", "A100", "580"),
        ("old", "GTX 1080 Ti", "550"),
        ("twin", "A100", "580"),
    ):
        write_host(envforge, name, model, driver)
    envforge.manifest(OPEN_STACK + ROWS)
    envforge.env["ENVFORGE_NVIDIA_URL"] = str(envforge.mirror / "nvidia")
    return envforge


def planned(envforge, *arguments, **options):
    hosts = envforge.json("plan", *arguments, **options)["hosts"]
    return {each["name"]: each["stack"] and each["stack"]["cuda"] for each in hosts}


def test_hosts_come_from_a_folder_or_from_several_files(lab, wording):
    wanted = {"new": "13.0", "old": "12.9", "twin": "13.0"}
    files = sorted(lab.folder.glob("hosts/*"))
    lab.write("hosts/new.log", "srun: job 1 queued")
    lab.write("hosts/._old.yaml", "\0")
    for arguments in (
        ["demo.yaml", "--host", "hosts/"],
        ["--host", *files, "demo.yaml"],
        ["demo.yaml", "--host", *files],
    ):
        assert planned(lab, *arguments) == wanted
    assert planned(lab, "--host", files[1], "demo.yaml") == {"old": "12.9"}
    wording.check(lab("plan", "demo.yaml", "--host", "user", status=2))
    write_host(lab, "kepler", "K80", "470")
    assert (
        "2 stacks for 3 hosts; nothing fits 1 host: kepler"
        in lab("plan", "demo.yaml", "--host", "hosts", status=3).out
    )


@pytest.mark.parametrize(
    ("gpu", "selected"),
    [
        ("A100", {"a100", "bare"}),
        ("nvidia a100-sxm4-80gb", {"a100", "bare"}),
        ("8.0", {"a100", "a30", "bare"}),
        ("sm_86", {"3090"}),
        ("3090", {"3090"}),
        ("Ampere", {"a100", "a30", "3090", "bare"}),
        ("'>=8.6'", {"3090", "h100"}),
        ("'>8.0, <9'", {"3090"}),
        ("[A30, 9.x]", {"a30", "h100", "bare"}),
    ],
)
def test_a_row_selects_by_gpu(envforge, gpu, selected):
    for name, model in {
        "a100": "A100 PCIe",
        "a30": "A30",
        "3090": "RTX 3090",
        "h100": "H100",
        "bare": "8.0",
    }.items():
        write_host(envforge, name, model, "580")
    manifest = envforge.manifest(f"{OPEN_STACK}matrix:\n  - gpu: {gpu}\n    cuda: 12.9\n  - cuda: 13.0\n")
    assert {
        name for name, cuda in planned(envforge, manifest, "--host", "hosts").items() if cuda == "12.9"
    } == selected


def test_a_gpu_that_no_row_selects_or_that_does_not_exist_is_named(envforge):
    said = envforge(
        "plan", envforge.manifest(STACK + "gpu: A100\n"), "--gpu", "A30", "--driver", "580", status=3
    ).out
    assert "asks for GPU a100, and this host has A30" in said and '`gpu: [a100, "8.0"]`' in said
    for gpu, hint in (("RTX 3900", "RTX 3090"), ("A100, H100", "as a list"), ("'>=80'", ">=8.0")):
        assert hint in envforge("plan", envforge.manifest(f"{STACK}gpu: {gpu}\n"), status=2).err


def test_the_runbook_has_the_labs_machines(lab):
    lab("create", "demo.yaml", "--host", "hosts", "--no-check")
    write_host(lab, "k|80", "K80", "470", "more")
    for subject in (["demo"], ["demo.yaml", "--host", "hosts", "more"]):
        page = lab("runbook", *subject).out
        assert "| new, twin | driver 580, A100 | CUDA 13.0" in page and "| old | driver 550," in page
    assert "| k\\|80 | driver 470, Tesla K80 | None of these fits" in page


def test_a_forecast_is_what_regenerate_then_does(lab):
    lab("create", "demo.yaml", "--host", "hosts", "--no-check")
    lab("create", lab.manifest(OPEN_STACK, "solo"), "--host", "hosts/new.yaml", "--no-check")
    lab("create", lab.manifest("source: nvidia\ncuda: 13.0\ncudnn: 9.14\n", "strict"), "--no-check")
    before = {path: path.lstat().st_mtime_ns for path in lab.home.rglob("*")}

    def outcomes(driver, *subjects):
        result = lab.json(
            "forecast",
            *subjects,
            "--host",
            "hosts",
            "--driver",
            driver,
            status=None,
            env={"ENVFORGE_NVIDIA_URL": "/none"},
        )
        assert result["ok"] == all(row["stack"] for row in result["rows"])
        return {
            (row["host"], row["environment"]): (row["outcome"], row["stack"] and row["stack"]["cuda"])
            for row in result["rows"]
        }

    later, earlier = outcomes("590"), outcomes("550")
    assert [later[host, "demo"] for host in ("new", "old")] == [("kept", "13.0"), ("broken", None)]
    assert [earlier["new", name] for name in ("demo", "solo", "strict")] == [("rebuilt", "12.9")] * 2 + [
        ("broken", None)
    ]
    assert outcomes("550", "demo.yaml") == {key: value for key, value in earlier.items() if key[1] == "demo"}
    said = lab("forecast", "demo", "--driver", "590", status=3).out
    assert (
        "2 kept, 0 rebuilt, 1 broken" in said
        and "demo on old: broken" in said
        and "last driver for Pascal GPUs is 580" in said
    )
    assert "no entry for this driver" in lab("forecast", "solo", "--driver", "550").out
    assert {path: path.lstat().st_mtime_ns for path in lab.home.rglob("*")} == before
    for (host, name), (outcome, cuda) in earlier.items():
        done = lab(
            "regenerate",
            name,
            "--host",
            f"hosts/{host}.yaml",
            "--driver",
            "550",
            "--dry-run",
            "--json",
            status=None,
        )
        assert done.returncode == (3 if outcome == "broken" else 0)
        assert outcome == "broken" or json.loads(done.out)["environments"][0]["stack"]["cuda"] == cuda
    shutil.rmtree(lab.path("solo") / ".envforge")
    assert outcomes("580")["new", "solo"] == ("broken", None) and outcomes("580")["new", "demo"][0] == "kept"


def test_packages_are_found_here_and_in_results(project, wording):
    project.publish("Old_Web", "2.28.1")
    project.publish("Old_Web", "2.31.0")
    project("add", "old-web<2.30")
    project(
        "create", project.envforge.manifest("framework: quill\nsource: nvidia\npip: [old-web]\n", "fresh")
    )
    assert project.pip("install", "six", name="fresh").returncode == 0

    def found(*arguments):
        rows = project.json("packages", *arguments)["packages"]
        return [(row["host"], row["environment"], row["name"], row["version"], row["source"]) for row in rows]

    assert found("--find", "Old.Web <2.31") == [(None, "demo", "old-web", "2.28.1", "pypi")]
    assert found("--find", "six", "--find", "old-web==2.31") == [
        (None, "fresh", "old-web", "2.31.0", "pypi"),
        (None, "fresh", "six", "1.0", "by-hand"),
    ]
    assert {row[4] for row in found("demo")} == {"pypi", "conda-forge", "nvidia"} and found(
        "--find", "python<3"
    ) == []
    for name in ("demo", "fresh"):
        project.envforge.write(
            f"checks/{name}.json", json.dumps({**project.json("check", name), "host": f"{name}-pc"})
        )
    project.envforge.write("checks/dead.json", "")
    assert found("checks", "--find", "old-web<2.31") == [("demo-pc", "demo", "old-web", "2.28.1", "pypi")]
    assert project.json("packages", "checks")["unread"] == ["dead"]
    wording.check(project("packages", "dmeo", status=2))
    wording.check(project("packages", "--find", "six 1.0", status=2))
    shutil.rmtree(project.envforge.path() / ".envforge")
    assert project.json("packages")["unread"] == ["demo"] and found("--find", "six")


def test_list_and_info_show_size_dates_and_damage(project):
    project.publish("big", "1.0", {"big.bin": "x" * 3_000_000})
    project("create")

    def listed(name="demo"):
        (row,) = (each for each in project.json("list")["environments"] if each["name"] == name)
        fields = ("own_bytes", "shared_bytes", "made", "last_used", "damaged")
        assert {key: project.json("info", name)[key] for key in fields} == {key: row[key] for key in fields}
        return row

    alone = listed()
    project("create", project.envforge.manifest("framework: quill\nsource: nvidia\npip: [big]\n", "other"))
    assert (
        alone["shared_bytes"] == 0 and listed()["shared_bytes"] == listed("other")["shared_bytes"] > 100_000
    )
    assert listed()["own_bytes"] + listed()["shared_bytes"] == pytest.approx(alone["own_bytes"], rel=0.01)
    assert 3_000_000 < listed("other")["own_bytes"] - listed()["own_bytes"] < 3_100_000
    project("check", "demo")
    project("verify", "demo")
    assert listed()["last_used"] is None
    project.python("-c", "")
    project("run", "other", "--", "true")
    assert listed()["last_used"] >= listed()["made"] and listed("other")["last_used"]
    (project.site() / "quill.py").unlink()
    assert listed()["damaged"] and not listed("other")["damaged"]
    assert "damaged" in project("list").out and "verify demo --repair" in project("info", "demo").out


def test_a_bundle_may_hold_only_what_some_hosts_need(lab):
    lab("lock", "demo.yaml", "--host", "hosts")
    lock = (lab.folder / "demo.lock").read_bytes()
    lab("bundle", "demo.yaml", "old.tar", "--only", "--host", "hosts/old.yaml")
    with tarfile.open(lab.folder / "old.tar") as archive:
        names = [name for name in archive.getnames() if "cudart" in name]
    assert len(names) == 1 and "12.9" in names[0] and (lab.folder / "demo.lock").read_bytes() == lock
    other = Envforge(lab.folder / "elsewhere")
    other("create", "--bundle", lab.folder / "old.tar", "--host", lab.folder / "hosts/old.yaml")


def test_a_lock_and_a_mirror_are_pruned_after_a_dry_run_that_names_the_users(project, wording):
    lab = project.envforge
    project.edit("matrix: [{gpu: A100}, {framework: quill 1.0, pip: [legacy]}]\n")
    fake_python.publish_source(project.mirror, "legacy", "1.0", {"legacy.py": "version = 'built'"})
    write_host(lab, "new", "A100", "580")
    write_host(lab, "old", "GTX 1080 Ti", "550")
    project("create", "--host", "hosts", "--no-check", "--allow-build")
    lab.manifest(f"python: {fake_python.SERIES}\ncuda: none\npip: [six]\n", "plain")
    project("mirror", "envforge.yaml", "plain.yaml", "site")
    mine = lab.write("site/README", "ours")
    assert project.json("mirror", "envforge.yaml", "plain.yaml", "site", "--prune")["removed"] == []

    dry = project.json("lock", "--prune", "--dry-run", "--host", "hosts/new.yaml")
    assert dry["used_by"] == ["demo (for old)"] and len(project.entries()) == 2
    project("lock", "--prune", "--host", "hosts/new.yaml")
    prune = ["mirror", "envforge.yaml", "plain.yaml", "site", "--prune"]
    dry = project.json(*prune, "--dry-run")
    assert dry["used_by"] == ["demo (for old)"] and all(
        (lab.folder / "site" / path).exists() for path in dry["removed"]
    )
    assert project.json(*prune)["removed"] == dry["removed"]
    left = " ".join(path.name for path in (lab.folder / "site").rglob("*") if path.suffix != ".json")
    left += (lab.folder / "site/pypi/index.html").read_text()
    assert not any(word in left for word in ("12.9", "legacy", "quill-1")) and mine.exists()
    other = Envforge(lab.folder / "elsewhere")
    other.env.update(ENVFORGE_MATRIX=str(project.matrix), ENVFORGE_MIRROR=str(lab.folder / "site"))
    for manifest in (project.manifest, lab.folder / "plain.yaml"):
        other("create", manifest, "--locked", "--no-check", "--host", lab.folder / "hosts/new.yaml")
    project.edit("")
    wording.check(project(*prune, "--dry-run", status=2))


def test_one_stack_of_a_shared_store_is_freed_once_nobody_uses_it(lab, wording):
    lab.env["ENVFORGE_SHARED_STORE"] = str(lab.home)
    lab("create", "demo.yaml", "--host", "hosts", "--no-check")
    lab.create(OPEN_STACK, "--no-check", "--driver", "550", "--gpu", "A100", name="gone")
    lab("remove", "gone")
    users = {}
    for name, host in (("alice", "old"), ("bob", "new")):
        user = users[name] = Envforge(lab.folder / name)
        user.env.update(ENVFORGE_SHARED_STORE=str(lab.home), HOME=str(lab.folder / "people" / name))
        del user.env["ENVFORGE_HOME"]
        user(
            "create",
            lab.folder / "demo.yaml",
            "--locked",
            "--offline",
            "--no-check",
            "--host",
            lab.folder / f"hosts/{host}.yaml",
        )
    lab.write("people/carol/.profile", "")
    lab.write("people/carol/data.json", "{}")
    lab.write("checks/pc.json", json.dumps({**users["alice"].json("check", "demo"), "host": "pc"}))
    free = [
        "gc",
        "--keep",
        "0",
        "--stack",
        "demo",
        "--host",
        "hosts/old.yaml",
        "--users",
        *sorted(lab.folder.glob("people/*")),
    ]
    alice = f"{lab.folder}/people/alice: demo (for old)"
    assert lab.json(*free, "checks", "--dry-run")["used_by"] == ["demo (for old)", alice, "pc: demo"]

    everything = lab.store()
    lab("create", "demo.yaml", "--host", "hosts/new.yaml", "--no-check")
    assert lab.json(*free)["used_by"] == [alice] and lab.store() == everything
    users["alice"]("verify", "demo")
    users["alice"]("remove", "demo")
    wording.check(lab(*free, lab.write("dead.json", ""), status=1))
    assert lab.json(*free)["used_by"] == []
    assert not any("12.9" in key or "9.10.2" in key for key in lab.store())
    # The removed environment's cuDNN is no part of that stack.
    assert [
        item["name"][:10]
        for item in lab.json("gc", "--users", "people/bob")["items"]
        if item["kind"] == "package"
    ] == ["cudnn-9.14"]
    users["bob"]("verify", "demo")


def test_a_report_shows_no_old_verdict_and_says_what_to_do(envforge):
    envforge.with_gpu().create()
    good = envforge.json("check", "demo")
    failed = envforge.json("check", "demo", status=4, env={"FAKE_FAULT": "cublasCreate_v2:3"})
    environment = good["environment"]
    first, second, *rest = environment["packages"]
    drifted = {**environment, "entry": "0", "packages": [{**first, "version": "0.1"}, *rest]}
    results = {
        "a": good,
        "b": {**good, "time": "2999-01-01T00:00:00Z"},
        "c": {**good, "environment": drifted},
        "d": failed,
        "e": {**good, "time": "2025-01-01T00:00:00Z"},
        "f": {"ok": False, "answered": False},
        "g": {key: value for key, value in good.items() if key != "time"},
    }
    for name, result in results.items():
        envforge.write(f"checks/{name}.json", json.dumps({**result, "host": name}))
    write_host(envforge, "a", "A100", "580")
    write_host(envforge, "h", "A100", "580")
    for options in ([], ["--lock", "demo.lock"]):
        hosts = envforge.json("report", "checks", "--host", "hosts", "--html", "lab.html", *options)["hosts"]
        assert [each["verdict"] for each in hosts] == ["passed"] * 3 + [
            "failed",
            "outdated",
            "no-answer",
            "passed",
            "no-answer",
        ]
        assert hosts[2]["drifted"] == [
            {"name": first["name"], "installed": "0.1", "expected": first["version"]},
            {"name": second["name"], "installed": None, "expected": second["version"]},
        ]
    assert (hosts[0]["time"], hosts[0]["environment"], hosts[4]["stack"]) == (good["time"], "demo", None)
    page = (envforge.folder / "lab.html").read_text()
    assert good["time"][:10] in page and "<td>demo</td>" in page and f"{first['name']} is 0.1, not" in page
    assert hosts[3]["faults"][0]["fix"] == failed["findings"][0]["fix"] and "fix: " in page
    assert envforge.json("report", "checks/a.json", "checks/e.json", "--max-age", "1000000")["ok"]


def test_a_forecast_says_whose_environments_break(lab):
    users = lab.folder / "users"
    for user, host in (("one", "old"), ("two", "new")):
        home = {"ENVFORGE_HOME": str(users / user / ".local/share/envforge")}
        lab("create", "demo.yaml", "--host", f"hosts/{host}.yaml", "--no-check", env=home)
    (users / "three").mkdir()
    asked = ["forecast", "--users", users, "--driver", "590"]
    assert [
        (row["environment"], row["host"], row["outcome"]) for row in lab.json(*asked, status=3)["rows"]
    ] == [
        (f"{users}/one: demo", "old", "broken"),
        (f"{users}/two: demo", "new", "kept"),
    ]
    said = lab(*asked, status=3).out
    assert "1 kept, 0 rebuilt, 1 broken" in said and "fix: keep today's driver, 550" in said
    shutil.rmtree(users / "one/.local/share/envforge/generations/demo/1")
    result = lab.json(*asked, status=1)
    assert (result["ok"], result["unread"]) == (False, [f"{users}/one: demo"])
    assert "does not exist" in lab("forecast", "--users", "nowhere", status=2).err


def test_diff_sends_the_results_of_checks_to_report(lab):
    result = lab.write("node.json", "{}")
    assert "`envforge report`" in lab("diff", result, result, status=2).err


def test_forecast_and_regenerate_offer_no_option_that_they_lack(lab):
    lab("create", lab.manifest("source: nvidia\ncuda: 13.0\ncudnn: 9.14\n", "strict"), "--no-check")
    machine = ("--gpu", "V100", "--driver", "580")
    assert "--relax" in lab("plan", "strict.yaml", *machine, status=3).said
    for command in ("forecast", "regenerate"):
        said = lab(command, "strict", *machine, status=3).said
        assert "set `cuda: 12" in said and "--relax" not in said


def test_a_forecast_tells_what_is_broken_already(lab):
    lab("create", "demo.yaml", "--host", "hosts/new.yaml", "--no-check")
    lab.write("kepler.yaml", "driver: 470\ngpus: [Tesla K80]\n")
    asked = ["forecast", "demo", "--host", "kepler.yaml", "--driver", "590"]
    (row,) = lab.json(*asked, status=3)["rows"]
    assert (row["outcome"], row["fits_today"]) == ("broken", False)
    assert "broken already" in lab(*asked, status=3).out
    lab.write("login.yaml", "gpus: []\n")
    assert "no GPU is known" in lab("forecast", "demo", "--host", "login.yaml", "--driver", "590").out
    assert "not a driver version" in lab("forecast", "--driver", "5800", status=2).err


def test_a_driver_that_drops_the_gpu_does_not_touch_a_project_without_cuda(clone):
    clone.write({"train.py": "import six", "pascal.yaml": "driver: 535\ngpus: [GTX 1080 Ti]\n"})
    clone("create", ".")
    assert clone.manifest()["prefer"]["cuda"] == "none"
    (row,) = clone.envforge.json("forecast", "paper", "--host", "pascal.yaml", "--driver", "590")["rows"]
    assert (row["outcome"], row["findings"]) == ("kept", [])
