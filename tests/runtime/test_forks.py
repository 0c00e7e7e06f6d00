"""Children that are forked from a process with a warm tagger and several threads."""

import os

import pytest

pytestmark = pytest.mark.slow

PROGRAM = """
import multiprocessing, os, signal, sys, threading
import datasets, torch
from transformers import pipeline
import fstag
from tests.tiny import SUPPORT, assert_same

torch.set_num_threads(2)
TEXTS = ["go to rome on friday", "a ticket to cairo " * 30] * 2
taggers = [pipeline("few-shot-tagging", model=sys.argv[1], support=SUPPORT, backend=b) for b in ("onnx", "torch")]
wanted = taggers[1](TEXTS)
assert all(wanted) and taggers[0](TEXTS)
torch.ones(10**6).exp()  # torch's threads have started, as they would have with a model of real size


def check(_=None):
    signal.alarm(200)  # a child that hangs must not outlive the test
    torch.ones(10**6).exp()
    for tagger in taggers:
        assert_same(tagger(TEXTS), wanted)
        assert tagger(f"go to lima {os.getpid()}")  # this one is in no cache
    return {}


def in_child_that_exits(work):
    if not (child := os.fork()):
        signal.alarm(200)
        work()
        sys.exit()
    assert os.waitpid(child, 0)[1] == 0


in_child_that_exits(int)
in_child_that_exits(check)
with multiprocessing.get_context("fork").Pool(2) as pool:
    pool.map_async(check, range(2)).get(200)
    assert_same(pool.map_async(taggers[0], TEXTS).get(200), wanted)
rows = datasets.Dataset.from_dict({"text": TEXTS})
tagged = rows.map(lambda row: {"spans": taggers[0](row["text"])}, num_proc=2, new_fingerprint="tagged")
assert_same(list(tagged["spans"]), wanted)

# Another thread is in the middle of a fit at the moment of the fork.
head, fitting, go_on = type(taggers[1].model.head), threading.Event(), threading.Event()
fit, parent = head.fit, os.getpid()
head.fit = lambda *given: (os.getpid() == parent and (fitting.set(), go_on.wait()), fit(*given))[1]
busy = threading.Thread(target=taggers[1], args=("hi",), kwargs={"support": SUPPORT[:2]})
busy.start()
fitting.wait()
try:
    in_child_that_exits(lambda: taggers[1]("hi", support=SUPPORT[:2]))
finally:
    go_on.set()
check()
print(torch.get_num_threads())
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_children_tag_and_exit_and_the_parent_keeps_its_threads(toy_checkpoint, run_python):
    assert run_python("-c", PROGRAM, toy_checkpoint, OMP_NUM_THREADS="2", MKL_NUM_THREADS="2").split() == ["2"]
