"""The settings that a checkpoint keeps for fields, records and the reasons to review them."""

from dataclasses import dataclass, fields

from fstag.core.errors import check_count, check_number, settings_from

# The ranges of the settings. Those that are not named here are shares or scores.
_COUNTS = ("longest_value", "matching_rounds", "most_units", "full_line")
_WEIGHT_ENDINGS = ("_odds", "_weight", "_gain", "_cost")
_LEAST, _MOST_WEIGHT = 1e-6, 1e6


@dataclass(frozen=True)
class RecordSettings:
    """How a span's type, caption and column change its score, how spans become records, and what is in doubt.

    A setting that ends in `odds` multiplies a span's odds.

    Args:
        unreadable_odds: Of a span that cannot be read as its label's type.
        beside_value_odds: The same, if it overlaps a value of that type.
        unshown_odds: Of a span that can be read, if its label has no example.
        unshown_prior: The score that a text's values of one type share before that, among such labels.
        caption_odds: Of a span whose caption is surely its label's.
        other_caption_odds: Divides those of a span whose caption is surely another label's.
        captioned_prior: The score of a cell that its caption speaks for, before its odds are multiplied.
        longest_value: A cell with more characters is no value as a whole.
        column_odds: That a record's table has a column for a given label of the record.
        column_share: How much of a cell's score for a label is its column's.
        least_column_score: No column scores less for a label whose type it has.
        least_unlabelled: No column is less likely to have no label.
        matching_rounds: For how many rounds columns and labels are matched.
        cell_weight: Of a whole cell, beside the model's own spans in it.
        unshown_cell_weight: The same, for a label with no example.
        least_row_weight: A table is a record's if the scores of its labels add up to this in each row.
        out_of_place: Multiplies a score where such a span seldom is, as in a heading.
        likely: A span that scores more needs no help from a question. Two such spans in a line make it a record.
        record_cost: Of beginning a record. It is more than any cut gains, so a break alone never begins one.
        list_record_cost: The same where all labels hold many values. It makes each line a record.
        paragraph_gain: Of a cut at an empty line or a bullet. `line_gain`, `sentence_gain` and `comma_gain` are those
            of the weaker breaks, of which "and" counts as a comma. Only the strongest break counts.
        same_beginning_gain: Of a cut before the label that the first record begins with.
        many_first_cost: Of a cut before a label with many values, which usually follows what it belongs to.
        most_units: A record has at most this many spans or rows.
        full_line: A line of prose with this many characters may have been broken only because it was full.
        required_share: A required field takes a span that has this share of its threshold.
        usual_share: The same for a record's field that at least half of the text's records have.
        least_remainder: Keeps a span that the model all but ruled out from rising just because its rivals are gone.
        sure: A value that scores less is in doubt.
        close_share: So is one whose rival has this share of its score, and an empty field that has a span at this
            share of the threshold.
        missing_risk: The chance that a field is wrong if it is missing. `unreadable_risk`, `incomplete_risk` and
            `two_ways_risk` are those of the other reasons that have no score of their own.
        expected_odds: Of the label that a bot has asked for, against other labels.
        answered_odds: The same, against there being no span.
        bare_answer: The score of a message that is nothing but a value of that label's type.
        plausible_answer: The least score of a stretch that has that type, or that is the whole answer in another role.
    """

    unreadable_odds: float = 0.3
    beside_value_odds: float = 0.1
    unshown_odds: float = 3.0
    unshown_prior: float = 0.1

    caption_odds: float = 100.0
    other_caption_odds: float = 20.0
    captioned_prior: float = 0.03
    longest_value: int = 80

    column_odds: float = 10.0
    column_share: float = 0.8
    least_column_score: float = 0.005
    least_unlabelled: float = 0.05
    matching_rounds: int = 20
    cell_weight: float = 0.3
    unshown_cell_weight: float = 1.0
    least_row_weight: float = 0.4
    out_of_place: float = 0.15
    likely: float = 0.5

    record_cost: float = 5.0
    list_record_cost: float = 2.9
    paragraph_gain: float = 4.0
    line_gain: float = 3.0
    sentence_gain: float = 2.0
    comma_gain: float = 1.0
    same_beginning_gain: float = 0.75
    many_first_cost: float = 1.25
    most_units: int = 100
    full_line: int = 60

    required_share: float = 0.25
    usual_share: float = 1.0
    least_remainder: float = 0.1

    sure: float = 0.5
    close_share: float = 0.5
    missing_risk: float = 0.9
    unreadable_risk: float = 0.9
    incomplete_risk: float = 0.6
    two_ways_risk: float = 0.4

    expected_odds: float = 50.0
    answered_odds: float = 3.0
    bare_answer: float = 0.99
    plausible_answer: float = 0.03

    @classmethod
    def of(cls, given: object) -> "RecordSettings":
        """From a config's `records`."""
        return settings_from(cls, "records", given)

    def __post_init__(self) -> None:
        for name in (field.name for field in fields(self)):
            if name in _COUNTS:
                check_count(name, getattr(self, name))
            else:
                check_number(name, getattr(self, name), _LEAST, _MOST_WEIGHT if name.endswith(_WEIGHT_ENDINGS) else 1)
