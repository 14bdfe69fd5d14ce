"""A loopback proxy that wants a password and inspects TLS. It serves a folder, and connects to nothing."""

import base64
import ssl
import subprocess

from server import Handler, Server

HOSTS = ("packages.site.test", "nvidia.site.test")
USER, PASSWORD = "lab", "p@ss word"
IN_URL = "lab:p%40ss%20word"


def make_authority(folder):
    """Returns the authority's certificate, and a context that presents a certificate which it has signed."""

    def openssl(words, *more):
        subprocess.run(["openssl", *words.split(), *more], cwd=folder, check=True, capture_output=True)

    new = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    openssl(f"{new} -subj /CN=authority -keyout ca.key -out ca.pem -addext keyUsage=keyCertSign")
    names = "subjectAltName=" + ",".join(f"DNS:{host}" for host in HOSTS)
    openssl(
        f"{new} -subj /CN=site -keyout site.key -out site.pem -CA ca.pem -CAkey ca.key -addext {names}",
        *("-addext", "basicConstraints=CA:FALSE"),
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "site.pem", folder / "site.key")
    (folder / "ca.pem").chmod(0o644)
    return folder / "ca.pem", context


class Tunnel(Handler):
    def send_file(self, *arguments, **options):
        page = self.server.root / self.path.strip("/") / "index.html"
        if page.is_file():
            return self.reply(200, page.read_bytes(), Content_Type="text/html")
        return super().send_file(*arguments, **options)

    def do_CONNECT(self):
        expected = "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        if self.headers["Proxy-Authorization"] != expected:
            return self.reply(407, Proxy_Authenticate='Basic realm="site"')
        if self.path.split(":")[0] not in HOSTS:
            self.server.refused.append(self.path)
            return self.reply(403)
        self.reply(200, Content_Length=None)
        try:
            with self.server.context.wrap_socket(self.connection, server_side=True) as inside:
                Tunnel(inside, self.client_address, self.server)
                inside.unwrap()
        except OSError:
            pass
        return None


class Proxy(Server):
    def __init__(self, root, context):
        super().__init__(root)
        self.RequestHandlerClass = Tunnel
        self.default = Tunnel.send_file
        self.context = context
        self.refused = []
        self.with_password = self.url.replace("//", f"//{IN_URL}@")

    def clients(self, word):
        """The programs that have asked for a path with `word`."""
        return {headers["User-Agent"].split("/")[0] for path, headers in self.requests if word in path}
