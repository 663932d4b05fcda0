import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from skelexp.cli.fetch import main
from skelexp.datasets.download import download, msr_daily_checksums
from skelexp.datasets.msr_daily import MSRDaily
from skelexp.errors import DataError

FILES = {"train/a.txt": b"one", "train/b.txt": b"two", "test/c.txt": b"three"}
CHECKSUMS = {name: hashlib.sha256(content).hexdigest() for name, content in FILES.items()}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path[1:]
        self.server.asked.append(name)
        self.send_response(200 if name in self.server.files else 404)
        self.end_headers()
        self.wfile.write(self.server.files.get(name, b""))


@pytest.fixture
def mirror(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.asked, server.url = dict(FILES), [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def held(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def test_a_bad_file_is_not_kept_and_a_second_try_resumes(mirror, tmp_path):
    mirror.files["train/b.txt"] = b"tw"
    with pytest.raises(DataError, match=r"b\.txt: its checksum is wrong\n1 of 3 files"):
        download(mirror.url, CHECKSUMS, tmp_path)
    assert held(tmp_path) == {"train/a.txt": b"one"}
    mirror.files, mirror.asked = FILES, []
    assert download(mirror.url, CHECKSUMS, tmp_path) == 2
    assert held(tmp_path) == FILES and mirror.asked == ["train/b.txt", "test/c.txt"]


def test_a_file_that_the_user_changed_is_left_alone(mirror, tmp_path):
    download(mirror.url, CHECKSUMS, tmp_path)
    (tmp_path / "test/c.txt").write_text("mine")
    with pytest.raises(DataError, match="differs from the published file"):
        download(mirror.url, CHECKSUMS, tmp_path)
    assert (tmp_path / "test/c.txt").read_text() == "mine"


def test_the_command_gives_credit_and_fails_cleanly(mirror, project):
    done = project.attempt("fetch", "msr_daily", "--mirror", mirror.url, env={"no_proxy": "127.0.0.1"})
    assert "Wang, Liu, Wu and Yuan" in done.stdout and "third party" in done.stdout
    assert done.returncode == 1 and "404" in done.stderr and "0 of 320" in done.stderr


def test_the_real_files_match_the_checksums(mirror, real_data, tmp_path):
    mirror.files = {name.lower(): content for name, content in held(real_data / "msr_daily").items()}
    assert main(["msr_daily", "--mirror", mirror.url, "--to", str(tmp_path)]) == 0
    assert (
        len(MSRDaily(path=str(tmp_path)).load().clips) + 1 == len(msr_daily_checksums()) == 320
    )  # one is a repeat
