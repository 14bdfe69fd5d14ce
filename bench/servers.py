"""The mirror's servers, on loopback."""

import contextlib
import http.server
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote


@contextlib.contextmanager
def nginx(root: Path, folder: Path) -> Iterator[str]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temporary = "".join(f"{kind}_temp_path {folder}/nginx-temp;" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/nginx.pid; events {{}} "
        f"http {{ access_log off; {temporary}"
        f"types {{ text/html html; }} default_type application/octet-stream; sendfile on;"
        f"server {{ listen 127.0.0.1:{port}; root {root}; }} }}"
    )
    with subprocess.Popen(["nginx", "-e", folder / "nginx.log", "-c", folder / "nginx.conf"]) as server:
        try:
            time.sleep(0.5)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


@contextlib.contextmanager
def slow_link(root: Path, bytes_per_second: float) -> Iterator[str]:
    """One limit over all connections, which nginx does not offer. Idle time is lost, as on a wire."""
    turn = threading.Lock()
    free_at = 0.0
    chunk = 1 << 18

    class Handler(http.server.BaseHTTPRequestHandler):
        def log_message(self, format: str, *args: object) -> None:
            pass

        def do_GET(self) -> None:
            nonlocal free_at
            path = root / unquote(self.path).lstrip("/")
            size = path.stat().st_size
            self.send_response(200)
            self.send_header("Content-Length", str(size))
            self.end_headers()
            with path.open("rb") as file:
                for offset in range(0, size, chunk):
                    count = min(chunk, size - offset)
                    with turn:
                        due = free_at = max(free_at, time.monotonic() - 0.01) + count / bytes_per_second
                    time.sleep(max(0.0, due - time.monotonic()))
                    self.connection.sendfile(file, offset, count)

    class Server(http.server.ThreadingHTTPServer):
        request_queue_size = 128

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
