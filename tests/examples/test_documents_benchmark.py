import pytest
from benchmarks import documents
from recipes.passages import FOLDER, read_sections

from fstag.core.examples import labels_of
from fstag.core.words import split_words

TASKS = list(read_sections(documents.TEXTS))
SHARED_RUN = 6  # words


def runs_of(passage):
    words = [passage.text[start:end].casefold() for start, end in split_words(passage.text)]
    words = [word for word in words if word.isalnum()]
    return {tuple(words[start : start + SHARED_RUN]) for start in range(len(words) - SHARED_RUN + 1)}


def test_each_task_has_ten_texts_and_marks_just_the_labels_that_it_names():
    assert len(TASKS) == 14
    for task in TASKS:
        assert len(set(task.passages)) == 10 and set(labels_of(task.passages)) == set(task.labels), task.name


@pytest.mark.parametrize("marked, count", [(0, 1), (1, 5), (4, 5)])
def test_a_marked_text_is_never_a_query(marked, count):
    episodes = documents.episodes(TASKS[0], marked)
    assert len({episode.support for episode in episodes}) == count
    for episode in episodes:
        assert len(episode.support) == marked
        assert sorted(episode.support + episode.query) == sorted(TASKS[0].passages)


def test_no_text_shares_a_run_of_words_with_the_passages_that_are_trained_on():
    held_out = {run for task in TASKS for passage in task.passages for run in runs_of(passage)}
    sections = (section for path in FOLDER.glob("*/*.txt") for section in read_sections(path))
    assert not {run for section in sections for passage in section.passages for run in runs_of(passage) & held_out}


def test_a_tagger_that_is_right_only_when_shown_a_text_scores_so(capsys):
    truth = {passage.text: passage.spans for task in TASKS for passage in task.passages}

    def tagger(texts, support, threshold):
        spans = (truth[text] if support.examples else () for text in texts)
        return [[{"start": start, "end": end, "entity_group": label} for start, end, label in one] for one in spans]

    tagger.needs_examples = False
    documents.report(tagger)
    assert capsys.readouterr().out.splitlines()[-1] == "| Mean | 0.0 | 100.0 | 100.0 |"
