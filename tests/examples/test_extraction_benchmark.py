import pytest
from benchmarks import extraction
from benchmarks.extraction_documents.kinds import KINDS

from fstag.core.labels import to_labels
from fstag.core.schema import Schema
from fstag.jobs import records


def extracted(kind, case, spans):
    schema = Schema([], to_labels(kind.labels))
    fields = records.Fields(schema, dict.fromkeys(kind.labels, 0.2), records.RecordSettings())
    return records.extract(
        fields, records.Document(case.example.text, locale=kind.locale), [(one, 1.0) for one in spans]
    )


@pytest.mark.parametrize("name", KINDS)
def test_a_documents_marks_give_the_values_that_it_was_written_from(name):
    case = extraction.make_case(KINDS[name], "a layout", "some values")
    assert extraction.judge(case, extracted(KINDS[name], case, case.example.spans)).errors == 0


def test_a_missed_field_and_a_missed_cell_are_an_error_each():
    kind = KINDS["Invoices"]
    case = extraction.make_case(kind, "a layout", "some values")
    cell = next(span for span in case.example.spans if span.label == "amount")
    outcome = extraction.judge(
        case, extracted(kind, case, [s for s in case.example.spans if s != cell and s.label != "tax"])
    )
    assert (outcome.errors, outcome.wrong_fields) == (2, ["tax"])
