"""A site's proxies, certificates and indexes apply to every downloader. Its other settings change nothing."""

import hashlib
import os
import shutil

import pytest

import fake_python
import fakes
from harness import BINARY, CLIENTS, SOURCE, STACK, Envforge
from lab_site import public_folder
from proxy import HOSTS, Proxy, make_authority

PACKAGES = f"https://{HOSTS[0]}"
BODY = STACK + fake_python.MANIFEST
HOST = ("--gpu", "8.6", "--driver", "580")
OVERRIDES = """
override-dependencies = ["words==0.9"]
constraint-dependencies = ["words<1"]
exclude-dependencies = ["words"]
exclude-newer = "1999-01-01T00:00:00Z"
resolution = "lowest"
offline = true
find-links = ["decoys"]
[pip]
universal = true
target = "elsewhere"
no-deps = true
"""


@pytest.fixture
def place():
    with public_folder() as folder:
        yield folder


@pytest.fixture
def served(place, python_mirror):
    root = shutil.copytree(python_mirror, place / "served")
    fake_python.publish_wheel(root, "words", "0.9", {"words.py": "text = 'stale'"})
    fake_python.write_index(root, {})
    return root


@pytest.fixture
def proxy(place, served):
    authority, context = make_authority(place)
    with Proxy(served, context) as running:
        running.authority = authority
        yield running


def behind(proxy, envforge):
    """Names the indexes, and leaves it to the test to name the proxy and the authority."""
    del envforge.env["https_proxy"]
    envforge.env.update(ENVFORGE_NVIDIA_URL=f"https://{HOSTS[1]}/nvidia", ENVFORGE_RETRIES="0")
    envforge.write("sysroot/etc/pip.conf", f"[global]\nindex-url = {PACKAGES}/simple\n")
    envforge.write("sysroot/etc/conda/.condarc", f"channel_alias: {PACKAGES}\n")
    return envforge


def from_folders(envforge, served):
    envforge.with_clients().env.update(
        UV_DEFAULT_INDEX=(served / "simple").as_uri(),
        CONDA_CHANNEL_ALIAS=served.as_uri(),
        ENVFORGE_NVIDIA_URL=str(served / "nvidia"),
    )
    return envforge


def script(path, text):
    fakes.put(path, f"#!/bin/sh\n{text}\n".encode())
    path.chmod(0o755)
    return path


def install_old_clients(place, served):
    """PATH gets old clients, and the channel gets the new ones."""
    for name in ("micromamba", "uv"):
        shutil.copy(CLIENTS / name, place / name)
    script(
        place / "old/micromamba",
        "case $* in --version) echo 1.5.12;; *--skip-run-link*) exit 109;;\n"
        f'*) exec {place}/micromamba "$@";; esac',
    )
    script(place / "old/uv", "echo uv 0.6.10")
    fake_python.add_to_channel(
        served / "conda-forge",
        [
            (name, "99.0", {f"bin/{name}": f'#!/bin/sh\nexec {place / name} "$@"\n'.encode()})
            for name in ("micromamba", "uv")
        ],
    )
    return place / "old"


def test_an_awkward_site_gives_the_lock_of_a_clean_one(place, served, proxy, driver, tmp_path):
    old_clients = install_old_clients(place, served)
    clean = from_folders(Envforge(tmp_path), served)
    clean("lock", clean.manifest(BODY), *HOST)

    envforge = behind(proxy, Envforge(place / "user", driver=shutil.copytree(driver, place / "driver", True)))
    envforge.with_gpu().binary = shutil.copy(BINARY, place / "envforge")
    envforge.home = envforge.folder / "home #1 50%" / ("long" * 50)
    envforge.env.update(
        ENVFORGE_HOME=str(envforge.home),
        PATH=f"{old_clients}:/usr/bin:/bin",
        UV_EXCLUDE=str(envforge.write("excluded.txt", "words\n")),
        PIP_REQUIRE_VIRTUALENV="1",
        CONDA_SUBDIR="osx-arm64",
        MAMBA_DRY_RUN="true",
    )
    envforge.write(
        "user/.config/pip/pip.conf",
        f"[global]\nproxy = {proxy.with_password}\ncert = {proxy.authority}\nno-binary = :all:\n",
    )
    envforge.write("user/.condarc", f"pkgs_dirs: [{envforge.folder}/pkgs]\npinned_packages: [python<3]\n")
    envforge.write("user/.config/uv/uv.toml", OVERRIDES)
    envforge.write("uv.toml", OVERRIDES)
    fake_python.publish_wheel(envforge.folder, "words", "9.0", {})
    (envforge.folder / "pypi").rename(envforge.folder / "user/.config/uv/decoys")
    envforge.manifest(BODY)
    user = {"umask": 0o077}
    if os.geteuid() == 0:
        user.update(user=4711, group=4711, extra_groups=[])
        for path in [envforge.folder, *envforge.folder.rglob("*")]:
            os.lchown(path, 4711, 4711)

    said = envforge("lock", "demo.yaml", *HOST, **user).said
    assert (envforge.folder / "demo.lock").read_text() == (clean.folder / "demo.lock").read_text()
    said += envforge("create", "demo.yaml", "--locked", "-v", **user).said
    assert envforge("run", "demo", "python", *fake_python.HELLO, **user).out == "hello\n"
    said += envforge("mirror", "demo.yaml", "lab", "-v", **user).said
    said += envforge("regenerate", "demo", **user).said
    said += envforge("doctor", status=None, **user).said

    assert proxy.clients("/nvidia/") == {"envforge"}
    assert proxy.clients("/pypi/") >= {"uv", "pip"}
    assert proxy.clients("/conda-forge/linux-64/python") == {"mamba"}
    assert not proxy.refused
    assert "p%40ss" not in said
    assert not (envforge.folder / "pkgs").exists()
    for path in [envforge.folder / "lab", *(envforge.folder / "lab").rglob("*")]:
        needed = 0o005 if path.is_dir() or (path.parent.name == "tools" and not path.suffix) else 0o004
        assert path.stat().st_mode & needed == needed, path

    # A node has only the old clients and the mirror.
    node = Envforge(tmp_path / "node", envforge.folder / "lab")
    node.env["PATH"] = envforge.env["PATH"]
    node.write("demo.lock", (envforge.folder / "demo.lock").read_text())
    node.create(BODY, "--locked", *HOST)
    assert node("run", "demo", "python", *fake_python.HELLO).out == "hello\n"


