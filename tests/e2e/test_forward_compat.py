"""NVIDIA's forward-compatibility package, as a made-up one that holds the double of libcuda."""

import json
import os
import shutil
import subprocess

import pytest
import yaml

import cluster
import fake_python
import fakes
from harness import errors

A100 = ("NVIDIA A100-SXM4-80GB", 80)
GEFORCE = ("NVIDIA GeForce RTX 3090", 86)
OLD, NEW, UNLISTED = "535.183.01", "595.71.05", "560.35.05"
ALLOWED = "forward_compat: allow\n"
LOAD_LIBCUDA = """import ctypes
ctypes.CDLL("libcuda.so.1")
print(next(line.split()[-1] for line in open("/proc/self/maps") if "/libcuda.so" in line))
"""


def machine(project, driver, gpu=A100, **options):
    return cluster.node(project.envforge, *gpu, driver, **options)


@pytest.fixture
def project(project):
    fake_python.publish_forward_compat(project.mirror, "590.48.01")
    project.envforge.env.update(machine(project, OLD))
    project.edit(ALLOWED)
    return project


@pytest.fixture
def created(project):
    project("create")
    return project


def is_of_package(created, command, env):
    done = subprocess.run(
        command,
        env={**created.envforge.env, **env},
        cwd=created.envforge.folder,
        input=LOAD_LIBCUDA,
        capture_output=True,
        text=True,
        check=True,
    )
    return "/cuda/compat/" in done.stdout


def test_plan_suggests_it_and_changes_nothing_without_the_key(project):
    project.edit("")
    (host,) = project.json("plan")["hosts"]
    assert (host["stack"]["framework_version"], host["stack"]["forward_compat"]) == ("1.0.0", None)
    assert host["suggestions"][0]["manifest"] == {"forward_compat": "allow"}
    assert "forward" not in project("plan", env=machine(project, OLD, GEFORCE)).said
    assert "forward" not in project("plan", env=machine(project, NEW)).said
    project.manifest.write_text("name: demo\nframework: quill 2.0.0\n")
    assert "fix: set `forward_compat: allow`" in project("plan", status=3).said


def test_plan_says_why_the_key_does_nothing(project):
    assert "is not one" in project("plan", env=machine(project, OLD, GEFORCE)).said
    assert "name the model" in project("plan", "--gpu", "8.6", "--driver", "535").said
    assert "WSL2" in project("plan", "--gpu", "A100", "--driver", "537", "--os", "wsl2").said
    project.edit("forward_compat: yes\n")
    assert "write allow or refuse" in project("plan", status=2).said


def test_it_is_locked_by_hash_and_stays_when_a_package_is_added(created):
    lock = yaml.safe_load(created.lock.read_text())
    (entry,) = lock["entries"]
    assert (lock["format"], entry["stack"]["forward_compat"]) == (3, "13.1.1")
    (package,) = [each for each in entry["cuda"] if "compat" in each["name"]]
    created("add", "six")
    assert package["sha256"] in created.lock.read_text()
    created.edit("")
    created("create")
    assert "compat" not in created.lock.read_text() and created.locked("quill") == ["1.0.0"]


@pytest.mark.parametrize("way", ["run", "bin/python", "activate", "kernel", "chosen stack"])
def test_its_libcuda_is_loaded_only_where_it_is_needed_and_works(created, way):
    path = created.envforge.path()
    # The system's Python has no launcher that could set the path again.
    command = {
        "run": [created.envforge.binary, "run", "demo", "--", "/usr/bin/python3"],
        "activate": ["bash", "-c", f". {path}/activate && /usr/bin/python3"],
        "chosen stack": ["env", "ENVFORGE_STACK=1", path / "bin/python"],
    }.get(way, [path / "bin/python"])
    if way == "kernel":
        created.publish("ipykernel", "1.0")
        created("add", "ipykernel")
        created("kernel", "demo")
        spec = next(created.envforge.folder.glob("user/**/kernel.json"))
        command = json.loads(spec.read_text())["argv"][:1]
    assert is_of_package(created, command, machine(created, OLD))
    assert is_of_package(created, command, machine(created, OLD, ("NVIDIA L40S", 89)))
    assert is_of_package(created, command, machine(created, OLD, has_files=False))
    for driver, gpu in ((NEW, A100), ("580.95.05", A100), (UNLISTED, A100), (OLD, GEFORCE)):
        assert not is_of_package(created, command, machine(created, driver, gpu))


@pytest.mark.parametrize("has_prefix", [True, False])
def test_a_job_from_an_old_node_does_not_take_the_library_to_a_new_one(created, has_prefix):
    root = created.envforge.path().resolve()
    new = machine(created, NEW)
    new["LD_LIBRARY_PATH"] = f"{root}/cuda/compat:{new['LD_LIBRARY_PATH']}"
    new.update({"ENVFORGE_PREFIX": str(root)} if has_prefix else {})
    assert not is_of_package(created, [root / "bin/python"], new)


