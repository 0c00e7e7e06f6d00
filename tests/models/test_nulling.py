"""What the benchmarks' notes say about linear error nulling."""

import torch
from torch.nn.functional import cosine_similarity

from fstag.models.papers.tapnet import Projection, alignment_errors, nulling_projection

TAGS, SIZE = 17, 768


def references_and_prototypes():
    references, centres, shared = torch.randn(3, TAGS, SIZE, generator=torch.Generator().manual_seed(0))
    return references, centres + shared[0]


def test_after_nulling_a_tags_reference_and_its_prototype_point_the_same_way():
    references, centres = references_and_prototypes()
    project = nulling_projection(alignment_errors(references, centres))
    centred = references - references.mean(0)
    assert cosine_similarity(centred, centres).abs().max() < 0.2
    assert cosine_similarity(project(centred), project(centres)).min() > 0.9999


def test_the_rows_of_an_svds_v_null_nearly_as_its_columns_do():
    errors = alignment_errors(*references_and_prototypes())
    by_rows = Projection(torch.linalg.svd(errors).Vh.T[:TAGS], keep=False)
    assert by_rows(errors).square().sum() < 0.1 * errors.square().sum()
