"""Old generations go by themselves, and `list` says how much room the rest takes."""

import subprocess

from harness import STACK


def change(envforge, number, **options):
    return envforge.create(STACK + f"env: {{N: '{number}'}}\n", "--no-check", "--allow-build", **options)


def test_three_rollbacks_stay_possible(envforge):
    for number in range(6):
        change(envforge, number)
    assert envforge.generations() == [3, 4, 5, 6]
    for _ in range(3):
        envforge("rollback", "demo")
    assert envforge("run", "demo", "--", "printenv", "N").out == "2\n"
    change(envforge, 6)
    assert envforge.generations() == [3, 4, 5, 6, 7]


def test_a_job_and_the_files_of_the_user_are_safe(envforge):
    envforge.env["ENVFORGE_KEEP_GENERATIONS"] = "0"
    change(envforge, 1)
    job = envforge.start("run", "demo", "--", "sh", "-c", "echo; cat", stdin=subprocess.PIPE)
    job.stdout.readline()
    change(envforge, 2)
    change(envforge, 3)
    assert envforge.generations() == [1, 3]
    (envforge.home / "generations/demo/1/weights").write_text("late work")
    job.communicate()
    change(envforge, 4)
    assert envforge.generations() == [4]
    carried = envforge.path() / "weights"
    assert b"late work" in envforge.rescued() or carried.read_text() == "late work"


def test_the_setting_and_a_shared_home_keep_all(envforge):
    for number in range(5):
        change(envforge, number, env={"ENVFORGE_KEEP_GENERATIONS": "all"})
    change(envforge, 5, env={"ENVFORGE_SHARED_STORE": str(envforge.home)})
    assert len(envforge.generations()) == 6
    assert "give a number" in change(envforge, 6, env={"ENVFORGE_KEEP_GENERATIONS": "few"}, status=2).err


def bytes_in(*folders):
    files = [path.lstat() for folder in folders for path in folder.rglob("*") if not path.is_dir()]
    return sum({each.st_ino: each.st_size for each in files}.values())


def test_the_size_counts_every_generation_once(project):
    envforge = project.envforge
    for number in range(3):
        project.publish("table", f"{number}.0", {"table.py": f"# {str(number) * 3_000_000}"})
        project("add", f"table=={number}.0", "--no-check")
    project("add", "six", "--no-check")
    used = bytes_in(envforge.home / "generations", envforge.home / "store/v1")
    listed = project.json("list")
    assert listed["files_checked"] and abs(listed["environments"][0]["own_bytes"] - used) < used / 50

    for number in range(25):
        envforge.create(STACK, "--no-check", name=f"small{number}")
    exact, quick = project.json("list", "--files"), project.json("list")
    assert exact["files_checked"] and not quick["files_checked"]
    for one, other in zip(exact["environments"], quick["environments"], strict=True):
        assert abs(one["own_bytes"] - other["own_bytes"]) < one["own_bytes"] / 20
