"""A Python package index on the loopback interface, and the distributions that it serves."""

import io
import tarfile
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from textwrap import dedent
from zipfile import ZipFile

# An in-tree backend, so that building needs no other package. It runs `build_step.py` first.
BACKEND = """
import pathlib, runpy, shutil

def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    runpy.run_path("build_step.py")
    wheel = next(pathlib.Path().glob("*.whl"))
    shutil.copy(wheel, wheel_directory)
    return wheel.name
"""
BUILD_SYSTEM = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'


def create_wheel(name, version, requires=(), files=None, tag="py3-none-any"):
    """Return the file name and the content of a wheel whose module has `VERSION`."""
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    dist_info = f"{name}-{version}.dist-info"
    contents = {
        f"{name}.py": f"VERSION = {version!r}\n",
        f"{dist_info}/METADATA": metadata + "".join(f"Requires-Dist: {r}\n" for r in requires),
        f"{dist_info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
        **(files or {}),
    }
    contents[f"{dist_info}/RECORD"] = "".join(f"{path},,\n" for path in contents)
    with ZipFile(buffer := io.BytesIO(), "w") as archive:
        for path, content in contents.items():
            archive.writestr(path, content)
    return f"{name}-{version}-{tag}.whl", buffer.getvalue()


class PackageIndex:
    def __init__(self, directory, url, requested_paths):
        self.directory, self.url, self.requested_paths = directory, url, requested_paths

    def add_wheel(self, name, version, **options):
        self._write_file(name, *create_wheel(name, version, **options))

    def add_source_archive(self, name, version, *, build_step="", requires=(), files=None):
        wheel_name, wheel = create_wheel(name, version, requires)
        contents = {
            "pyproject.toml": BUILD_SYSTEM.encode(),
            "backend.py": BACKEND.encode(),
            "build_step.py": dedent(build_step).encode(),
            wheel_name: wheel,
            **(files or {}),
        }
        with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
            for path, content in contents.items():
                member = tarfile.TarInfo(f"{name}-{version}/{path}")
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
        self._write_file(name, f"{name}-{version}.tar.gz", buffer.getvalue())

    def _write_file(self, name, file_name, content):
        (self.directory / name).mkdir(exist_ok=True)
        (self.directory / name / file_name).write_bytes(content)


@contextmanager
def serve_index(directory):
    requested_paths = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *args):
            requested_paths.append(self.path)

    directory.mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=directory)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield PackageIndex(directory, f"http://127.0.0.1:{server.server_port}", requested_paths)
        server.shutdown()
