"""Each network fault, from a loopback server."""

import base64
import hashlib
import random
import signal
import ssl
import subprocess

import pytest

import fakes
from harness import STACK
from server import Handler, Server, stall

BIG = "cudnn-linux"


@pytest.fixture
def size(own_mirror):
    """Makes cuDNN's archive large enough to be cut, and returns its size."""
    files = {**fakes.cudnn("9.10.2", 12), "include/noise.h": random.Random(1).randbytes(1_000_000)}
    fakes.publish_cudnn(own_mirror, "9.10.2", [12], files)
    return next(own_mirror.rglob(f"{BIG}*9.10.2*")).stat().st_size


def create(envforge, server, url=None, **options):
    return envforge.create(STACK, "--no-check", mirror=url or server.url, **options)


def cut(share, **how):
    return lambda handler: handler.send_file(share, **how)


def refuse(status, **headers):
    return lambda handler: handler.reply(status, **headers)


@pytest.mark.parametrize("state_length", [True, False])
def test_a_download_cut_at_90_percent_fetches_only_the_rest(envforge, server, size, state_length):
    server.scripts[BIG] = [cut(0.9, state_length=state_length)]
    create(envforge, server)
    had = int(size * 0.9)
    assert server.transfers(BIG) == [(0, had), (had, size - had)]


def test_it_resumes_after_a_restart_and_keeps_no_archive(envforge, server, size):
    server.scripts[BIG] = [cut(0.9)]
    assert "it resumes" in create(envforge, server, status=1, env={"ENVFORGE_RETRIES": "0"}).err
    assert not envforge.leftovers()
    assert "Resuming" in create(envforge, server).err
    assert server.transfers(BIG)[1:] == [(int(size * 0.9), size - int(size * 0.9))]
    assert not list(envforge.home.rglob("*.part"))


def test_a_spoilt_part_is_fetched_again(envforge, server, size):
    digest = hashlib.sha256(next(server.root.rglob(f"{BIG}*9.10.2*")).read_bytes()).hexdigest()
    envforge.write(f"home/cache/v1/downloads/{digest}.part", "rubbish")
    create(envforge, server)
    assert server.transfers(BIG)[-1] == (0, size)


def test_a_server_that_ignores_range(envforge, server, size):
    server.scripts[BIG] = [cut(0.5), cut(0.2, ranges=False), cut(1, ranges=False)]
    create(envforge, server)
    assert server.transfers(BIG)[-1] == (0, size)
    envforge("verify", "demo")


def test_busy_servers_are_retried_with_back_off_and_retry_after(envforge, server):
    server.scripts[BIG] = [refuse(503), refuse(500), refuse(429, Retry_After=2)]
    pauses = [
        line.split(" (")[1] for line in create(envforge, server).err.splitlines() if "trying again" in line
    ]
    assert pauses == [
        "HTTP 503); trying again in 0.25 s",
        "HTTP 500); trying again in 0.5 s",
        "HTTP 429); trying again in 2 s",
    ]


@pytest.mark.parametrize(
    ("status", "requests", "message"), [(503, 3, "after 3 tries"), (404, 1, "is missing"), (403, 1, ".netrc")]
)
def test_it_gives_up_with_a_reason(envforge, server, status, requests, message):
    server.scripts[BIG] = [refuse(status)] * 9
    assert message in create(envforge, server, status=1, env={"ENVFORGE_RETRIES": "2"}).err
    assert len(server.scripts[BIG]) == 9 - requests
    assert not envforge.leftovers()


def test_a_stall_times_out_and_resumes(envforge, server, size):
    server.scripts[BIG] = [stall(0.5)]
    assert "stalled" in create(envforge, server, env={"ENVFORGE_STALL_SECONDS": "1"}).err
    assert server.transfers(BIG)[-1][0] == size // 2


def test_redirects_are_followed_but_not_to_files_or_for_ever(envforge, server, own_mirror):
    server.default = lambda handler: handler.reply(302, Location=handler.path)
    assert "redirects" in create(envforge, server, status=1).err
    server.default = lambda handler: handler.reply(302, Location=f"file://{own_mirror}{handler.path}")
    assert "file" in create(envforge, server, status=1).err
    with Server(own_mirror) as other:
        server.default = lambda handler: handler.reply(302, Location=other.url + handler.path)
        create(envforge, server)
        assert other.transfers(BIG)


