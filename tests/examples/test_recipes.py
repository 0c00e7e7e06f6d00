from recipes.mixture import Mixture
from recipes.written import written_domains

from fstag.training.sources import check_episodes


def test_the_mixture_gives_sound_repeatable_episodes_with_off_topic_queries():
    corpus = written_domains()
    texts = [example.text for examples in corpus.domains.values() for example in examples]
    assert not any(mark in text for text in texts for mark in "<>{}|^~")
    mixture = Mixture([(corpus, 1.0)])
    for number in range(30):
        batch = check_episodes(mixture.batch(number, seed=0))
        assert batch == mixture.batch(number, seed=0) != mixture.batch(number, seed=1)
        assert all(not each.query[-1].spans and not set(each.support) & set(each.query[:-4]) for each in batch)
