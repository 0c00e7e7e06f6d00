"""What importing the package does, and what it exports."""

import inspect
import typing

import pytest

import fstag


@pytest.mark.slow
def test_importing_it_loads_no_heavy_library_and_the_task_is_registered_later(run_python):
    program = """
import sys, fstag, fstag.cli.main
fstag.Schema, fstag.pretrained("small"), fstag.read_examples
print(fstag.__version__, sorted({"torch", "transformers", "datasets", "pandas", "bs4"} & sys.modules.keys()))
import peft  # one of the libraries that import transformers themselves
from transformers import AutoConfig
from transformers.pipelines import get_supported_tasks
print("few-shot-tagging" in get_supported_tasks(), type(AutoConfig.from_pretrained(fstag.pretrained())).__name__)
"""
    assert run_python("-c", program).splitlines() == [f"{fstag.__version__} []", "True EvidenceCRFConfig"]


@pytest.mark.slow
@pytest.mark.parametrize("imports", ["import transformers, fstag", "from fstag.models.kernel import model"])
def test_the_task_is_registered_whatever_is_imported_first(run_python, imports):
    program = f"{imports}\nfrom transformers.pipelines import get_supported_tasks\nprint(get_supported_tasks())"
    assert "few-shot-tagging" in run_python("-c", program)


def named_types(annotation):
    yield annotation
    for argument in annotation if isinstance(annotation, list) else typing.get_args(annotation):
        yield from named_types(argument)


def test_every_type_that_a_public_signature_names_is_exported():
    public = [getattr(fstag, name) for name in fstag.__all__]
    classes = [item for item in public if inspect.isclass(item)]
    methods = [
        getattr(member, "fget", member)
        for cls in classes
        for name, member in vars(cls).items()
        if not name.startswith("_") or name in ("__init__", "__call__")
    ]
    named = {
        kind
        for item in (*public, *methods)
        if inspect.isfunction(item) or inspect.isclass(item)
        for name, annotation in inspect.get_annotations(item).items()
        if not name.startswith("_")
        for kind in named_types(annotation)
        if inspect.isclass(kind) and kind.__module__.startswith("fstag.")
    }
    assert fstag.Report in named and named <= set(classes)
