"""No secret reaches anything that others can read, and a bundle holds only what is meant to be shared."""

import base64
import os
import shutil
import stat
import subprocess
import tarfile

import pytest

import fake_python
from harness import BINARY, Envforge
from lab_site import needs_root, public_folder
from two_indexes import running_lab

SECRET = "Pl4nt3dS3cr3t"
SOMEONE = {"user": 4711, "group": 4711, "extra_groups": []}
GIT = "git -c user.name=a -c user.email=a@example.invalid"
PACKAGE = (
    '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    '[project]\nname = "mine"\nversion = "1.0"\n'
)
DOCKERFILE = f"""FROM python:3.11
ARG KEY={SECRET}a TOKEN={SECRET}b
ENV HF_TOKEN=hf_{SECRET}c WANDB_API_KEY={SECRET}d COPY=$TOKEN OMP_NUM_THREADS=2
ENV AWS_SECRET_ACCESS_KEY {SECRET}e
ENV TRACKER=https://me:{SECRET}f@tracker.example.invalid
ENV PIP_EXTRA_INDEX_URL=https://me:{SECRET}g@one.example.invalid/simple
RUN pip install six --extra-index-url https://me:$KEY@two.example.invalid/simple \\
    git+https://{SECRET}h@git.example.invalid/tool.git
RUN conda install -c https://me:{SECRET}i@conda.example.invalid/lab jq && tool login $TOKEN
RUN mysql -u root -p{SECRET}k && sshpass -p {SECRET}l ssh host
RUN curl -H "Authorization: Bearer {SECRET}j" https://example.invalid
"""


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def leaks_in(folder, own_files):
    """The files that hold the secret, and that any other user could open."""
    found = []
    for place, folders, files in os.walk(folder):
        folders[:] = [each for each in folders if os.lstat(f"{place}/{each}").st_mode & 0o011]
        for path in (folder / place / each for each in files):
            is_open = not path.is_symlink() and mode_of(path) & 0o044 and path not in own_files
            if is_open and SECRET.encode() in path.read_bytes():
                found.append(path)
    return found


def write_package(envforge):
    envforge.write("mine/pyproject.toml", PACKAGE)
    envforge.write("mine/backend.py", fake_python.BACKEND)
    name, data = fake_python.wheel("mine", "1.0", {"mine.py": "text = 'mine'"})
    (envforge.folder / "mine" / name).write_bytes(data)
    return envforge.folder / "mine"


def plant_everywhere(lab):
    envforge = lab.envforge
    url = lab.private.server.url.replace("://", f"://me:{SECRET}@")
    for name in ("indexed", "bound", "required", "remote"):
        lab.private.wheel(name, "1.0")
    fake_python.publish_channel(lab.private.root / "channel", [("program", "1.0", []), ("other", "1.0", [])])
    (write_package(envforge) / ".env").write_text(f"KEY={SECRET}")
    envforge.env["UV_DEFAULT_INDEX"] = lab.public.url.replace("://", f"://site:{SECRET}@")
    envforge.env["MY_TOKEN"] = SECRET
    files = [
        envforge.folder / "mine/.env",
        envforge.write("more.txt", f"--extra-index-url {url}/simple\nrequired\n"),
    ]
    manifest = lab.manifest(f"""# The password is {SECRET}.
notes: "Log in with token={SECRET}"
indexes: ['{url}/simple', {{url: '{url}/simple', packages: [bound]}}]
find_links: ['{url}/pypi/']
channels: ['{url}/channel']
conda: [program, '{url}/channel::other']
requirements: [more.txt]
pip: [indexed, bound, ./mine, 'remote @ {url}/pypi/remote-1.0-py3-none-any.whl']
env:
  HF_TOKEN: hf_{SECRET}
  DB_PASSWORD: {SECRET}
  MLFLOW_TRACKING_URI: 'https://me:{SECRET}@tracker.example.invalid'
  DATA_URL: 'https://data.example.invalid/set?sig={SECRET}'
  AZURE_STORAGE_CONNECTION_STRING: 'AccountName=a;AccountKey={SECRET}==;'
  OMP_NUM_THREADS: '2'
build: [{{name: login, run: 'API_KEY={SECRET} env'}}]
""")
    return [*files, manifest]


