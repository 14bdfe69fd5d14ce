"""check --deep, on doubles that compute on the CPU. Nothing here runs on a GPU."""

import itertools
import json

import pytest

import machines
from fake_python import python_that_says
from fakes import installed
from harness import errors

ALONE = [
    "fp16",
    "bf16",
    "tf32",
    "cublas",
    "cufft",
    "cusolver",
    "cusparse",
    "curand",
    "nvrtc",
    "memory",
    "bandwidth",
    "load",
]
PARTS = {*ALONE, "compiler", "copies", "nccl"}
TRAINS = ["framework|2.7|cuda", "gpus|1", "model|dense|gpu|1|0.1"]


@pytest.fixture
def deep(envforge, toolkit):
    """The GPUs are tiny, because the doubles keep their memory in the host's."""

    def run(*arguments, gpus=1, status=0, cuda=toolkit, **settings):
        envforge.with_gpu(",".join([machines.A100] * gpus), FAKE_TOTAL="16000000")
        command = ["check", "--cuda-home", cuda, "--deep", "--load", 1, *arguments]
        return envforge.json(*command, status=status, env=settings)

    return run


def verdicts(report, part=None):
    return [run["verdict"] for run in report["deep"] if part in (None, run["part"])]


def test_every_part_passes_on_a_sound_machine(envforge, deep):
    python = python_that_says(envforge, *TRAINS, "figure|relative_error|1e-7", "done")
    report = deep("--python", python, gpus=2)
    assert {run["part"] for run in report["deep"]} == PARTS and set(verdicts(report)) == {"passed"}
    assert report["findings"] == [] and all(len(verdicts(report, part)) == 2 for part in ALONE)
    figures = {run["part"]: run["figures"] for run in report["deep"]}
    # Each precision leaves its own rounding error, so it really was used.
    assert 1e-4 < figures["fp16"]["relative_error"] < 1e-3 < figures["bf16"]["relative_error"] < 1e-2
    assert 1e-4 < figures["tf32"]["relative_error"] < 2e-3
    assert figures["memory"]["tested_gb"] == pytest.approx(0.9 * 0.014)
    assert (figures["load"]["power_limit_watts"], figures["load"]["uncorrected_errors"]) == (300, 0)


def test_with_no_gpu_no_part_passes(envforge, toolkit):
    report = envforge.json("check", "--cuda-home", toolkit, "--deep")
    assert verdicts(report) == ["not-tested"] * len(PARTS) and report["gpu"] == "not-tested"
    rows = envforge("check", "--cuda-home", toolkit, "--deep").out.splitlines()
    assert sum("not tested (no GPU" in row for row in rows) == len(PARTS)
    assert envforge.json("check", "--cuda-home", toolkit)["deep"] is None


@pytest.mark.parametrize(
    ("part", "settings", "owner", "cause", "words"),
    [
        ("fp16", "FAULT=16-bit-convolution:very-wrong", "environment", "wrong-result", "convolution forward"),
        ("bf16", "FAULT=cublasSgemmEx:very-wrong", "environment", "wrong-result", "dense forward"),
        ("tf32", "FAULT=cublasSgemmEx:very-wrong", "environment", "wrong-result", "dense forward"),
        ("cublas", "FAULT=cublasDgemm_v2:wrong", "environment", "wrong-result", "float64"),
        ("cufft", "FAULT=cufftExecC2C:wrong", "environment", "wrong-result", "1024 points"),
        ("cufft", "FAULT=cufftPlan1d:abort", "environment", "crash", "signal 6"),
        ("cusolver", "FAULT=cusolverDnSgetrs:wrong", "environment", "wrong-result", "equations"),
        ("cusolver", "FAULT=cusolverDnSgetrf:4", "environment", "gpu-unsupported", "ARCH_MISMATCH"),
        ("cusparse", "FAULT=cusparseSpMV:wrong", "environment", "wrong-result", "sparse"),
        ("curand", "FAULT=curandGenerate:flip", "environment", "wrong-result", "random"),
        ("nvrtc", "FAULT=sum_squares:flip", "environment", "wrong-result", "compiled kernel"),
        ("nvrtc", "FAULT=ptx:221", "host", "driver-broken", "having the driver compile PTX"),
        ("memory", "FAULT=fill_pattern:flip", "hardware", "hardware", "4 of the words"),
        ("memory", "FAULT=check_pattern:214", "hardware", "hardware", "ECC_UNCORRECTABLE"),
        ("memory", "FAULT=remapping:failed", "hardware", "hardware", "spare rows"),
        ("bandwidth", "FAULT=long-copy:flip", "hardware", "hardware", "arrived wrong"),
        ("load", "FAULT=rare:flip", "hardware", "hardware", "1 numbers came out differently"),
        ("load", "FAULT=cublasSgemmEx:very-wrong", "environment", "wrong-result", "CPU reference"),
        ("load", "THROTTLE=0x48", "hardware", "hardware", "overheated"),
        ("load", "THROTTLE=0x88", "hardware", "hardware", "power supply"),
        ("load", "THROTTLE=0x8", "hardware", "hardware", "600 of 1410 MHz"),
        ("load", "ECC=0,2", "hardware", "hardware", "2 uncorrectable ECC errors"),
    ],
)
def test_each_part_catches_its_fault(deep, part, settings, owner, cause, words):
    name, value = settings.split("=")
    # The small memory keeps the matrices small, so that the load has many of them.
    small = {"FAKE_TOTAL": "2200000"} if part == "load" else {}
    report = deep("--part", part, status=4, **{"FAKE_" + name: value}, **small)
    (finding,) = errors(report)
    assert (verdicts(report), report["gpu"]) == (["failed"], "failed")
    assert (finding["at_fault"], finding["cause"]) == (owner, cause) and words in finding["message"]
    assert report["fault"] == owner.replace("hardware", "host") and finding["message"].endswith(owner)
    assert "GPU 0 (NVIDIA A100-SXM4-80GB at 0000:0a:00.0)" in finding["message"]