@cluster.each_module_system
def test_the_module_adds_it_on_an_old_node_and_takes_it_out(created, program):
    load = f'export MODULEPATH={created.envforge.home}/modules; eval "$({program} bash load envforge/demo)"'
    unload = f'eval "$({program} bash unload envforge/demo)"'
    assert is_of_package(created, ["bash", "-c", f"{load}; /usr/bin/python3"], {})
    assert not is_of_package(created, ["bash", "-c", f"{load}; {unload}; /usr/bin/python3"], {})
    assert not is_of_package(created, ["bash", "-c", f"{load}; /usr/bin/python3"], machine(created, NEW))


def test_one_stack_serves_old_and_new_nodes(project):
    for name, driver in (("old", OLD), ("new", NEW)):
        cluster.write_host(project.envforge, name, "A100", driver)
    project("create", "--host", "hosts")
    assert len(project.entries()) == 1
    results = project.envforge.folder / "results"
    results.mkdir()
    for driver, used in ((OLD, "13.1.1"), (NEW, None)):
        env = machine(project, driver)
        report = project.json("check", env=env)
        assert (report["gpu"], report["forward_compat"]) == ("passed", used)
        assert project.json("info", env=env)["uses_forward_compat"] == bool(used)
        for node in ("nvidiactl", "nvidia-uvm", "nvidia0"):
            project.envforge.write(f"{env['ENVFORGE_SYSROOT']}/dev/{node}", "").chmod(0o666)
        assert (
            project("run", "--", project.envforge.binary, "doctor", "demo", env=env).out.count("warning") == 0
        )
        assert project("run", "--", "true", env=env).err == ""
        (results / f"{driver}.json").write_text(json.dumps(report))
    said = project("report", results).out
    assert said.count("runs through forward compatibility") == 1 and "DRIFT" not in said


@pytest.mark.parametrize(("status", "cause"), [(803, "driver 535.183.01 (error 803)"), (804, "this GPU")])
def test_a_refusal_by_the_package_names_the_stack_without_it(project, status, cause):
    report = project.json("create", status=4, env={"FAKE_FAULT": f"cudaGetDeviceCount:{status}"})
    (error,) = errors(report["check"])
    assert cause in error["message"] and "Quill 1.0.0" in error["fix"]
    assert project.envforge.generations() == []
    project.edit("forward_compat: refuse\n")
    assert project.json("create")["stack"]["framework_version"] == "1.0.0"


def test_another_failure_may_come_from_it_too(created):
    (error,) = errors(created.json("check", status=4, env={"FAKE_FAULT": "cudaGetDeviceCount:35"}))
    assert "ran through NVIDIA's forward" in error["message"] and "Quill 1.0.0" in error["fix"]


@pytest.mark.parametrize("file", ["cuda/compat/libcuda.so.1", ".envforge/forward-compat-table"])
def test_damage_is_named_and_repaired(created, file):
    path = created.envforge.path() / file
    path.unlink()
    assert "--repair" in created("check", status=None).said
    created("verify", "demo", "--repair")
    assert is_of_package(created, [created.envforge.path() / "bin/python"], {})


def test_forecast_and_regenerate_follow_the_branches(created):
    def forecast(driver):
        (row,) = created.json("forecast", "demo", "--driver", driver)["rows"]
        return row["outcome"], row["uses_forward_compat"], row["stack"]["framework_version"]

    assert forecast(NEW) == ("kept", False, "2.0.0")
    assert forecast("550") == ("kept", True, "2.0.0")
    assert forecast(UNLISTED) == ("rebuilt", False, "1.0.0")
    assert "stops using" in created("forecast", "demo", "--driver", NEW).out
    assert not created.json("regenerate", "demo", env=machine(created, NEW))["environments"][0]["changed"]
    assert "works only with driver" in created("regenerate", "demo", env=machine(created, UNLISTED)).out


def test_regenerate_keeps_the_stack_when_the_driver_is_older(project):
    project("create", env=machine(project, NEW))
    stack = project.json("regenerate", "demo")["environments"][0]["stack"]
    assert (stack["framework_version"], stack["forward_compat"]) == ("2.0.0", "13.1.1")