@pytest.mark.parametrize("mode", [0o644, 0o600])
def test_a_secret_that_is_planted_everywhere_reaches_nothing_that_others_can_read(indexes, mode):
    envforge = indexes.envforge
    own_files = plant_everywhere(indexes)
    own_files[-1].chmod(mode)
    indexes.public.wheel("words", "1.0")
    said = envforge("create", status=2).said
    commands = """plan; lock --allow-build --verbose; create --allow-build --verbose; add words; update;
        drop words; info demo; list; packages demo; diff demo envforge.lock; diff demo@1 demo; check demo;
        audit demo; verify demo; build demo; regenerate demo; rollback demo; doctor; doctor demo;
        gc --dry-run; lock --relax; run -- true; doctor demo --report; runbook; runbook demo -o page.md;
        bundle envforge.yaml all.tar --allow-build; mirror envforge.yaml copy --allow-build;
        export demo --format requirements; export demo --format conda; export demo --format docker;
        export demo --format apptainer; export demo -o Dockerfile"""
    for command in commands.split(";"):
        said += envforge(*command.split()).said
        if command.split()[0] not in ("run", "rollback") and "--report" not in command:
            said += envforge(*command.split(), "--json", status=None).said
    assert SECRET not in said and base64.b64encode(f"me:{SECRET}".encode()).decode() not in said
    assert all(name in said for name in ("HF_TOKEN", "DB_PASSWORD", "MLFLOW_TRACKING_URI", "mine/.env"))
    assert leaks_in(envforge.folder, own_files) == []
    for file in ("all.tar", "page.md", "Dockerfile", "envforge.lock"):
        assert SECRET.encode() not in (envforge.folder / file).read_bytes()
    assert mode_of(own_files[-1]) == mode
    assert envforge("run", "demo", "--", "printenv", "DB_PASSWORD").out == SECRET + "\n"
    Envforge(envforge.folder / "elsewhere")(
        "create", "--bundle", envforge.folder / "all.tar", "--allow-build"
    )


def test_a_manifest_from_a_dockerfile_has_no_secret_and_names_each(envforge):
    envforge.write("Dockerfile", DOCKERFILE)
    for source in ("Dockerfile", "."):
        done = envforge("import", source)
        assert SECRET not in done.said and "OMP_NUM_THREADS" in done.out and "two.example.invalid" in done.out
        for name in ("HF_TOKEN", "WANDB_API_KEY", "COPY", "AWS_SECRET_ACCESS_KEY", "TRACKER", "one.example"):
            assert name in done.err


@pytest.mark.parametrize("name", ["SORT_KEY", "PAD_TOKEN", "MAX_TOKENS", "GOOGLE_APPLICATION_CREDENTIALS"])
def test_a_variable_that_only_sounds_like_a_secret_is_kept(envforge, name):
    envforge.write("Dockerfile", f"FROM python:3.11\nENV {name}=some.json\nRUN pip install six\n")
    assert name in envforge("import", "Dockerfile").out


def test_a_manifest_that_needs_an_imported_password_is_private(envforge):
    envforge.write("requirements.txt", f"-i https://me:{SECRET}@lab.example.invalid/simple\nsix\n")
    envforge("import", "requirements.txt", "-o", "envforge.yaml")
    assert mode_of(envforge.folder / "envforge.yaml") == 0o600


@pytest.fixture
def shared_lab():
    with public_folder() as folder:
        envforge = Envforge(folder)
        envforge.binary = shutil.copy(BINARY, folder)
        with running_lab(envforge) as lab:
            yield lab


@needs_root
def test_another_user_runs_an_environment_without_its_private_variables(shared_lab):
    envforge = shared_lab.envforge
    manifest = shared_lab.manifest(f"env: {{ODD_NAME: {SECRET}, OMP_NUM_THREADS: '2'}}\n")
    manifest.chmod(0o600)
    envforge("create", "--allow-build", "--no-check")
    assert leaks_in(envforge.folder, []) == []
    seen = envforge("run", "demo", "--", "env", **SOMEONE)
    assert SECRET not in seen.out and "OMP_NUM_THREADS=2" in seen.out and "private to its owner" in seen.err
    for command in ("info demo", "verify demo", "export demo --format docker"):
        assert SECRET not in envforge(*command.split(), **SOMEONE).said

    os.chown(manifest, 0, 4711)
    manifest.chmod(0o640)
    envforge("create", "--no-check")
    assert SECRET in envforge("run", "demo", "--", "env", **SOMEONE).out
    assert SECRET not in envforge("run", "demo", "--", "env", user=4712, group=4712, extra_groups=[]).out


@needs_root
def test_a_rewritten_file_keeps_its_mode_and_its_owner(indexes):
    indexes.public.wheel("words", "1.0")
    indexes.lock("pip: [words==1.0]\n")
    files = {indexes.manifest("pip: [words==0.9]\n"): 0o600, indexes.envforge.folder / "envforge.lock": 0o664}
    for file, mode in files.items():
        os.chown(file, 4711, 4712)
        file.chmod(mode)
    for command in (["lock", "--relax"], ["drop", "words", "--no-check"]):
        before = [file.read_text() for file in files]
        indexes.envforge(*command)
        assert before[0] != next(iter(files)).read_text()
        assert [(mode_of(file), file.stat().st_uid, file.stat().st_gid) for file in files] == [
            (mode, 4711, 4712) for mode in files.values()
        ]


