"""A loopback server that records requests, and serves package archives and git repositories."""

import base64
import hashlib
import io
import json
import tarfile
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread


class RecordingHandler(SimpleHTTPRequestHandler):
    def log_request(self, *_):
        self.server.requested_paths.append(self.path)
        self.server.authorizations.add(self.headers.get("Authorization"))

    def translate_path(self, path):
        file = super().translate_path(path)
        return f"{file}/metadata.json" if Path(file).is_dir() else file

    def log_message(self, *_):
        pass


@contextmanager
def serve_directory(directory):
    directory.mkdir()
    handler = partial(RecordingHandler, directory=directory)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.requested_paths, server.directory = [], directory
        server.authorizations = set()
        server.url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def build_archive(manifest, files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, content in {"package.json": json.dumps(manifest), **files}.items():
            member = tarfile.TarInfo(f"package/{name}")
            member.size = len(content.encode())
            archive.addfile(member, io.BytesIO(content.encode()))
    return buffer.getvalue()


def publish_package(server, manifest, files):
    """Serve a package as a registry does. Return its integrity hash."""
    archive, name, version = build_archive(manifest, files), manifest["name"], manifest["version"]
    integrity = "sha512-" + base64.b64encode(hashlib.sha512(archive).digest()).decode()
    path = f"{name}/-/{name.rpartition('/')[2]}-{version}.tgz"
    release = manifest | {"dist": {"tarball": f"{server.url}/{path}", "integrity": integrity}}
    metadata = {
        "name": name,
        "dist-tags": {"latest": version},
        "versions": {version: release},
        "time": dict.fromkeys(("modified", version), "2020-01-01T00:00:00.000Z"),
    }
    (server.directory / path).parent.mkdir(parents=True)
    (server.directory / path).write_bytes(archive)
    (server.directory / name / "metadata.json").write_text(json.dumps(metadata))
    return integrity


def build_request_source(url):
    """JavaScript that requests `url`, and ignores a failure."""
    return f"fetch('{url}').catch(() => {{}});"
