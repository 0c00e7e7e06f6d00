import pytest

import fstag
from fstag.runtime import layout
from tests.tiny import SUPPORT, toy_examples


@pytest.mark.parametrize("unclear", [0, "", "no"])
def test_a_choice_that_is_no_bool_saves_no_sentence(make_model, tmp_path, unclear):
    with pytest.raises(TypeError, match="True or False for include_support"):
        fstag.Tagger(make_model(), support=SUPPORT).save_pretrained(tmp_path, include_support=unclear)
    assert not list(tmp_path.iterdir())


def test_a_run_whose_save_was_cut_off_is_not_taken_for_finished(make_model, tmp_path):
    settings = fstag.TrainingSettings(steps=1, progress=False)
    fstag.train(make_model(), fstag.FreshEpisodes(toy_examples(40)), tmp_path, settings)
    layout.write_unfinished_config(tmp_path, (), tmp_path)
    fstag.train(make_model(), fstag.FreshEpisodes(toy_examples(40)), tmp_path, settings)
    type(make_model()).from_pretrained(tmp_path)
