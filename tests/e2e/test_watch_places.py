"""watch names the user's lines, with the real py-spy. tests/real has the same with real frameworks."""

import html
import json
import os
import re
import sys

import pytest

from harness import CLIENTS

WORK = """import multiprocessing, os, queue, sys, threading, time
def work(seconds):
    end = time.time() + seconds
    while time.time() < end: pass  # WORK
def play(**settings):
    for name, value in settings.items():
        with open("state/new", "w") as file: print(value, file=file)
        os.rename("state/new", "state/FAKE_" + name)
"""
RANKS = """
import subprocess
from distributed.distributed_c10d import all_reduce
if "RANK" not in os.environ:
    ranks = [subprocess.Popen([sys.executable, __file__], env={**os.environ, "RANK": n}) for n in "012"]
    for rank in ranks: rank.wait()
    sys.exit(1)
if os.environ["RANK"] == "1":
    time.sleep(4)  # HERE
else:
    all_reduce()
"""


@pytest.fixture
def watch(envforge):
    (envforge.folder / "bin").mkdir()
    (envforge.folder / "bin/py-spy").symlink_to(CLIENTS / "py-spy")
    envforge.env["PATH"] = f"{envforge.folder / 'bin'}{os.pathsep}{envforge.env['PATH']}"

    def run(code, *arguments, status=0, name="train.py"):
        envforge.write(name, WORK + code)
        command = ["--interval", "100", "--json", *arguments, "--", sys.executable, name]
        report = json.loads(envforge("watch", *command, status=status).out)
        lines = (WORK + code).splitlines()
        named = [lines[place["line"] - 1] for place in report["places"]]
        # On a busy machine, the imports take long enough to be listed too.
        report["lines"] = [line for line in named if not line.startswith(("import ", "from "))]
        return report

    return run


def test_the_slow_line_is_named_with_no_gpu(envforge, watch):
    report = watch("def step():\n    work(1.5)\nstep()\n")
    first = report["places"][0]
    assert (first["file"], first["function"]) == (str(envforge.folder / "train.py"), "work")
    assert report["lines"][0].endswith("# WORK") and first["share"] > 0.6 and report["not_sampled"] is None


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_the_time_that_training_waits_goes_to_the_workers_line(watch, method):
    code = f"""
if __name__ == "__main__":
    with multiprocessing.get_context("{method}").Pool(1) as pool:
        for batch in pool.imap(work, [0.2] * 12): pass
"""
    assert watch(code)["lines"][0].endswith("# WORK")


def test_a_blocked_queue_is_named_and_a_thread_beside_it_is_not(watch):
    code = """
def heartbeat():
    while True: time.sleep(1)
threading.Thread(target=heartbeat, daemon=True).start()
queue.Queue().get(timeout=3)  # HERE
"""
    report = watch(code, status=1)
    assert report["verdict"] == "stalled" and [line[-6:] for line in report["lines"]] == ["# HERE"]
    assert "a queue that nothing fills" in report["findings"][1]["message"]


def test_a_join_before_the_queue_is_read_is_named(watch):
    code = """
results = multiprocessing.Queue()
child = multiprocessing.Process(target=lambda: results.put(bytes(1 << 20)), daemon=True)
child.start()
child.join(3)  # HERE
sys.exit(1)
"""
    report = watch(code, status=1)
    assert report["lines"][0].endswith("# HERE") and "empty the queue" in report["findings"][1]["fix"]


def test_the_rank_that_differs_is_named(envforge, watch):
    envforge.write(
        "site-packages/distributed/distributed_c10d.py", "import time\ndef all_reduce(): time.sleep(4)\n"
    )
    envforge.env["PYTHONPATH"] = str(envforge.folder / "site-packages")
    report = watch(RANKS, status=1)
    (finding,) = [each for each in report["findings"] if each["cause"] == "multi-gpu"]
    assert finding["message"].startswith("rank 1 differs") and "rank 0, rank 2: waits" in finding["message"]
    assert sorted(line.strip() for line in report["lines"]) == ["all_reduce()", "time.sleep(4)  # HERE"]


def test_only_the_time_while_the_gpu_is_idle_counts(envforge, watch):
    (envforge.folder / "state").mkdir()
    envforge.with_gpu(FAKE_STATE=str(envforge.folder / "state"))
    code = """
import types
loss = types.SimpleNamespace(item=float)
play(JOB=os.getpid(), BUSY=99, MEMORY_BUSY=50)
time.sleep(3.6)
play(BUSY=5)
for step in range(30): time.sleep(0.1); loss.item()  # HERE
"""
    report = watch(code)
    assert report["lines"][0].endswith("# HERE")
    assert "every hundred steps" in json.dumps(report["findings"])


def test_small_files_on_a_network_disk_are_noticed(envforge, watch):
    envforge.write("sysroot/proc/self/mountinfo", f"1 1 0:1 / {envforge.folder} rw - nfs4 server:/data rw\n")
    code = "for n in range(60):\n    with open(f'{n}.jpg', 'w') as file: time.sleep(0.05)\n"
    assert "node's own disk" in json.dumps(watch(code)["findings"])


def test_the_page_keeps_names_as_text_and_has_no_path(envforge, watch):
    watch("work(1.5)  # <script>\n", "--html", "page.html", name="<b>x.py")
    page = (envforge.folder / "page.html").read_text()
    assert "<b>x.py:4" in html.unescape(page) and not re.search("<b>x|<script|src=|href=", page)
    assert "CPU use" in page and 'class="own"' in page and str(envforge.folder) not in page


@pytest.mark.parametrize("page", ["train.py", "missing/page.html"])
def test_a_wrong_place_for_the_page_is_refused_before_the_job_starts(envforge, page):
    envforge.write("train.py", "mine")
    envforge("watch", "--html", page, "--", "touch", "started", status=2)
    assert (envforge.folder / "train.py").read_text() == "mine" and not (envforge.folder / "started").exists()


def test_where_only_ancestors_may_read_a_process_the_job_names_the_watcher(envforge, watch):
    envforge.write("sysroot/proc/sys/kernel/yama/ptrace_scope", "1\n")
    envforge.write("own/sitecustomize.py", "MARK = 'own'\n")
    envforge.env["PYTHONPATH"] = str(envforge.folder / "own")
    code = """
import sitecustomize
assert sitecustomize.MARK == "own" and sys.path[1].endswith("/own")
assert os.environ["ENVFORGE_WATCHER"] == str(os.getppid())
work(1.5)
"""
    assert watch(code)["lines"][0].endswith("# WORK")


def test_without_a_sampler_it_says_why_and_gives_the_verdict(envforge):
    report = json.loads(
        envforge("watch", "--json", "--offline", "--interval", "60", "--", "sleep", "0.5").out
    )
    assert (report["verdict"], report["places"]) == ("never-used", []) and "py-spy" in report["not_sampled"]