# Each place names the proxy or the authority for one client, and must serve all three.
WAYS = {
    "variables": ({"HTTPS_PROXY": "{proxy}", "REQUESTS_CA_BUNDLE": "{ca}"}, {}),
    "pip's variables": ({"PIP_PROXY": "{proxy}", "PIP_CERT": "{ca}"}, {}),
    "condarc": (
        {"PROXY": "{proxy}"},
        {"user/.condarc": "proxy_servers:\n  https: ${{PROXY}}\nssl_verify: {ca}\n"},
    ),
    "an installation's condarc": (
        {"MAMBA_ROOT_PREFIX": "{folder}/mamba", "SSL_CERT_DIR": "{folder}/certificates"},
        {"mamba/condarc.d/site.yaml": "proxy_servers: {{all: '{proxy}'}}\n"},
    ),
    "uv.toml": (
        {},
        {"sysroot/etc/uv/uv.toml": f'https-proxy = "{{proxy}}"\nallow-insecure-host = {list(HOSTS)}\n'},
    ),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_setting_for_one_client_serves_all(envforge, proxy, way):
    behind(proxy, envforge.with_clients())
    values = {"proxy": proxy.with_password, "ca": proxy.authority, "folder": envforge.folder}
    envforge.write("certificates/site.pem", proxy.authority.read_text())
    envforge.env.update({name: text.format(**values) for name, text in WAYS[way][0].items()})
    for name, text in WAYS[way][1].items():
        envforge.write(name, text.format(**values))
    envforge("create", envforge.manifest(BODY), *HOST)
    assert proxy.clients("/") == {"envforge", "mamba", "uv"}


def test_each_refusal_by_the_proxy_is_explained(envforge, proxy):
    behind(proxy, envforge.with_clients())

    def said(body=STACK, **env):
        return envforge("lock", envforge.manifest(body), *HOST, status=1, env=env).err

    assert "the proxy answered HTTP 407" in said(https_proxy=proxy.url)
    assert "USER:PASSWORD@" in said(https_proxy=proxy.url)
    assert "SSL_CERT_FILE" in said(https_proxy=proxy.with_password)
    assert "PIP_CERT names the certificates /gone.pem" in said(https_proxy=proxy.url, PIP_CERT="/gone.pem")
    blocked = said(https_proxy=proxy.with_password, ENVFORGE_NVIDIA_URL="https://other.site.test")
    assert "ask the proxy's administrator" in blocked
    of_conda = said("source: conda-forge\n", https_proxy=proxy.with_password)
    assert f"conda channels {PACKAGES} (from {envforge.folder}/sysroot/etc/conda/.condarc)" in of_conda
    assert "log_history" not in of_conda


@pytest.mark.parametrize(
    "text",
    [
        "custom_channels:\n  conda-forge: {root}\n",
        "channels:\n  - {root}/conda-forge/\n  - defaults\n",
        "mirrored_channels:\n  conda-forge: [{root}/missing, {root}/conda-forge]\n",
        "\ufeff# caf\u00e9\r\nchannel_alias: '{root}/'\r\n",
    ],
)
def test_each_way_to_name_a_copy_of_conda_forge(envforge, served, text):
    del from_folders(envforge, served).env["CONDA_CHANNEL_ALIAS"]
    envforge.write("user/.condarc", text.format(root=served.as_uri()))
    envforge("create", envforge.manifest(BODY), *HOST)
    assert "source: conda-forge" in (envforge.folder / "demo.lock").read_text()


def test_a_file_that_cannot_be_read_stops_the_clients_but_not_a_mirror(envforge, served):
    from_folders(envforge, served).write("user/.config/uv/uv.toml", "index-url = \n")
    assert "uv/uv.toml:1" in envforge("lock", envforge.manifest(BODY), *HOST, status=2).err
    assert "uv/uv.toml:1" in envforge("doctor").out
    envforge.create(BODY, *HOST, mirror=served)


@pytest.mark.parametrize("value", ['"https://a.test"', "https://a.test  # ours", "\u00a0https://a.test"])
def test_an_address_that_pip_would_misread_is_refused(envforge, served, value, wording):
    from_folders(envforge, served).write("user/.pip/pip.conf", f"[global]\nindex-url = {value}\n")
    wording.check(envforge("lock", envforge.manifest(BODY), status=2))


def test_doctor_shows_what_is_in_force_and_what_is_not(envforge):
    del envforge.env["https_proxy"]
    pip = envforge.write(
        "user/.pip/pip.conf",
        "[install]\nindex-url = https://me:secret@a.test/simple\n"
        "proxy = me:secret@b.test:3128\nuser = true\n",
    )
    envforge.write("sysroot/etc/pip.conf", "[global]\nindex-url = https://lower.test/simple\n")
    envforge.env.update(UV_OVERRIDE="x.txt", UV_INDEX_LAB_PASSWORD="secret")
    site = envforge.json("doctor")["site"]
    assert {"setting": "Python index", "value": "https://a.test/simple", "origin": str(pip)} in site[
        "settings"
    ]
    assert {"setting": "proxy for https", "value": "http://b.test:3128", "origin": str(pip)} in site[
        "settings"
    ]
    assert [each["setting"] for each in site["ignored"]] == ["UV_OVERRIDE", "user"]
    shown = envforge("doctor").out
    assert "https://a.test/simple" in shown and "UV_OVERRIDE" in shown
    assert "secret" not in shown and "lower.test" not in shown
    envforge("doctor", "--report")
    assert "a.test" not in (envforge.folder / "envforge-report.md").read_text()


def test_an_extra_index_supplies_its_own_packages_whatever_pypi_has(envforge, served, place):
    extra = place / "extra"
    fake_python.publish_wheel(extra, "private", "1.0", {})
    fake_python.publish_wheel(extra, "words", "1.0+cu118", {})
    fake_python.publish_wheel(served, "private", "66.6", {})
    for root in (extra, served):
        fake_python.write_index(root, {})
    from_folders(envforge, served).env["PIP_EXTRA_INDEX_URL"] = (extra / "simple").as_uri()
    envforge("create", envforge.manifest(BODY.replace("[greeting]", "[greeting, private]")), *HOST)
    lock = (envforge.folder / "demo.lock").read_text()
    assert "private-1.0-" in lock and "words-1.0+cu118-" in lock


def test_links_count_only_in_the_place_of_an_index(envforge, served):
    del from_folders(envforge, served).env["UV_DEFAULT_INDEX"]
    envforge.write("user/.pip/pip.conf", f"[global]\nno-index = yes\nfind-links =\n  {served}/pypi\n")
    envforge("create", envforge.manifest(BODY), *HOST)
    envforge("mirror", "demo.yaml", "lab")
    assert (envforge.folder / "lab/pypi/words-1.0-py3-none-any.whl").exists()


def test_micromamba_comes_from_the_sites_channel_if_it_is_the_known_program(envforge, served):
    program = (CLIENTS / "micromamba").read_bytes()
    if hashlib.sha256(program).hexdigest() not in (SOURCE / "manifests/clients/clients.yaml").read_text():
        pytest.skip("needs the micromamba that envforge would fetch")
    from_folders(envforge, served).env.update(PATH="/usr/bin:/bin", ENVFORGE_RETRIES="0")
    script(envforge.home / "tools/uv", f'exec {CLIENTS}/uv "$@"')
    package = served / "conda-forge/linux-64/micromamba-2.9.0-0.tar.bz2"
    fakes.put(package, fakes.tar({"bin/micromamba": b"#!/bin/sh\necho 2.9.0\n"}, "w:bz2"))
    assert "SHA-256" in envforge("lock", envforge.manifest(BODY), *HOST, status=1).err
    fakes.put(package, fakes.tar({"bin/micromamba": program}, "w:bz2"))
    envforge("lock", "demo.yaml", *HOST)
    assert (envforge.home / "tools/micromamba").read_bytes() == program


def test_a_mirror_gets_the_real_programs_and_no_stand_in(envforge, served, place):
    from_folders(envforge, served)
    script(place / "shims/uv", f'exec {CLIENTS}/uv "$@"')
    (place / "shims/micromamba").symlink_to("/bin/false")
    envforge.env["PATH"] = f"{place}/shims:{envforge.env['PATH']}"
    envforge("lock", envforge.manifest(BODY), *HOST)
    envforge("mirror", "demo.yaml", "lab")
    for name in ("uv", "micromamba"):
        assert (envforge.folder / f"lab/tools/{name}-linux-64").read_bytes() == (CLIENTS / name).read_bytes()
