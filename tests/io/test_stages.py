import errno
import os

from fstag.io.files import staged_file, staged_folder


def test_a_file_whose_owner_has_no_id_here_can_be_replaced(tmp_path, monkeypatch):
    """So it is with another user's file in a rootless container."""

    def refuse(*_):
        raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))

    (tmp_path / "out").write_text("old")
    monkeypatch.setattr(os, "chown", refuse)
    with staged_file(tmp_path / "out") as stage:
        stage.write_text("new")
    assert (tmp_path / "out").read_text() == "new"


def test_what_a_killed_writer_left_goes_and_a_live_writers_files_stay(tmp_path):
    for name in (".0123abcd.partial", ".mine.partial"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "text").write_text("Ana Silva")
    with staged_folder(tmp_path) as first:
        (first / "first").touch()
        with staged_folder(tmp_path) as second:
            (second / "second").touch()
    assert sorted(os.listdir(tmp_path)) == [".mine.partial", "first", "second"]
