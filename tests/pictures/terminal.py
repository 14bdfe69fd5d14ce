"""Records a command in a terminal of 80 columns, and draws the recording as SVG."""

import json
import shutil
import subprocess
import time

import pexpect

SPEED = 4
LONGEST_WAIT = 1
SHORTEST_FRAME = 0.25


def record(shown, command, folder, env):
    """Returns pairs of a time and a text. Each question is answered with yes."""
    events = [(0.5 + 0.05 * index, letter) for index, letter in enumerate(f"$ {shown}")]
    clock = events[-1][0] + 0.5
    events.append((clock, "\r\n"))
    env = {**env, "TERM": "xterm-256color", "LANG": "C.UTF-8"}
    child = pexpect.spawn(
        command[0], command[1:], cwd=folder, env=env, dimensions=(24, 80), encoding="utf-8", timeout=900
    )
    last = time.monotonic()
    while True:
        try:
            text = child.read_nonblocking(1 << 16, 900)
        except pexpect.EOF:
            break
        clock += min((time.monotonic() - last) / SPEED, LONGEST_WAIT)
        last = time.monotonic()
        events.append((clock, text))
        if "[y/N]" in text:
            clock += 2
            child.sendline("y")
    child.close()
    assert child.exitstatus == 0, "".join(text for _, text in events)
    return events


def draw(events, rows, picture, work, moving):
    cast = work / "terminal.cast"
    lines = [{"version": 2, "width": 80, "height": rows}, *([time, "o", text] for time, text in events)]
    cast.write_text("".join(json.dumps(line) + "\n" for line in lines))
    render = ["termtosvg", "render", cast]
    style = ["--template", "window_frame", "--min-frame-duration", str(int(SHORTEST_FRAME * 1000))]
    if moving:
        subprocess.run([*render, picture, *style, "--loop-delay", "8000"], check=True)
        return
    frames = work / "frames"
    shutil.rmtree(frames, ignore_errors=True)
    subprocess.run([*render, frames, *style, "--still-frames"], check=True)
    shutil.copy(max(frames.iterdir()), picture)
