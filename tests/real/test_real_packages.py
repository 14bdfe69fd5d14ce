"""The .deb, the tarball and `cmake --install`, from a clone that is then deleted."""

import json
import re
import shutil
import ssl
import subprocess

import fakes
from harness import SOURCE, STACK
from lab_site import needs_root, new_user, public_folder, sh
from real import slow
from server import Server

pytestmark = [slow, needs_root]
BASIC_PROGRAMS = """awk basename bash cat cp dirname env git grep head install ln ls micromamba mkdir
mktemp mv nproc realpath rm sed sh sha256sum uname"""


def test_each_creates_as_an_ordinary_user():
    with public_folder() as folder:
        clone = folder / "clone"
        sh("git", "clone", "-q", SOURCE, clone)
        sh("dpkg-deb", "--extract", sh(clone / "scripts/package", "deb").strip(), folder / "deb")
        sh("cmake", "--install", clone / "build/optimised", "--prefix", folder / "installed")
        sh("tar", "-xf", sh(clone / "scripts/package", "tarball").strip(), "-C", folder)
        # glibc 2.28 and nothing else, with the CA store where Red Hat keeps it.
        old = shutil.copytree(
            clone / "build/portable/tools/x86_64-conda-linux-gnu/sysroot", folder / "old", symlinks=True
        )
        shutil.rmtree(clone)

        fakes.publish_cuda(folder / "mirror", "12.9.1")
        fakes.publish_cudnn(folder / "mirror", "9.10.2", [12])
        (folder / "m.yaml").write_text("name: demo\n" + STACK)
        for uid, program in enumerate(("deb/usr", "installed", "envforge"), 4001):
            _, user = new_user(folder, uid)
            assert json.loads(
                sh(
                    *user,
                    folder / program / "bin/envforge",
                    "create",
                    folder / "m.yaml",
                    "--mirror",
                    folder / "mirror",
                    "--json",
                )
            )["ok"]
            assert (folder / program / "share/man/man1/envforge.1").stat().st_size > 5000

        shutil.copytree(folder / "envforge", old / "opt/envforge")
        for file in [old / "opt/envforge/bin/envforge", *old.glob("opt/envforge/lib/envforge/*")]:
            assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", sh("objdump", "-T", file))), default=0) <= 28
            assert str(clone).encode() not in file.read_bytes()
        certificate = old / "etc/pki/tls/certs/ca-bundle.crt"
        certificate.parent.mkdir(parents=True)
        names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
        sh(
            "openssl",
            "req",
            "-x509",
            "-newkey",
            "rsa:2048",
            "-nodes",
            "-keyout",
            folder / "key",
            "-out",
            certificate,
            *names,
        )
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate, folder / "key")
        for name in ("proc", "dev", "work"):
            (old / name).mkdir(exist_ok=True)
        shutil.copy(folder / "m.yaml", old / "work")
        shutil.chown(old / "work", 4001)
        with Server(folder / "mirror", tls) as server:
            enter = f"mount -t proc none {old}/proc; mount --rbind /dev {old}/dev; "
            enter += f"exec env -i HOME=/work /usr/sbin/chroot --userspec=4001:4001 {old} "
            create = f"/opt/envforge/bin/envforge create /work/m.yaml --no-check --mirror {server.url}"
            subprocess.run(["unshare", "--mount", "sh", "-ec", enter + create], check=True)


def test_a_user_with_no_compiler_installs_from_a_clone_and_from_its_wheel():
    with public_folder() as folder:
        home, user = new_user(folder, 4011)
        (folder / "bin").mkdir()
        for name in BASIC_PROGRAMS.split():
            (folder / "bin" / name).symlink_to(shutil.which(name))
        user = [*user, f"PATH={folder}/bin"]
        sh("git", "clone", "-q", SOURCE, home / "clone")
        sh("chown", "-R", "4011", home / "clone")
        sh(*user, home / "clone/scripts/install")
        wheel = sh(*user, home / "clone/scripts/package", "wheel").splitlines()[-1]
        sh(*user, "/usr/bin/python3", "-m", "venv", home / "venv")
        sh(*user, home / "venv/bin/pip", "install", "--no-index", wheel)
        shutil.rmtree(home / "clone")
        (folder / "m.yaml").write_text("name: demo\ncuda: none\npip: [six]\n")
        for name in (".local", "venv"):
            program = home / name / "bin/envforge"
            sh(*user, program, "create", shutil.copy(folder / "m.yaml", home))
            sh(*user, program, "run", "demo", "--", "python", "-c", "import six")
            sh(*user, program, "remove", "demo")
