"""Runs envforge on this machine's own GPUs, CUDA and PyTorch, with no network.

It ends with 0 if everything has passed on a GPU, 1 if a stage has failed, 2 for a wrong option, and 3 if
nothing has failed but no GPU was tested or the time ran out.
"""

from __future__ import annotations

import argparse
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import stages
from machine import find_cuda
from report import Report
from runner import Runner

ROOT = Path(__file__).resolve().parents[2]
NEEDED_BYTES = 25e9


def seconds(text: str) -> int:
    if not text.isdigit() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text} is not a whole number of seconds above zero")
    return int(text)


def absolute(text: str) -> Path:
    return Path(os.path.abspath(text))


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("scripts/gpu-check", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("--cuda-home", metavar="DIR", type=absolute, action="append", default=[], help="a toolkit to prefer")
    add("--python", metavar="EXE", help="the Python that has PyTorch (default: python3)")
    add("--forward-compat", metavar="DIR", type=absolute, help="NVIDIA's libraries (default: CUDA's compat)")
    add("--binary", metavar="FILE", type=absolute, help="an envforge to use in place of the kit's")
    add(
        "--out",
        metavar="DIR",
        type=absolute,
        default=os.environ.get("OUT", "gpu-report"),
        help="for the results (default: gpu-report)",
    )
    add(
        "--load",
        metavar="SECONDS",
        type=seconds,
        default=20,
        help="how long the load test runs (default: 20)",
    )
    add("--limit", metavar="SECONDS", type=seconds, default=480, help="how long all may take (default: 480)")
    return parser


def find_program(work: Path) -> Path:
    """It is in the kit that holds this script, or else in the checkout's packed kit or its build."""
    if (ROOT / "clients").is_dir():
        return ROOT / "bin/envforge"
    if (ROOT / "build/gpu-kit.tar.xz").exists():
        # Small images have Python's lzma more often than they have xz.
        subprocess.run(
            [sys.executable, "-W", "ignore", "-m", "tarfile", "-e", ROOT / "build/gpu-kit.tar.xz", work],
            check=True,
        )
        return work / "gpu-kit/bin/envforge"
    return ROOT / "build/envforge"


def check_machine(parser: argparse.ArgumentParser, options: argparse.Namespace, work: Path) -> int:
    program = options.binary or find_program(work)
    if not os.access(program, os.X_OK) or not program.is_file():
        parser.error(
            f"there is no program {program}; run scripts/gpu-check --pack on a machine that can build"
        )
    for home in options.cuda_home:
        if not home.is_dir():
            parser.error(f"{home} is not a folder; give --cuda-home the folder that holds CUDA's lib64")
    cuda = find_cuda(options.cuda_home)
    if not cuda.homes:
        parser.error(
            "no CUDA was found; name a toolkit with --cuda-home, or the Python that has PyTorch with --python"
        )
    try:
        report = Report(options.out, work / "outputs")
    except OSError as error:
        parser.error(f"cannot write to {options.out} ({error.strerror}); name another folder with --out")
    if (free := shutil.disk_usage(work).free) < NEEDED_BYTES:
        report.say(
            "Warning", f"only {free / 1e9:.1f} GB is free in {work.parent}; if that runs out, set TMPDIR"
        )
    runner = Runner(program, work, report, options.limit)
    try:
        stages.run_all(runner, cuda, options.load, options.forward_compat)
    except KeyboardInterrupt:
        report.say_cut_off()
    return report.finish()


def main() -> int:
    parser = make_parser()
    options = parser.parse_args()
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    if not re.fullmatch(r"[\w/.+-]+", tempfile.gettempdir()):
        parser.error(
            f"nvcc cannot work in {tempfile.gettempdir()}; set TMPDIR to a path with no space or quote"
        )
    work = Path(tempfile.mkdtemp(prefix="gpu-check-"))
    try:
        return check_machine(parser, options, work)
    finally:
        # The store's folders are read-only.
        subprocess.run(["chmod", "-R", "u+w", work], check=False, capture_output=True)
        shutil.rmtree(work, ignore_errors=True)


if __name__ == "__main__":
    sys.exit(main())