def test_it_goes_through_a_mirror_a_bundle_and_an_export(created):
    folder = created.envforge.folder
    assert "cuda-compat-impl=590.48.01" in created("export", "demo", "--format", "conda").out
    created("mirror", "envforge.yaml", folder / "own-mirror")
    created("bundle", "envforge.yaml", folder / "demo.tar")
    shutil.rmtree(created.mirror)
    for name, arguments in (
        ("a", ["--locked", "--mirror", folder / "own-mirror"]),
        ("b", ["--bundle", "demo.tar"]),
    ):
        created("create", *arguments, env={"ENVFORGE_HOME": str(folder / name), "ENVFORGE_MIRROR": ""})
        assert is_of_package(created, [folder / name / "envs/demo/bin/python"], {})


def test_a_source_without_it_gets_a_way_out(project):
    fake_python.publish_interpreter(project.mirror)
    assert "forward_compat: refuse" in project("lock", status=3).err


@pytest.mark.parametrize("in_image", [False, True], ids=["on the path", "in a container's image"])
@pytest.mark.parametrize(
    ("version", "gpu", "says"),
    [
        (NEW, A100, "error 803"),
        (OLD, GEFORCE, "error 804"),
        (UNLISTED, A100, "works only with driver 535"),
        (OLD, A100, "fits this machine"),
    ],
)
def test_doctor_judges_a_package_that_was_set_up_by_hand(project, version, gpu, says, in_image):
    env = machine(project, version, gpu)
    folder = project.envforge.folder / env["ENVFORGE_SYSROOT"] / "usr/local/cuda/compat"
    fakes.put(folder / "libcuda.so.590.48.01", (fakes.DOUBLES / "driver.so").read_bytes())
    os.symlink("libcuda.so.590.48.01", folder / "libcuda.so.1")
    if in_image:
        fakes.put(folder.parents[3] / "etc/ld.so.conf.d/00-compat.conf", b"/usr/local/cuda/compat\n")
        (folder.parents[2] / "lib/libcuda.so.1").unlink()
    else:
        env["LD_LIBRARY_PATH"] = f"{folder}:{env['LD_LIBRARY_PATH']}"
    findings = project.json("doctor", env=env, status=None)["findings"]
    (finding,) = [each for each in findings if "has libcuda" in each["message"]]
    assert says in finding["message"] and (finding["severity"] == "info") == says.startswith("fits")


@pytest.mark.parametrize(
    ("line", "is_offered"),
    [
        ("|   0  NVIDIA A100-SXM4-80GB   On |", True),
        ("|   0  Tesla T4   On |", True),
        ("|   0  NVIDIA GeForce RTX 4090   On |", False),
        ("|   0  NVIDIA RTX A4000   On |", False),
        ("NVIDIA A100 80GB PCIe, Driver Version: 470.57.02", False),
    ],
)
def test_doctor_offers_it_for_a_driver_that_is_too_old(envforge, line, is_offered):
    log = envforge.write("log", f"{line}\nRuntimeError: The NVIDIA driver on your system is too old\n")
    (error,) = errors(envforge.json("doctor", "--log", log, status=4))
    assert ("forward_compat: allow" in error["fix"]) == is_offered


@pytest.mark.parametrize(
    ("text", "in_container"),
    [
        ("Error 803: system has unsupported display driver / cuda driver combination", "wrong-library"),
        ("Error 804: forward compatibility was attempted on non supported HW", "driver-too-old"),
    ],
)
def test_doctor_tells_the_two_errors_apart_in_a_container(envforge, text, in_container):
    for start, cause in (("", "driver-broken"), ("$ docker run --gpus all image\n", in_container)):
        (error,) = errors(envforge.json("doctor", "--log", envforge.write("log", start + text), status=4))
        assert error["cause"] == cause


def test_a_site_may_allow_one_edition_of_a_card(envforge):
    card = "RTX PRO 6000 Blackwell"
    table = envforge.write("site.yaml", f"gpus: [{{capability: 12.0, data_centre: [{card} Server Edition]}}]")
    envforge.env["ENVFORGE_MATRIX"] = str(table)
    manifest = envforge.manifest("cuda: 13\n" + ALLOWED)
    for edition, status in (("Server", 0), ("Workstation", 3)):
        envforge(
            "plan", manifest, "--gpu", f"NVIDIA {card} {edition} Edition", "--driver", "570", status=status
        )


def test_a_driver_that_only_an_older_release_serves_gets_the_reason(envforge):
    manifest = envforge.manifest("cuda: 13\n" + ALLOWED)
    assert (
        "only with driver 535"
        in envforge("plan", manifest, "--gpu", "A100", "--driver", "560", status=3).said
    )


def test_the_runbook_and_the_audit_name_the_branches(created):
    page = created("runbook", "envforge.yaml").out
    assert "| 535." not in page and "also runs with the drivers 535, 550, 570" in page
    assert "cannot help here" in created("audit", "demo", "--gpu", "A100", "--driver", "560", status=None).out
