import os
import sys
import tempfile

import pytest

from gazelab import caches

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the caches move only on Linux")


@pytest.fixture
def environment(tmp_path, monkeypatch):
    """The environment of an account whose home is a file, so that nothing can be put in it."""
    (tmp_path / "home").touch()
    monkeypatch.setattr(os, "environ", {"HOME": str(tmp_path / "home")})
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return os.environ


def test_a_writable_home_is_left_as_it_is(environment, tmp_path):
    environment["HOME"] = str(tmp_path)
    before = dict(environment)
    caches.avoid_unwritable_home()
    assert environment == before
    assert [path.name for path in tmp_path.iterdir()] == ["home"]


@pytest.mark.parametrize("fault", [None, "open to others", "a link", "another's"])
def test_only_a_private_folder_holds_the_caches(environment, tmp_path, monkeypatch, fault):
    if fault == "another's":
        monkeypatch.setattr(os, "getuid", lambda: os.geteuid() + 1)
    folder = tmp_path / f"gazelab-cache-{os.getuid()}"
    folder.mkdir(mode=0o700)
    if fault == "open to others":
        folder.chmod(0o777)
    if fault == "a link":
        folder.symlink_to(folder.rename(tmp_path / "elsewhere"))
    caches.avoid_unwritable_home()
    assert environment.get("XDG_CACHE_HOME") == (None if fault else str(folder))