@pytest.mark.parametrize(
    ("part", "settings", "words"),
    [
        (
            "bandwidth",
            {"FAKE_LINK": "1,1,4,16", "FAKE_FAULT": "long-copy:slow", "FAKE_BUSY": "50"},
            "PCIe 4 x16",
        ),
        ("load", {"FAKE_THROTTLE": "0x20"}, "because of heat"),
        ("load", {"FAKE_ECC": "3,0"}, "corrected 3"),
        ("memory", {"FAKE_FAULT": "remapping:pending"}, "next reset"),
        ("load", {"FAKE_THROTTLE": "0x4"}, ""),
        ("bandwidth", {"FAKE_FAULT": "long-copy:slow,encryption:on"}, ""),
    ],
)
def test_what_a_sound_machine_may_show_is_no_error(deep, part, settings, words):
    report = deep("--part", part, **settings)
    assert verdicts(report) == ["passed"] and bool(report["findings"]) == bool(words)
    assert words in json.dumps(report["findings"])


def test_a_hang_is_a_finding_and_a_gpu_that_keeps_hanging_is_left_out(deep):
    hangs = "cufftPlan1d:hang,cusolverDnCreate:hang"
    report = deep("--part", "cufft,cusolver,curand", "--timeout", 3, gpus=2, status=4, FAKE_FAULT_1=hangs)
    assert verdicts(report) == ["passed", "failed", "passed", "failed", "passed", "not-tested"]
    assert [(each["at_fault"], "hung" in each["message"]) for each in errors(report)] == [
        ("hardware", True)
    ] * 2


def test_every_pair_is_tested_once(deep):
    report = deep("--part", "copies,nccl", gpus=5)
    for part in ("copies", "nccl"):
        pairs = [tuple(gpu["index"] for gpu in run["gpus"]) for run in report["deep"] if run["part"] == part]
        assert pairs == list(itertools.combinations(range(5), 2))
    assert set(verdicts(report)) == {"passed"}


@pytest.mark.parametrize(
    ("part", "fault", "cause", "words"),
    [
        ("copies", "cudaMemcpyPeer:flip", "multi-gpu", "arrived wrong"),
        ("copies", "cudaMemcpyPeer:220", "hardware", "Nvlink"),
        ("nccl", "ncclAllReduce:wrong", "multi-gpu", "1 of 256 numbers"),
        ("nccl", "ncclAllReduce:hang", "multi-gpu", "hung"),
        ("nccl", "shared-memory:full", "host-resources", "shared memory"),
    ],
)
def test_a_fault_between_gpus_names_the_pairs(deep, part, fault, cause, words):
    limit = ["--timeout", 3] if "hang" in fault else []
    report = deep("--part", part, *limit, gpus=3, status=4, FAKE_FAULT_2=fault)
    assert verdicts(report) == ["passed", "failed", "failed"] and report["fault"] == "host"
    for finding, other in zip(errors(report), "ab", strict=True):
        assert finding["cause"] == cause and words in finding["message"]
        assert f"at 0000:0{other}:00.0) and GPU 2 (" in finding["message"]


