"""Runs a stage's command in the time that is left, saves its output, and finds why it has failed."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import signal
import subprocess
import textwrap
import time
from pathlib import Path
from typing import Any, Callable, Sequence, Union

from report import Report, Result

Word = Union[str, Path]
# It reads a stage's output, and returns a remark for the report. It raises Unexpected to fail the stage.
Reader = Callable[[str], str]

# Ending the last stage and deleting the environments take this long.
CLEAN_UP_SECONDS = 20


class Unexpected(Exception):
    """The command has ended well, but its output is not what it should be."""


def findings_in(value: Any) -> list[dict[str, str]]:
    if isinstance(value, dict) and "severity" in value:
        return [value]
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else []
    return [finding for each in inner for finding in findings_in(each)]


def cause_of(out: str, log: str) -> str:
    """The errors that envforge has found, and the end of what the command has printed."""
    try:
        errors = [each for each in findings_in(json.loads(out)) if each["severity"] == "error"]
        found = [f"[{each['cause']}] {each['message']}\nfix: {each['fix']}" for each in errors]
        lines = "\n".join(dict.fromkeys(found)).splitlines()[:12] + ([] if errors else log.splitlines()[-10:])
    except ValueError:
        lines = out.splitlines()[-6:] + log.splitlines()[-10:]
    return "\n".join(
        textwrap.shorten(line, 600) if len(line) > 600 else line for line in lines if line.strip()
    )


def stop(process: subprocess.Popen[bytes]) -> None:
    for how in (signal.SIGTERM, signal.SIGKILL):
        # A process that hangs in the driver cannot be killed, and must not hold up the report.
        with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, how)
            process.wait(3)


class Runner:
    def __init__(self, program: Path, work: Path, report: Report, limit: int) -> None:
        self.program = program
        self.work = work
        self.report = report
        self._end = time.monotonic() + max(limit - CLEAN_UP_SECONDS, limit / 2)
        # One stage that hangs must leave time for the others.
        self._longest_stage = limit * 0.4
        clients = program.parent.parent / "clients/bin"
        self._env = {**os.environ, "ENVFORGE_HOME": str(work / "home"), "PYTHONUNBUFFERED": "1"}
        self._env["TMPDIR"] = str(work)
        # PyTorch fails if it cannot tell the user's name, as in a container that has no entry for the user.
        self._env.setdefault("USER", str(os.getuid()))
        if clients.is_dir():
            self._env["PATH"] = f"{clients}:{os.environ.get('PATH', os.defpath)}"

    def output_of(self, file: str) -> str:
        path = self.report.outputs / file
        return path.read_text("utf-8", "replace") if path.exists() else ""

    def skip(self, stage: str, reason: str) -> None:
        self.report.end(stage, Result.SKIPPED, f": {reason}")

    def envforge(
        self, file: str, *arguments: Word, read: Reader | None = None, if_not: Result = Result.FAILED
    ) -> bool:
        return self.run(file, [self.program, *arguments], read, if_not)

    def run(
        self, file: str, command: Sequence[Word], read: Reader | None = None, if_not: Result = Result.FAILED
    ) -> bool:
        """The stage is named after `file`, which gets its output. Returns whether it has passed."""
        stage, started = Path(file).stem, time.monotonic()
        allowed = min(self._end - started, self._longest_stage)
        if allowed <= 0:
            self.report.end(stage, Result.OUT_OF_TIME, ": no time was left; raise --limit")
            return False
        self.report.begin(stage)
        result, remark, cause = Result.PASSED, "", ""
        try:
            status = self._start_and_wait(file, command, allowed)
            if status != 0:
                result, remark = if_not, f" with status {status}"
            elif read:
                remark = read(self.output_of(file))
                remark = remark and ": " + remark
        except subprocess.TimeoutExpired:
            is_hung = allowed == self._longest_stage
            result, remark = (
                if_not if is_hung else Result.OUT_OF_TIME,
                ": it was stopped; raise --limit if it is only slow",
            )
        except (Unexpected, OSError) as error:
            result, remark = if_not, f": {error}"
        except (ValueError, LookupError) as error:
            result, remark = if_not, f": its output cannot be read ({error!r})"
        if result is not Result.PASSED:
            cause = cause_of(self.output_of(file), self.output_of(stage + ".log"))
            if shutil.disk_usage(self.work).free < 100e6:
                cause += f"\nThe disk of {self.work.parent} is full; set TMPDIR to a larger one"
        self.report.end(stage, result, f"{remark} ({time.monotonic() - started:.0f} s)", cause)
        return result is Result.PASSED

    def _start_and_wait(self, file: str, command: Sequence[Word], seconds: float) -> int:
        path = self.report.outputs / file
        with path.open("wb") as out, path.with_suffix(".log").open("wb") as log:
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=log,
                cwd=self.work,
                env=self._env,
                start_new_session=True,
            )
        try:
            return process.wait(seconds)
        finally:
            if process.returncode is None:
                stop(process)
