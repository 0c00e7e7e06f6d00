import os
import subprocess
import sys
from functools import cache

import pytest
import torch
from hypothesis import settings
from transformers import pipeline

import fstag
from fstag.training.job import new_model
from tests.tiny import ROOT, build_encoder, toy_examples

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FSTAG_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def seeded():
    """What a test draws must not depend on which tests ran, or were skipped, before it."""
    torch.manual_seed(0)


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return cache(lambda family="bert": build_encoder(family, tmp_path_factory.mktemp(family)))


@pytest.fixture(scope="session")
def make_model(encoder):
    return lambda kind="kernel", family="bert", **settings: new_model(kind, encoder(family), settings, seed=0)


@pytest.fixture(scope="session")
def make_tagger(make_model):
    """An untrained pipeline that leans towards spans, so that comparisons of results are not of empty lists.

    `change` alters the model before the pipeline takes its snapshot.
    """

    def make(kind="kernel", family="bert", settings=None, change=None, **options):
        model = make_model(kind, family, **settings or {})
        with torch.no_grad():
            model.transitions.table[:, 1:] += 3
            if change:
                change(model)
        return pipeline("few-shot-tagging", model=model, **options)

    return make


@pytest.fixture(scope="session")
def toy_checkpoint(make_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy") / "checkpoint"
    training = fstag.TrainingSettings(steps=40, encoder_rate=2e-3, progress=False)
    fstag.train(make_model(), fstag.FreshEpisodes(toy_examples(100)), folder, training)
    return str(folder)


@pytest.fixture(scope="session")
def base():
    return pipeline("few-shot-tagging", backend="torch")


@pytest.fixture(scope="session")
def run_python():
    def run(*arguments, cwd=None, input=None, **environment):
        environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "examples")])} | environment
        command = [sys.executable, *map(str, arguments)]
        done = subprocess.run(
            command, cwd=cwd, env=environment, input=input, capture_output=True, text=True, timeout=400
        )
        assert done.returncode == 0, done.stderr[-3000:]
        return done.stdout

    return run