@pytest.mark.parametrize("word", [BIG, "redistrib"])
def test_a_login_page_is_called_that(envforge, server, word):
    server.scripts[word] = [lambda handler: handler.reply(200, b"\n<!DOCTYPE html><title>Sign in</title>")]
    assert "login page" in create(envforge, server, status=1).err
    create(envforge, server)


def test_the_proxy_is_used(envforge, server):
    create(envforge, server, "http://127.0.0.1:9", env={"http_proxy": server.url})
    assert all(path.startswith("http://127.0.0.1:9/") for path, _ in server.requests)


def test_a_private_certificate_needs_the_ca_setting(envforge, own_mirror, tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    del envforge.env["https_proxy"]
    with Server(own_mirror, context) as secure:
        assert "SSL_CERT_FILE" in create(envforge, secure, status=1).err
        create(envforge, secure, env={"SSL_CERT_FILE": str(certificate)})


@pytest.mark.parametrize("where", ["netrc", "url"])
def test_credentials_work_and_are_never_shown_or_stored(envforge, server, where):
    expected = "Basic " + base64.b64encode(b"lab:hunter2").decode()
    server.default = (
        lambda handler: handler.send_file()
        if handler.headers["Authorization"] == expected
        else handler.reply(401)
    )
    assert "credentials" in create(envforge, server, status=1).err
    url = server.url.replace("//", "//lab:hunter2@") if where == "url" else server.url
    if where == "netrc":
        envforge.write("user/.netrc", "machine 127.0.0.1 login lab password hunter2\n")
    server.scripts[BIG] = [refuse(503), refuse(404)]
    said = create(envforge, server, url, status=1).said + create(envforge, server, url).said
    stored = b"".join(
        path.read_bytes()
        for path in [envforge.folder / "demo.lock", *envforge.home.rglob("*")]
        if path.is_file()
    )
    assert "hunter2" not in said and b"hunter2" not in stored


def test_ctrl_c_leaves_things_as_they_were(envforge, server, size):
    envforge.create(STACK.replace("9.10", "9.14"))
    server.scripts[BIG] = [stall(0.5)]
    process = envforge.start(
        "create",
        envforge.manifest(),
        "--mirror",
        server.url,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert server.stalled.wait(30)
    process.send_signal(signal.SIGINT)
    process.communicate()
    assert process.returncode == -signal.SIGINT
    assert envforge.json("info", "demo")["stack"]["cudnn"] == "9.14.0"
    assert not list(envforge.home.glob("store/tmp/work-*"))
    envforge("verify", "demo")


def test_the_next_download_frees_what_a_killed_one_left(envforge, server, size):
    server.scripts[BIG] = [stall(0.5)]
    process = envforge.start("create", envforge.manifest(), "--mirror", server.url)
    assert server.stalled.wait(30)
    process.kill()
    process.communicate()
    assert list(envforge.home.glob("store/tmp/work-*"))
    create(envforge, server, server.url)
    assert not list(envforge.home.glob("store/tmp/work-*"))


def test_micromamba_is_fetched_only_if_its_checksum_matches(envforge, server):
    fakes.put(server.root / "conda-forge/noarch/repodata.json", b"{}")
    digest = fakes.put(
        server.root / "tools/micromamba-linux-64",
        b'#!/bin/sh\n[ "$1" = --version ] && exec echo 2.9.0\necho the private copy ran >&2; exit 1\n',
    )["sha256"]
    sums = server.root / "tools/micromamba-linux-64.sha256"
    sums.write_text("0" * 64)
    server.default = Handler.send_file
    assert "SHA-256" in envforge.create("source: conda-forge\n", mirror=server.url, status=1).err
    assert not (envforge.home / "tools/micromamba").exists()
    sums.write_text(digest)
    assert "the private copy ran" in envforge.create("source: conda-forge\n", mirror=server.url, status=1).err
