"""No one else gets in."""

import http.client

import pytest

from pdmcore.annotate.api import ROUTES
from support.annotating_api import serving


@pytest.fixture(scope="module")
def tab(folder, tmp_path_factory):
    with serving(folder, output=tmp_path_factory.mktemp("guarded")) as tab:
        yield tab


def status_of(tab, path, method="GET", **headers):
    """Sends the path as it is written, which an HTTP library would tidy."""
    connection = http.client.HTTPConnection(tab.address.host, tab.address.port)
    try:
        connection.request(method, path, headers=headers)
        return connection.getresponse().status
    finally:
        connection.close()


def test_it_listens_on_loopback_and_serves_its_page(tab):
    assert tab.address.host == "127.0.0.1"
    page = tab.get("")
    assert "pdmcore annotate" in page.text
    assert "default-src 'self'" in page.headers["content-security-policy"]
    assert page.headers["cache-control"] == "no-store"
    assert tab.get("main.js").headers["content-type"].startswith("text/javascript")


def test_every_path_needs_the_token(tab):
    token = tab.address.path.strip("/")
    assert len(token) >= 32
    calls = [("GET", "/"), ("GET", "/main.js")]
    calls += [(method, "/api" + path.replace("{number:int}", "0")) for method, path, _ in ROUTES]
    for prefix in ("", f"/{token[:-1]}", f"/{token}x", "/%C3%A9"):
        for method, path in calls:
            assert status_of(tab, prefix + path, method, Origin=tab.headers["origin"]) == 403


def test_another_host_is_refused_even_with_the_token(tab):
    path, port = f"{tab.address.path}api/status", tab.address.port
    assert status_of(tab, path, Host=f"localhost:{port}") == 200
    for host in (f"other.example:{port}", "127.0.0.1", f"127.0.0.1:{port}.other.example", ""):
        assert status_of(tab, path, Host=host) == 403


def test_another_origin_is_refused_and_a_change_must_state_its_own(tab):
    path = f"{tab.address.path}api/training"
    assert status_of(tab, path, "DELETE", Origin=tab.headers["origin"]) == 200
    assert status_of(tab, path, "DELETE") == 403
    for origin in ("http://other.example", "null", "http://127.0.0.1:1"):
        assert status_of(tab, path, "DELETE", Origin=origin) == 403
        assert status_of(tab, f"{tab.address.path}api/status", Origin=origin) == 403


def test_only_the_given_pictures_and_the_page_are_served(tab, photos):
    assert tab.get("api/pictures/9/preview").headers["content-type"] == "image/jpeg"
    for path in (
        "api/pictures/10/preview",
        "api/pictures/-1/preview",
        "api/pictures/0/tiles/5/5",
        "../server.py",
        "%2e%2e/server.py",
        "..%2fserver.py",
        str(photos.image_paths[0]),
    ):
        assert status_of(tab, tab.address.path + path) == 404, path
