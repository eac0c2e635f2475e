import dataclasses
import functools
import hashlib
import http.server
import threading

import pytest

from jointlab.cli import main
from jointlab.course import recordings
from jointlab.data.errors import InputError

CONTENT = b"time,angle\n0,1\n"
SOURCE = recordings.Source(
    name="rig/swing.csv",
    repository="owner/project",
    commit="abc",
    path="data/swing.csv",
    sha256=hashlib.sha256(CONTENT).hexdigest(),
    licence="MIT",
    credit="A test",
)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("JOINTLAB_DATA", str(tmp_path / "recordings"))
    monkeypatch.setattr(recordings, "sources", lambda: [SOURCE])
    return tmp_path / "recordings"


@pytest.fixture
def server(tmp_path, monkeypatch):
    served = tmp_path / "served/owner/project/abc/data/swing.csv"
    served.parent.mkdir(parents=True)
    served.write_bytes(CONTENT)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{httpd.server_port}"
        httpd.shutdown()


def test_the_command_downloads_what_is_missing(folder, server, monkeypatch, capsys):
    from_loopback = functools.partial(recordings.download, server=server)
    monkeypatch.setattr(recordings, "download", from_loopback)
    assert main(["data", "--list"]) == 0
    assert "missing  rig/swing.csv" in capsys.readouterr().out
    assert recordings.find_recording("rig") is None
    assert main(["data"]) == 0
    assert "A test (MIT)" in capsys.readouterr().out
    assert recordings.recording_path("rig/swing.csv").read_bytes() == CONTENT
    assert recordings.find_recording("rig") == folder / "rig"


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"sha256": "0" * 64}, "wrong SHA-256"), ({"commit": "gone"}, "could not be downloaded")],
)
def test_a_failed_download_leaves_no_file(folder, server, change, cause):
    with pytest.raises(InputError, match=cause):
        recordings.download(dataclasses.replace(SOURCE, **change), server)
    assert not list(folder.rglob("*.*"))


def test_a_changed_file_is_not_overwritten(folder, server):
    recordings.download(SOURCE, server).write_text("mine")
    with pytest.raises(InputError, match="Move it away"):
        recordings.download(SOURCE, server)
    assert (folder / SOURCE.name).read_text() == "mine"


def test_a_missing_recording_says_how_to_get_it(folder):
    with pytest.raises(InputError, match="make data"):
        recordings.recording_path(SOURCE.name)


def test_a_misspelt_name_is_an_error_and_never_a_skip(folder):
    with pytest.raises(InputError, match="rig/swing.csv"):
        recordings.find_recording("rig/swang.csv")


@pytest.mark.parametrize("source", recordings.sources(), ids=lambda source: source.name)
def test_the_registry_matches_the_recordings(source):
    path = recordings.find_recording(source.name)
    if path is None:
        pytest.skip("needs `make data`")
    assert hashlib.sha256(path.read_bytes()).hexdigest() == source.sha256
