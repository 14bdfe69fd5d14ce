"""Runs envforge.exe under Wine, and packs the doubles as NVIDIA packs its DLLs."""

import json
import os
import re
import struct
import subprocess
from pathlib import Path

import fakes
from harness import DEAD_END, SOURCE, Envforge

BUILD = SOURCE / "build/windows"
WINE = BUILD / "wine/usr/lib/wine/wine64"
DOUBLES = BUILD / "tests/doubles"
WINE_SETTINGS = {
    "WINEPREFIX": str(BUILD / "prefix"),
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "winedbg.exe=",
    "LC_ALL": "C.UTF-8",
}
# A space, letters from outside ASCII, and characters that cmd.exe acts on.
USER = "Zoë & 李 (lab)"


def on_z(path):
    """The name that a Windows program has for a path of this machine."""
    return "Z:" + str(path).replace("/", "\\")


def wine(*command, env=None, **options):
    return subprocess.run(
        [WINE, *map(str, command)],
        env={**WINE_SETTINGS, **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=900,
        check=False,
        **options,
    )


class EnvforgeOnWindows(Envforge):
    """It has no client on its PATH and no network, so all that it needs must come from a mirror."""

    def __init__(self, folder, mirror=None, driver=None):
        super().__init__(folder, mirror, driver)
        self.home = self.folder / USER / "envforge"
        self.binary = WINE
        self.program = [BUILD / "envforge.exe"]
        self.env = {
            **WINE_SETTINGS,
            "https_proxy": DEAD_END,
            "ENVFORGE_HOME": on_z(self.home),
            "ENVFORGE_NVIDIA_URL": DEAD_END,
            "JUPYTER_DATA_DIR": on_z(self.folder / "jupyter"),
            "PYTHONIOENCODING": "utf-8",
        }

    def with_gpu(self, gpus="NVIDIA GeForce RTX 3090:86", version="581.15", **more):
        self.env.update(WINEPATH=on_z(self.driver), FAKE_GPUS=gpus, FAKE_DRIVER=version, **more)
        return self

    def start(self, *arguments, **options):
        words = [on_z(each) if isinstance(each, Path) else each for each in arguments]
        return super().start(*self.program, *words, **options)

    def with_disk_faults(self, *arguments, **env):
        usual = self.program
        self.program = [
            BUILD / "tests/with_dll.exe",
            on_z(DOUBLES / "disk_faults_on_windows.dll"),
            on_z(*usual),
        ]
        try:
            return self(*arguments, status=None, env=env)
        finally:
            self.program = usual

    def other(self, *command, **env):
        """Runs another program with these variables, and returns what it has printed."""
        done = wine(*command, env={**self.env, **env}, cwd=self.folder)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def python(self, code, name="demo", **env):
        return self.other(self.path(name) / "Scripts/python.exe", "-c", code, **env).strip()

    def batch(self, text, *options, **env):
        (self.folder / "script.bat").write_bytes(text.replace("\n", "\r\n").encode())
        return self.other("cmd", *options, "/c", "script.bat", **env)


def pe_file(imports=None, exports=(), code=b""):
    """A DLL with only tables and GPU code. `imports` gives the symbols that it takes from each DLL."""
    imports = imports or {}
    tables = bytearray(20 * (len(imports) + 1) + 40)

    def append(data):
        tables.extend(data)
        return 0x1000 + len(tables) - len(data)

    for index, (library, symbols) in enumerate(imports.items()):
        names = [append(b"\0\0" + symbol.encode() + b"\0") for symbol in symbols]
        thunks = append(struct.pack(f"<{len(names) + 1}Q", *names, 0))
        struct.pack_into("<I8xII", tables, 20 * index, thunks, append(library.encode() + b"\0"), thunks)
    names = [append(symbol.encode() + b"\0") for symbol in exports]
    at = 20 * (len(imports) + 1)
    struct.pack_into("<24xI4xI", tables, at, len(names), append(struct.pack(f"<{len(names)}I", *names)))
    headers = b"MZ".ljust(0x3C, b"\0") + struct.pack("<I4sHH12xH2x", 0x40, b"PE", 0x8664, 2, 240)
    headers += struct.pack("<H106xII4xI", 0x20B, 16, 0x1000 + at, 0x1000).ljust(240, b"\0")
    headers += struct.pack("<8s4I16x", b".rdata", len(tables), 0x1000, len(tables), 512)
    headers += struct.pack("<8s4I16x", b".nv_fatb", len(code), 0x100000, len(code), 512 + len(tables))
    return headers.ljust(512, b"\0") + tables + code


def as_dlls(files, build):
    """Renames the files of fakes.toolkit() or fakes.cudnn(). `build` turns a library's bytes into a DLL's."""
    renamed = {}
    for path, content in files.items():
        if found := re.fullmatch(r"lib/lib([\w-]+)\.so\.(\d+)\..*", path):
            stem, major = found.groups()
            name = {"nvrtc": f"nvrtc64_{major}0_0", "nvJitLink": f"nvJitLink_{major}0_0"}.get(stem)
            renamed[f"bin/{name or f'{stem}64_{major}'}.dll"] = build(content)
        elif not path.startswith("lib/"):
            renamed[path.replace("ptxas", "ptxas.exe")] = content
    return renamed


def add_zips(index_file, files_for):
    """Lists a zip for Windows beside each archive of one of NVIDIA's indexes."""
    index = json.loads(index_file.read_text())
    for name, component in index.items():
        if not isinstance(component, dict):
            continue
        usual = component["linux-x86_64"]
        copies = {}
        for variant, archive in ({"": usual} if "relative_path" in usual else usual).items():
            path = (
                archive["relative_path"].replace("linux-x86_64", "windows-x86_64").replace(".tar.xz", ".zip")
            )
            top = os.path.basename(path).removesuffix(".zip")
            files = {f"{top}/{inner}": data for inner, data in files_for(name, variant).items()}
            copies[variant] = {
                "relative_path": path,
                **fakes.put(index_file.parent / path, fakes.zip_archive(files)),
            }
        component["windows-x86_64"] = copies.get("", copies)
    index_file.write_text(json.dumps(index))


def publish_archives(mirror, build=lambda content: content):
    """Makes a mirror of NVIDIA's archives serve Windows too."""
    for file in mirror.glob("nvidia/*/redist/redistrib_*.json"):
        version = file.stem.split("_")[1]

        def files_for(name, variant, version=version):
            return as_dlls(
                fakes.cudnn(version, int(variant[4:])) if variant else fakes.toolkit(version)[name], build
            )

        add_zips(file, files_for)


def install_driver(folder):
    fakes.put(folder / "nvcuda.dll", (DOUBLES / "driver.dll").read_bytes())
    fakes.put(folder / "nvml.dll", (DOUBLES / "nvml.dll").read_bytes())
    return folder
