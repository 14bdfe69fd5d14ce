"""Runs contenders in turn, and prints medians, ratios and peak memory."""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

Command = Sequence[object]


@dataclass
class Contender:
    name: str
    commands: list[Command]
    env: dict[str, str]
    before: Callable[[], object] = lambda: None
    seconds: list[float] = field(default_factory=list)
    peak: int = 0
    # For each run, the time and the peak memory at the end of each command.
    ends: list[list[tuple[float, int]]] = field(default_factory=list)

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    def run(self) -> float:
        """Whole processes, one after the other."""
        # A child's peak starts at that of its parent, so forget ours.
        Path("/proc/self/clear_refs").write_text("5")
        start = time.perf_counter()
        self.ends.append([])
        for command in self.commands:
            with tempfile.TemporaryFile() as log:
                process = subprocess.Popen(list(map(str, command)), env=self.env, stdout=log, stderr=log)
                _, status, usage = os.wait4(process.pid, 0)
                process.returncode = status
                if status:
                    log.seek(0)
                    raise SystemExit(f"{self.name} failed: {command[:8]}\n{log.read().decode()[-2000:]}")
            self.ends[-1].append((time.perf_counter() - start, usage.ru_maxrss * 1024))
            self.peak = max(self.peak, usage.ru_maxrss * 1024)
        return time.perf_counter() - start


def wiping(*folders: Path) -> Callable[[], None]:
    """Also waits for the disk, so that nobody pays for what the last one left unwritten."""

    def wipe() -> None:
        for folder in folders:
            shutil.rmtree(folder, ignore_errors=True)
        os.sync()

    return wipe


def race(title: str, runs: int, ours: Contender, *peers: Contender) -> None:
    for _ in range(runs):
        for each in (*peers, ours):
            each.before()
            each.seconds.append(each.run())
    report(title, ours, *peers)


def without_last_command(contender: Contender) -> Contender:
    """The same runs, as far as the end of the command before the last."""
    peak = max(memory for ends in contender.ends for _, memory in ends[:-1])
    return replace(contender, seconds=[ends[-2][0] for ends in contender.ends], peak=peak)


def report(title: str, ours: Contender, *peers: Contender) -> None:
    print(f"\n{title}")
    for each in (ours, *peers):
        spread = f"{min(each.seconds):.3f} to {max(each.seconds):.3f}, {len(each.seconds)} runs"
        ratio = "" if each is ours else f"  {each.median / ours.median:.2f} times ours"
        # Below this, the figure is that of the Python which started it.
        peak = f"{each.peak / 1e6:4.0f} MB" if each.peak > 40e6 else " <40 MB"
        print(f"  {each.name:26} {each.median:7.3f} s ({spread})  peak {peak}{ratio}", flush=True)


def disk_used(*folders: Path) -> int:
    """Hard links count once."""
    return int(subprocess.check_output(["du", "-scB1", *folders], text=True).split()[-2])
