"""A save is ended without any clean-up, as by kill -9, before each of its changes to the folder."""

import itertools
import os
import shutil
import sys

import pytest
import torch
from transformers import AutoModel

import fstag

CHANGES = ("os.rename", "os.remove", "os.rmdir", "os.mkdir", "os.chmod")
KILLED = 9

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork"),
    pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning"),
]


def is_killed(save, folder, at_change):
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, KILLED)
        return status == KILLED
    changes = itertools.count()

    def watch(event, arguments):
        if event in CHANGES and next(changes) == at_change:
            os._exit(KILLED)

    try:
        sys.addaudithook(watch)
        save(folder)
        os._exit(0)
    finally:
        os._exit(1)


def identity(tagger):
    return [row["text"] for row in tagger.support], float(tagger.model.scale.log_scale.detach())


@pytest.fixture(scope="module")
def taggers(make_model):
    old, new = make_model(), make_model()
    with torch.no_grad():
        new.scale.log_scale += 1
    return fstag.Tagger(old, support=["to [Timbuktu](city)"]), fstag.Tagger(new, support=["to [Zanzibar](city)"])


@pytest.fixture(scope="module", params=["a new folder", "an earlier checkpoint"])
def remains(request, taggers, tmp_path_factory):
    """The folder as a kill leaves it, for each moment of the kill."""
    (old, new), root, folders = taggers, tmp_path_factory.mktemp("killed"), []
    old.save_pretrained(root / "earlier", max_shard_size="60kB")
    for moment in itertools.count():
        folder = root / str(moment)
        if request.param == "an earlier checkpoint":
            shutil.copytree(root / "earlier", folder)
        if not is_killed(new.save_pretrained, folder, moment):
            assert len(folders) > 10
            return folders
        folders.append(folder)


def test_what_loads_is_the_old_checkpoint_or_the_new_one(taggers, remains):
    for folder in remains:
        if not (folder / "config.json").exists():
            assert not list(folder.glob("[!.]*"))
            continue
        try:
            loaded = fstag.Tagger(AutoModel.from_pretrained(folder))
        except fstag.InputError as error:
            assert "was cut off" in str(error) and "save it again" in str(error)
        else:
            assert identity(loaded) in map(identity, taggers)


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_new_save_mends_the_folder_and_can_withdraw_every_sentence(taggers, remains, tmp_path):
    new = taggers[1]
    new.save_pretrained(tmp_path / "clean", include_support=False)
    wanted = {path.name: path.read_bytes() for path in (tmp_path / "clean").iterdir()}
    assert not any(b"Zanzibar" in data for data in wanted.values())
    for killed in (folder for folder in remains if folder.exists()):
        folder = shutil.copytree(killed, tmp_path / killed.name)
        new.save_pretrained(folder, include_support=False)
        files = [path for path in folder.rglob("*") if path.is_file() and path.stat().st_size]
        assert {str(path.relative_to(folder)): path.read_bytes() for path in files} == wanted