def packed(envforge, **options):
    report = envforge.json("bundle", "envforge.yaml", "all.tar", "--allow-build", **options)
    with tarfile.open(envforge.folder / "all.tar") as archive:
        names = {
            name.removeprefix("project/") for name in archive.getnames() if name.startswith("project/mine")
        }
    assert names == set(report["project_files"])
    return {
        name.removeprefix("mine/") for name in names if not name.endswith((".whl", ".toml", "backend.py"))
    }


@pytest.mark.parametrize("repository", [".", "mine", None])
def test_a_bundle_holds_what_git_would_track(indexes, repository):
    envforge, mine = indexes.envforge, write_package(indexes.envforge)
    for name in ("data/p.csv", "code.py", "new.py", ".env.local", ".env.example", "sub/a.py", "sub/b.log"):
        envforge.write("mine/" + name, name)
    envforge.write("mine/.gitignore", "data/\n*.log\n/scratch\n")
    envforge.write("mine/deploy", "-----BEGIN OPENSSH PRIVATE KEY-----\nmade up\n")
    for link, target in (
        ("alias.py", "code.py"),
        ("hidden.csv", "data/p.csv"),
        ("scratch", "/etc"),
        ("loop", "."),
    ):
        (mine / link).symlink_to(target)
    if repository:
        subprocess.run("git init -q", shell=True, cwd=envforge.folder / repository, check=True)
        subprocess.run(
            f"git add code.py && {GIT} commit -qm a && git config core.fsmonitor 'touch ran #'",
            shell=True,
            cwd=mine,
            check=True,
        )
    indexes.manifest("pip: [./mine]\n")
    assert packed(envforge) == {".gitignore", "code.py", "alias.py", "new.py", ".env.example", "sub/a.py"}
    assert not list(envforge.folder.rglob("ran"))


@pytest.mark.parametrize("body", ["pip: [./mine]\n", "build: [{name: a, run: 'true', inputs: [mine/key]}]\n"])
@pytest.mark.parametrize("target", ["/etc/passwd", "/etc", "../../outside"])
def test_a_link_that_leads_outside_is_refused(indexes, body, target):
    (write_package(indexes.envforge) / "key").symlink_to(target)
    indexes.manifest(body)
    said = indexes.envforge("bundle", "envforge.yaml", "all.tar", "--allow-build", status=2).err
    assert "mine/key leads to" in said and not (indexes.envforge.folder / "all.tar").exists()


def test_a_large_file_goes_into_a_bundle_without_going_into_memory(indexes):
    with indexes.envforge.write("weights.bin", "").open("wb") as file:
        file.truncate(400_000_000)
    indexes.lock("build: [{name: a, run: 'true', inputs: [weights.bin]}]\n")
    process = indexes.envforge.start("bundle", "envforge.yaml", "all.tar")
    _, status, usage = os.wait4(process.pid, 0)
    said = "".join(process.communicate())
    assert status == 0 and "weights.bin  (400 MB)" in said and usage.ru_maxrss < 300_000
    (indexes.envforge.folder / "all.tar").unlink()


@pytest.mark.parametrize("where", ["named", "in the project", "elsewhere"])
def test_doctor_hides_the_secrets_that_only_a_manifest_or_a_variable_shows(project, where):
    with project.manifest.open("a") as manifest:
        manifest.write("env: {WANDB_API_KEY: hiddenwordsone}\ntasks: {go: fit --password hiddentwo2}\n")
    project("create", "--no-check", "--allow-build")
    if where == "elsewhere":
        project.manifest.unlink()
    logged = ["hiddenwordsone", "hiddentwo2", "hiddenthree", "hidden%2Ffour%3D", "hiddenfive"]
    env = {
        "MY_TOKEN": "hiddenthree",
        "API_KEY": "hidden/four=",
        "MY_WEBHOOK": "http://localhost/a/hiddenfive",
    }
    project.envforge.write("log", f"RuntimeError: login failed for {' '.join(logged)}\n")
    name = ["demo"] if where == "named" else []
    said = project("doctor", *name, "--log", "log", "--report", env=env, status=None)
    page = (project.envforge.folder / "envforge-report.md").read_text()
    assert "login failed for" + " <secret>" * len(logged) in page
    assert not [secret for secret in logged if secret in page + said.out]
