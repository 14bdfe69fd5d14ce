"""A lab's private index, and a public one that stands for PyPI, each on a loopback server."""

import contextlib
import hashlib
import re
import shutil

import fake_python
import fakes
from server import Server

HEAD = f"name: demo\ncuda: none\npython: '{fake_python.SERIES}'\n"


class Index:
    """It makes each page when that is asked for. `statuses` has what to answer instead, by name or by `*`."""

    def __init__(self, server):
        self.server = server
        self.root = server.root
        self.url = server.url + "/simple"
        server.default = self._answer
        self.clear()

    def clear(self):
        shutil.rmtree(self.root / "pypi", ignore_errors=True)
        (self.root / "pypi").mkdir(parents=True)
        self.statuses = {}
        self.dates = {}

    def wheel(self, name, version, requires=(), files=None, date=None, **options):
        """Its module says which index it is from. Returns its hash."""
        module = {f"{name.replace('-', '_')}.py": f"text = {self.root.name!r}"}
        file, data = fake_python.wheel(name, version, {**module, **(files or {})}, requires, **options)
        self.dates[file] = date
        return fakes.put(self.root / "pypi" / file, data)["sha256"]

    def source(self, name, version, date=None):
        fake_python.publish_source(self.root, name, version, {f"{name}.py": f"text = {self.root.name!r}"})
        self.dates[f"{name}-{version}.tar.gz"] = date

    def hashes(self):
        return {hashlib.sha256(file.read_bytes()).hexdigest() for file in (self.root / "pypi").iterdir()}

    def was_asked_for(self, name):
        return any(f"/{name}/" in path for path, _ in self.server.requests)

    def _answer(self, handler):
        page = re.fullmatch(r"/simple/([^/]+)/", handler.path)
        if not page:
            return handler.send_file()
        links = [
            f'<a href="/pypi/{file.name}#sha256={hashlib.sha256(file.read_bytes()).hexdigest()}"'
            + (f' data-upload-time="{day}T12:00:00Z"' if (day := self.dates.get(file.name)) else "")
            + f">{file.name}</a>"
            for file in sorted((self.root / "pypi").iterdir())
            if file.name.split("-")[0].replace("_", "-") == page[1]
        ]
        status = self.statuses.get(page[1], self.statuses.get("*", 200 if links else 404))
        return handler.reply(status, "\n".join(links).encode() * (status == 200), Content_Type="text/html")


class Lab:
    def __init__(self, envforge, private, public):
        self.envforge, self.private, self.public = envforge, private, public
        fake_python.publish_interpreter(envforge.folder / "channels")
        envforge.with_clients().env.update(
            UV_DEFAULT_INDEX=public.url,
            CONDA_CHANNEL_ALIAS=(envforge.folder / "channels").as_uri(),
            ENVFORGE_RETRIES="0",
        )
        self.clear()

    def clear(self):
        self.private.clear()
        self.public.clear()
        for name in ("pip", "setuptools", "wheel"):
            self.public.wheel(name, "99.0", date="2000-01-01")

    def manifest(self, body):
        return self.envforge.write("envforge.yaml", HEAD + body.replace("PRIVATE", self.private.url))

    def lock(self, body, *arguments, **options):
        self.manifest(body)
        return self.envforge("lock", *arguments, **options)

    def create(self, body, *arguments, **options):
        self.manifest(body)
        return self.envforge("create", "--no-check", *arguments, **options)

    def lock_text(self):
        return (self.envforge.folder / "envforge.lock").read_text()

    def locked(self, name):
        """The package's lines in the lock, one for each entry that has it."""
        return [line for line in self.lock_text().splitlines() if f"name: {name}," in line]

    def origin_of(self, module):
        script = f"import {module}; print({module}.text)"
        return self.envforge("run", "demo", "--", "python", "-c", script).out.strip()


@contextlib.contextmanager
def running_lab(envforge):
    with Server(envforge.folder / "private") as private, Server(envforge.folder / "public") as public:
        yield Lab(envforge, Index(private), Index(public))
