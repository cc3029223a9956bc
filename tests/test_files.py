import errno
import json
import os
import pickle

import numpy as np
import pytest

from gazelab import files
from gazelab.errors import InputError


def test_a_full_disk_leaves_the_earlier_file_and_no_debris(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    path = tmp_path / "note.txt"
    files.write_text(path, "old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        files.write_text(path, "new")
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("note.txt", "old")]


def test_arrays_round_trip_and_other_kinds_and_versions_are_refused(tmp_path):
    path = tmp_path / "a.npz"
    files.save_arrays(path, "policy", 2, {"n": np.int64(3)}, {"w": np.eye(2)})
    header, arrays = files.load_arrays(path, "policy", 2)
    assert header["n"] == 3
    assert arrays["w"].tolist() == [[1, 0], [0, 1]]
    with pytest.raises(InputError, match="Upgrade gazelab"):
        files.load_arrays(path, "policy", 1)
    with pytest.raises(InputError, match="checkpoint file is needed"):
        files.load_arrays(path, "checkpoint", 2)


@pytest.mark.parametrize("damage", ["truncated", "flipped", "empty", "pickle", "pickled member"])
def test_damaged_and_foreign_files_are_refused(tmp_path, damage):
    path = tmp_path / "a.npz"
    files.save_arrays(path, "policy", 1, {}, {"w": np.ones(1000)})
    whole = path.read_bytes()
    if damage == "pickled member":
        np.savez(path, header=np.array({"format": "gazelab policy"}))
    else:
        flipped = whole[:4000] + b"x" + whole[4001:]
        kinds = {"truncated": whole[:-30], "flipped": flipped, "pickle": pickle.dumps({})}
        path.write_bytes(kinds.get(damage, b""))
    with pytest.raises(InputError, match="not a gazelab policy file, or is truncated"):
        files.load_arrays(path, "policy", 1)


def test_text_stays_text_in_tables_and_json_is_standard(tmp_path):
    files.write_table(
        tmp_path / "t.csv", {"name": ["=1+1", "a,b"], "x_deg": [-1.5, 2], "ok": [True, False]}
    )
    assert (tmp_path / "t.csv").read_text() == 'name,x_deg,ok\n\'=1+1,-1.5,1\n"a,b",2,0\n'
    files.write_json(tmp_path / "s.json", {"a": np.array([np.nan, 1.0])})
    assert json.loads((tmp_path / "s.json").read_text()) == {"a": [None, 1.0]}
