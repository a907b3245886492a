import os

import pytest

from wardkeep.router import patch


def edit(old, new):
    return f"run.sh\n<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n"


def test_line_that_stands_twice_in_a_row_is_not_taken_to_occur_once():
    with pytest.raises(patch.PatchError, match="occur 2 times"):
        patch.changes_in(edit("retry\n", "stop\n"), lambda _: "start\nretry\nretry\n")


def test_patched_file_keeps_its_mode_whatever_the_umask(tmp_path):
    script = tmp_path / "run.sh"
    script.write_text("start\n")
    script.chmod(0o775)
    root = str(tmp_path.resolve())
    umask = os.umask(0o077)
    try:
        patch.write(root, patch.changes_in(edit("start\n", "stop\n"), patch.reader_of(root)))
    finally:
        os.umask(umask)
    assert (script.read_text(), script.stat().st_mode & 0o777) == ("stop\n", 0o775)
