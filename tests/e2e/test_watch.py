"""watch, on real processes and the double of NVML. tests/unit has the thresholds."""

import json
import signal
import subprocess
import sys

import pytest

import manual
import recordings
from harness import wait_for_line

# The job steers the double through files, then works or waits.
JOB = """
import mmap, os, sys, time
def play(**settings):
    for name, value in settings.items():
        with open("state/new", "w") as file: print(value, file=file)
        os.rename("state/new", "state/FAKE_" + name)
def work(seconds=0.8):
    end = time.time() + seconds
    while time.time() < end: pass
def load(name):
    with open(name, "w+") as file:
        file.write("x"); file.flush()
        return mmap.mmap(file.fileno(), 1)
"""


@pytest.fixture
def watch(envforge):
    (envforge.folder / "state").mkdir()
    envforge.with_gpu(FAKE_STATE=str(envforge.folder / "state"))

    def run(code, *arguments, status=0):
        command = ["--interval", "60", "--", sys.executable, "-c", JOB + code]
        return envforge("watch", *arguments, *command, status=status).out

    return run


def said_in_manual(verdict):
    examples = {cell: example for example, cell in manual.examples("watch.md", "Verdict")}
    return dict(manual.examples("watch.md", "`watch` says"))[examples[f"`{verdict}`"]].strip("`")


@pytest.mark.parametrize(
    ("code", "verdict", "said"),
    [
        ("play(BUSY=95); work()", "never-used", "never used"),
        ("play(JOB=os.getpid(), BUSY=95); work()", "busy", "95%"),
        ("if os.fork(): os.wait()\nelse: play(JOB=os.getpid(), BUSY=15); work()", "starved", "DALI"),
        ("play(JOB=os.getpid()); kept = load('libnvidia-ptxjitcompiler.so.1'); work()", "compiling", "PTX"),
        ("play(JOB=os.getpid(), BUSY=90); work(0.2); play(BUSY=0); time.sleep(1)", "stalled", "a queue"),
        (
            "play(JOB=os.getpid(), BUSY=90); work(0.3); play(HOLDER=7, FREE=1); work(0.4)",
            "memory-taken",
            "game (pid 7",
        ),
    ],
)
def test_each_verdict_and_its_example_in_the_manual(envforge, watch, code, verdict, said):
    envforge.write("sysroot/proc/7/comm", "game\n")
    report = json.loads(watch("print('noise')\n" + code, "--json"))
    assert report["verdict"] == verdict and said in json.dumps(report["findings"][0])
    assert said_in_manual(verdict) in report["findings"][0]["message"]


@pytest.mark.parametrize(
    ("code", "env", "verdict"),
    [
        ("work(0.5); play(JOB_0=os.getpid(), BUSY_0=80); work()", {}, "busy"),
        ("work()", {}, "never-used"),
        ("work(0.5); play(JOB_0=os.getpid(), BUSY_0=10); work()", {"CUDA_VISIBLE_DEVICES": "0"}, "starved"),
        ("play(JOB=os.getpid(), JOB_BYTES_0=10**9, BUSY_0=80); work()", {}, "busy"),
        ("work()", {"CUDA_VISIBLE_DEVICES": "1"}, "memory-taken"),
        ("work(0.3); play(JOB_1=os.getpid()); work()", {}, "memory-taken"),
    ],
)
def test_a_neighbour_counts_only_on_the_jobs_own_gpu(envforge, watch, code, env, verdict):
    envforge.with_gpu("A100:80,A100:80", FAKE_HOLDER_1="7", FAKE_FREE_1="1000", FAKE_BUSY_1="98", **env)
    assert json.loads(watch(code, "--json"))["verdict"] == verdict


@pytest.mark.parametrize(
    ("shown", "waits", "verdict"),
    [
        ("", "time.sleep(1)", "stalled"),
        ("", "work(1)", "stalled"),
        (", MEMORY_BUSY=40", "time.sleep(1)", "busy"),
        (", WATTS=280", "time.sleep(1)", "busy"),
    ],
)
def test_a_gpu_that_spins_at_low_power_is_deadlocked(watch, shown, waits, verdict):
    report = json.loads(watch(f"play(JOB=os.getpid(), BUSY=100{shown}); {waits}", "--json"))
    assert report["verdict"] == verdict
    assert (report["findings"][0]["cause"] == "multi-gpu") == (verdict == "stalled")


