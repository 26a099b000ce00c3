"""Git LFS content, from a local repository and from a server on loopback."""

import base64
import hashlib
import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from stories.checks import lfs
from stories.checks.jobs import CheckError, Repository
from tests.checks.projects import command, findings

CONTENT = b"large content\n"
POINTER = lfs.Pointer(hashlib.sha256(CONTENT).hexdigest(), len(CONTENT))
POINTER_TEXT = (
    f"version https://git-lfs.github.com/spec/v1\noid sha256:{POINTER.oid}\nsize {POINTER.size}\n"
)
BASE = {".gitattributes": "*.bin filter=lfs -text\n", "fixture.txt": POINTER_TEXT}
CHANGE = {"data.bin": POINTER_TEXT}
HAS_CONTENT = command(
    'grep "large content" data.bin && grep oid fixture.txt && test -z "$(git status --porcelain)"'
)


class LfsHandler(SimpleHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        if self.headers["Authorization"] != f"Basic {base64.b64encode(b'me:token').decode()}":
            return self.send_error(401)
        href = f"http://{self.headers['Host']}/{POINTER.get_path(Path('.git'))}"
        objects = [POINTER._asdict() | {"actions": {"download": {"href": href}}}]
        self.send_response(200)
        self.send_header("Content-Type", "application/vnd.git-lfs+json")
        self.end_headers()
        return self.wfile.write(json.dumps({"objects": objects}).encode())

    def do_GET(self):
        self.server.project.git("update-server-info")
        return super().do_GET()


@pytest.fixture
def remote_project(project, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(LfsHandler, directory=project.path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.project = project
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        url = f"http://127.0.0.1:{server.server_port}/.git"
        project.repository = Repository(url=url, branch="main", credential="me:token")
        yield project
        server.shutdown()


def store_object(project, content=CONTENT):
    path = POINTER.get_path(project.path / ".git")
    path.parent.mkdir(parents=True)
    path.write_bytes(content)


@pytest.mark.parametrize("source", ["project", "remote_project"])
def test_tracked_files_have_their_content(request, source):
    project = request.getfixturevalue(source)
    store_object(project)
    in_code = {"type": "code", "path": "data.bin", "pattern": "large"}
    verdict = project.submit(BASE, CHANGE, HAS_CONTENT, in_code)
    assert findings(verdict) == set(), verdict


def test_content_with_another_hash_is_an_error(project):
    store_object(project, CONTENT.upper())
    with pytest.raises(CheckError, match=r"Cannot fetch data\.bin.*git lfs fetch"):
        project.submit(BASE, CHANGE, HAS_CONTENT)


def test_a_new_endpoint_waits_for_an_operator(remote_project):
    config = {".lfsconfig": f"[lfs]\nurl = {remote_project.repository.url}/other\n"}
    verdict = remote_project.submit(BASE, CHANGE | config, HAS_CONTENT)
    assert findings(verdict) == {"pending", "operator:new_dependency"}


def test_a_remote_project_cannot_name_a_local_submodule(remote_project):
    project = remote_project
    commit = project.commit({"a.txt": "old"})
    (project.path / "library").mkdir()
    project.git("update-index", "--add", "--cacheinfo", f"160000,{commit},library")
    base = {".gitmodules": f'[submodule "library"]\npath = library\nurl = {project.path}\n'}
    with pytest.raises(CheckError, match="is a local path, and the project's repository is remote"):
        project.submit(base, {}, command("cat library/a.txt"))
