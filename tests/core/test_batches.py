from itertools import chain, count

from hypothesis import given
from hypothesis import strategies as st

from fstag.core.batches import batches


@given(st.lists(st.integers(0, 9)), st.integers(1, 20), st.integers(0, 4))
def test_batches_keep_every_item_and_end_as_soon_as_they_are_full(sizes, budget, most):
    found = list(batches(sizes, int, budget, most))
    assert list(chain.from_iterable(found)) == sizes
    assert all(batch and sum(batch[:-1]) < budget and len(batch) <= (most or len(sizes)) for batch in found)
    assert all(sum(batch) >= budget or len(batch) == most for batch in found[:-1])


def test_no_item_is_read_ahead():
    items = count(1)
    assert next(batches(items, int, 3)) == [1, 2] and next(items) == 3