@pytest.mark.parametrize(
    ("free_before", "then", "verdict", "causes"),
    [
        (7286 << 20, "", "starved", ["input-pipeline"]),
        (400 << 20, "", "memory-taken", ["out-of-memory", "input-pipeline"]),
        (7286 << 20, "play(FREE=1)", "starved", ["input-pipeline", "out-of-memory"]),
    ],
)
def test_memory_is_judged_where_no_process_has_a_figure(envforge, watch, free_before, then, verdict, causes):
    envforge.env.update(recordings.WINDOWS_DESKTOP, FAKE_FREE=str(free_before))
    report = json.loads(watch(f"play(JOB=os.getpid(), BUSY=15); work(0.3); {then}\nwork(0.5)", "--json"))
    assert (report["verdict"], [each["cause"] for each in report["findings"]]) == (verdict, causes)


@pytest.mark.parametrize(("each_step", "verdict"), [("pass", "busy"), ("index.write(b'x')", "compiling")])
def test_a_loaded_compiler_proves_nothing_unless_its_cache_grows(envforge, watch, each_step, verdict):
    envforge.env["CUDA_CACHE_PATH"] = str(envforge.write("cache/index", "").parent)
    code = f"""
play(JOB=os.getpid())
kept, index = load('libnvidia-ptxjitcompiler.so.1'), open('cache/index', 'ab', 0)
for _ in range(8): work(0.15); {each_step}
play(BUSY=90); work(0.4)
"""
    assert json.loads(watch(code, "--json"))["verdict"] == verdict


def test_under_wsl2_what_nvml_cannot_tell_is_unknown(envforge, watch):
    envforge.write("sysroot/proc/sys/kernel/osrelease", "5.15.153.1-microsoft-standard-WSL2\n")
    envforge.env["FAKE_FAULT"] = "nvmlDeviceGetUtilizationRates:3"
    lines = watch("work()").splitlines()
    assert (lines[1].split(), lines[-1]) == (["GPU", "unknown"], "Verdict: unknown")
    assert said_in_manual("unknown") in "\n".join(lines)


def test_it_runs_in_the_environment_draws_and_passes_the_status_on(envforge, watch, wording):
    envforge.create()
    code = "print(os.environ['ENVFORGE_NAME']); play(JOB=os.getpid()); work(0.4); "
    code += "play(BUSY=100); work(0.4); sys.exit(7)"
    out = watch(code, "demo", status=7)
    assert out.startswith("demo\n") and "▁█" in out and "0 to 4.0 GB" in out
    envforge("watch", "--", "no-such-program", status=127)
    wording.check(envforge("watch", "demo", status=2))


@pytest.mark.parametrize(("trap", "status"), [("trap 'exit 9' TERM;", 9), ("", 128 + signal.SIGTERM)])
def test_signals_reach_the_job(envforge, trap, status):
    process = envforge.start("watch", "--", "sh", "-c", trap + "echo ready >&2; while :; do sleep 0.05; done")
    wait_for_line(process, "ready")
    process.terminate()
    assert "Verdict" in process.communicate()[0] and process.returncode == status


def test_a_running_process_is_watched_and_left_alone(envforge):
    with subprocess.Popen(["sleep", "60"]) as kernel:
        envforge.with_gpu(FAKE_JOB=str(kernel.pid), FAKE_BUSY="80")
        assert (
            envforge.json("watch", "--pid", kernel.pid, "--duration", "1", "--interval", "100")["verdict"]
            == "busy"
        )
        process = envforge.start("watch", "--pid", kernel.pid)
        wait_for_line(process, "Watching")
        process.terminate()
        assert "Verdict" in process.communicate()[0] and (process.returncode, kernel.poll()) == (0, None)
        kernel.kill()
    assert "no process" in envforge("watch", "--pid", kernel.pid, status=2).err