def test_gpus_without_peer_access_copy_through_the_host(deep):
    (run,) = deep("--part", "copies", gpus=2, FAKE_FAULT="peer:none")["deep"]
    assert (run["verdict"], run["figures"]["peer_access"]) == ("passed", 0)


@pytest.mark.parametrize(
    ("cuda", "cudnn", "gpu", "expected", "note"),
    [
        ("10.0.130", "7.6.5", "GTX 1080 Ti:61", ["passed", "not-tested", "not-tested"], "does not have"),
        ("11.0.3", "8.0.5", "A100:80", ["passed"] * 3, "cuDNN has no such convolution"),
        ("12.9.1", None, "A100:80", ["passed"] * 3, "no cuDNN"),
    ],
)
def test_a_precision_that_is_missing_is_named(deep, tmp_path, cuda, cudnn, gpu, expected, note):
    report = deep("--part", "fp16,bf16,tf32", cuda=installed(tmp_path / "cuda", cuda, cudnn), FAKE_GPUS=gpu)
    assert verdicts(report) == expected and note in report["deep"][1]["note"]


def test_an_older_driver_is_not_given_newer_ptx(deep):
    (run,) = deep("--part", "nvrtc", FAKE_CUDA="12020", FAKE_FAULT="ptx:222")["deep"]
    assert run["verdict"] == "passed" and "was not tried" in run["note"]


def test_a_gpu_in_use_keeps_half_of_its_free_memory(deep):
    (run,) = deep("--part", "memory", FAKE_FREE="8000000")["deep"]
    assert run["shared"] and run["figures"]["tested_gb"] == pytest.approx(0.004)


@pytest.mark.parametrize(
    ("lines", "verdict"),
    [
        (["done"], "not-tested"),
        (["failure|not-tested|it needs a C compiler"], "not-tested"),
        (["failure|wrong-result|it differs"], "failed"),
    ],
)
def test_the_frameworks_compiler(envforge, deep, lines, verdict):
    python = python_that_says(envforge, *TRAINS, *lines)
    trains = "".join("@envforge\t" + line.replace("|", "\t") + "\n" for line in [*TRAINS, "done"])
    python.write_text(python.read_text().replace("env >", f"[ -z \"$2\" ] && echo '{trains}' && exit\nenv >"))
    report = deep("--part", "compiler", "--python", python, status=4 if verdict == "failed" else 0)
    assert verdicts(report) == [verdict] and report["frameworks"][0]["models"][0]["ok"]


def test_an_environment_without_nccl_is_told_how_to_get_it(envforge):
    envforge.with_gpu("A100:80,A100:80").create()
    out = envforge("check", "demo", "--deep", "--part", "NCCL").out
    assert "add nccl to `components`" in out and "1 of the 1 deep tests did not run" in out


def test_its_options_are_checked(envforge, wording):
    assert "add --deep" in envforge("check", "demo", "--part", "load", status=2).err
    wording.check(envforge("check", "demo", "--deep", "--part", "memroy", status=2))
    assert "one second" in envforge("check", "demo", "--deep", "--load", 0, status=2).err


def test_the_lab_report_marks_a_gpu_that_is_behind_its_twins(envforge, deep):
    report = deep("--part", "bandwidth,load", gpus=2)
    for host, speeds in {"a": (250, 240), "b": (260, 120), "busy": (20, 20), "other": (60, 60)}.items():
        for run in report["deep"]:
            run["figures"].update(to_gpu_gb_s=24, from_gpu_gb_s=25, tflops=speeds[run["gpus"][0]["index"]])
            run["shared"] = host == "busy"
            run["gpus"][0]["name"] = "<T4>" if host == "other" else "A100"
        envforge.write(f"{host}.json", json.dumps({**report, "host": host}))
    files = sorted(envforge.folder.glob("*.json"))
    hosts = envforge.json("report", *files)["hosts"]
    assert [(each["host"], gpu["index"]) for each in hosts for gpu in each["deep"] if gpu["slow"]] == [
        ("b", 1)
    ]
    text = envforge("report", *files, "--html", "lab.html").out
    page = (envforge.folder / "lab.html").read_text()
    assert all(
        "SLOW: 48% of the usual 250 TFLOPS" in each and "0000:0b:00.0" in each for each in (text, page)
    )
    assert "<T4>" not in page
