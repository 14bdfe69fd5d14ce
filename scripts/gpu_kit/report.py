"""Keeps report.txt and outputs.tar.gz up to date, so that a run that is cut off still leaves both."""

from __future__ import annotations

import contextlib
import enum
import os
import tarfile
import textwrap
import time
from pathlib import Path


class Result(enum.Enum):
    PASSED = "passed"
    FAILED = "FAILED"
    # envforge has found fault with the machine's own packages, which is no failure of envforge.
    NOTED = "noted"
    SKIPPED = "skipped"
    OUT_OF_TIME = "unfinished"


class Report:
    def __init__(self, folder: Path, outputs: Path) -> None:
        self.outputs = outputs
        self._folder = folder
        self._started = time.monotonic()
        self._lines: list[str] = []
        self._results: dict[str, Result] = {}
        self._gaps: list[str] = []
        self._running = ""
        self.gpu_is_tested = False
        folder.mkdir(parents=True, exist_ok=True)
        outputs.mkdir()
        self._save()

    def say(self, name: str, text: str) -> None:
        self._print(f"{name:<18} {text}")

    def begin(self, stage: str) -> None:
        self._running = stage
        self._save()

    def end(self, stage: str, result: Result, remark: str, cause: str = "") -> None:
        self._running = ""
        self._results[stage] = result
        self.say(stage, f"{result.value}{remark}" + textwrap.indent("\n" + cause if cause else "", "    "))

    def add_gap(self, text: str) -> None:
        """Names something that a reader might think has been tested."""
        self._gaps.append(text)

    def say_cut_off(self) -> None:
        self.end(self._running or "the rest", Result.OUT_OF_TIME, ": the run was interrupted")

    def finish(self) -> int:
        """Returns the exit status."""
        for gap in self._gaps:
            self.say("Not tested", gap)
        failed = [stage for stage, result in self._results.items() if result is Result.FAILED]
        if failed:
            status, verdict = 1, "FAILED in " + ", ".join(failed)
        elif Result.OUT_OF_TIME in self._results.values():
            status, verdict = 3, "nothing failed, but the run is not complete"
        elif not self.gpu_is_tested:
            status, verdict = 3, "nothing failed, but NO GPU WAS TESTED"
        else:
            status, verdict = 0, "passed on the GPU"
        self.say(
            "In all",
            f"{verdict} ({time.monotonic() - self._started:.0f} s); the outputs are in {self._folder}",
        )
        return status

    def _print(self, line: str) -> None:
        self._lines.append(line)
        self._save()
        # The terminal, or a reader such as `head`, may have gone, and the files are still wanted.
        with contextlib.suppress(OSError):
            os.write(1, line.encode(errors="replace") + b"\n")

    def _save(self) -> None:
        running = [f"{self._running:<18} was running when this was written"] if self._running else []
        draft = self._folder / ".draft"
        draft.write_text("".join(line + "\n" for line in self._lines + running), "utf-8", "replace")
        draft.replace(self._folder / "report.txt")
        with tarfile.open(draft, "w:gz", compresslevel=1) as archive:
            archive.add(self.outputs, "outputs")
        draft.replace(self._folder / "outputs.tar.gz")
