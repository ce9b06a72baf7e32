import hashlib
import shutil
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest

from driftnose import DriftnoseError, InputError
from driftnose.datasets import load_uci, uci


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "data" / "uci-drift"
    folder.mkdir(parents=True)
    for number in range(1, 11):
        (folder / f"batch{number}.dat").write_text(f"1;50.0 1:{number} 2:-1 \n6 1:0.5 2:2\n", encoding="utf-8")
    return folder


def zipped(folder):
    return Path(shutil.make_archive(f"{folder}-packed", "zip", folder))


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr("pooch.os_cache", lambda _: tmp_path / "cache")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return tmp_path / "cache"


@pytest.fixture
def downloads(folder, cache, monkeypatch):
    """Serves the folder's zip on loopback in place of the UCI host, and lists the requests."""
    content, requests = zipped(folder).read_bytes(), []

    class Archive(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(content)

    with HTTPServer(("127.0.0.1", 0), Archive) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setattr(uci, "URL", f"http://127.0.0.1:{server.server_port}/drift.zip")
        monkeypatch.setattr(uci, "CHECKSUM", f"sha1:{hashlib.sha1(content).hexdigest()}")
        yield requests
        server.shutdown()


@pytest.mark.parametrize("source", [str, lambda f: f.parent, zipped, lambda f: zipped(f.parent)])
def test_folders_and_zips_give_the_batches_in_order(folder, source):
    batches = load_uci(source(folder))
    assert [(batch.name, batch.X[0, 0]) for batch in batches] == [(str(n), n) for n in range(1, 11)]
    assert batches[9].y.tolist() == ["ethanol", "toluene"]
    np.testing.assert_array_equal(batches[9].concentration, [50, np.nan])


@pytest.mark.parametrize("source", [str, zipped])
@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, r"lacks batch7\.dat"),
        (b"0 1:1 2:1", r"batch7\.dat has the gas code 0"),
        (b"1 1:1", r"batch7\.dat has 1 features"),
        (b"1 1:1 2:1\n1 1:1 2:", r"batch7\.dat, line 2"),
    ],
)
def test_a_faulty_batch_is_named(folder, source, content, message):
    (folder / "batch7.dat").unlink()
    if content:
        (folder / "batch7.dat").write_bytes(content)
    with pytest.raises(InputError, match=message):
        load_uci(source(folder))


def test_other_paths_are_refused(folder):
    with pytest.raises(InputError, match="no folder or zip"):
        load_uci(folder / "absent")
    with pytest.raises(InputError, match="neither a folder nor a sound zip"):
        load_uci(folder / "batch1.dat")
    shutil.copytree(folder, folder.with_name("copy"))
    with pytest.raises(InputError, match="more than one folder"):
        load_uci(zipped(folder.parent))


def test_the_archive_is_downloaded_once_and_again_if_damaged(downloads, cache):
    assert len(load_uci()) == len(load_uci()) == 10
    assert len(downloads) == 1
    (cache / "uci-drift.zip").write_bytes(b"damaged")
    assert len(load_uci()) == 10
    assert len(downloads) == 2


def test_a_wrong_download_is_not_kept(downloads, cache, monkeypatch):
    monkeypatch.setattr(uci, "CHECKSUM", "sha1:" + "0" * 40)
    with pytest.raises(DriftnoseError, match=r"did not match its checksum.*name the zip"):
        load_uci()
    assert not list(cache.iterdir())


def test_offline_the_error_says_how_to_pass_the_data(cache, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setattr(uci, "URL", f"http://127.0.0.1:{closed.getsockname()[1]}/drift.zip")
        with pytest.raises(DriftnoseError, match=r"failed.*name the zip"):
            load_uci()


def test_the_real_batches_have_their_published_sizes(real_data):
    batches = load_uci(real_data)
    assert [batch.X.shape for batch in batches] == [
        (rows, 128) for rows in (445, 1244, 1586, 161, 197, 2300, 3613, 294, 470, 3600)
    ]
    assert [batch.name for batch in batches if "toluene" not in batch.y] == ["3", "4", "5"]
