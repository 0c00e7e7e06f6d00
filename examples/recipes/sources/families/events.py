"""The roles in events. Each type of event is a domain."""

import html
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from xml.etree import ElementTree

from fstag.core.examples import Span
from fstag.core.tags import word_spans
from recipes.sources.clones import Clone, Json
from recipes.sources.labels import plain_words, renamed
from recipes.sources.rows import Row, make_row, shifted
from recipes.sources.tokens import aligned_row, character_spans, token_row, without_stray_blanks

# GENEVA's experiments hold overlapping samples of the corpus. These largest files are not read.
GENEVA_UNUSED = re.compile(r"data/(all_data|train|ctt/[^/]+/test)\.json")
RAMS_ROLE_PREFIX = re.compile(r"evt\d+arg\d+")

FRAMENET = "{http://framenet.icsi.berkeley.edu}"
# A definition is a string of markup, not always well formed, in which <ex> holds an example and <fex> a role.
FRAMENET_TAG = re.compile(r"(<[^>]*>)")
FRAMENET_EXAMPLE = re.compile(r"<ex>(.*?)</ex>", re.DOTALL)
FRAMENET_ROLE = re.compile(r'<fex name="([^"]*)"')
# INI, DNI and CNI stand for roles that the sentence leaves out.
FRAMENET_ABSENT_ROLE = re.compile(r"<fex[^>]*>\W*[IDC]NI\W*</fex>|\b[IDC]NI\b")
# Linguists' marks, such as the star on a sentence that is not grammatical.
FRAMENET_NOTATION = re.compile(r"[*\[_]|^\?")
ORDINALS = {"1": "first", "2": "second"}


def geneva(clone: Clone) -> Iterator[Row]:
    tokens: dict[str, list[str]] = {}
    events: dict[tuple[str, str], dict[str, list[Span]]] = defaultdict(dict)  # By sentence and type, then by id.
    for record in _geneva_records(clone):
        text = record["sentence"]
        tokens[text] = record["tokens"]
        for event in record["event_mentions"]:
            event_type = plain_words(event["event_type"])
            events[text, event_type][event["id"]] = _geneva_spans(record, event, event_type)
    for (text, event_type), spans_by_id in events.items():
        spans = [span for event_spans in spans_by_id.values() for span in event_spans]
        yield _respaced(aligned_row(text, tokens[text], spans, event_type))


def _geneva_records(clone: Clone) -> Iterator[Json]:
    names = [name for name in clone.find("data/**/*.json") if not GENEVA_UNUSED.fullmatch(name)]
    lines = {line for name in names for line in clone.lines(name) if line.startswith('{"doc_id')}
    return map(json.loads, sorted(lines))


def _geneva_spans(record: Json, event: Json, event_type: str) -> list[Span]:
    mentions = {mention["id"]: mention for mention in record["entity_mentions"]}
    parts = [(mentions[argument["entity_id"]], plain_words(argument["role"])) for argument in event["arguments"]]
    parts.append((event["trigger"], f"{event_type} trigger"))
    return [Span(part["start"], part["end"], label) for part, label in parts]


def _respaced(row: Row) -> Row:
    """Restore the spacing of a text that has blanks round its punctuation, unless a span ends inside a word."""
    words = [match.span() for match in re.finditer(r"\S+", row.text)]
    spans = word_spans(row.spans, words)
    if tuple(character_spans(spans, words)) != row.spans:
        return row
    return token_row(row.text.split(), spans, row.domain)


def rams(clone: Clone) -> Iterator[Row]:
    """The sentences that hold a trigger and all its arguments. The source counts tokens through the whole passage."""
    for passage in clone.json_lines("data/rams/dev.jsonlines", "data/rams/test.jsonlines"):
        trigger, _, types = passage["evt_triggers"][0]
        type_and_subtype = " ".join(types[0][0].split(".")[:2])
        roles = [
            Span(first, last + 1, RAMS_ROLE_PREFIX.sub("", role))
            for _, (first, last), role in passage["gold_evt_links"]
        ]
        start = 0
        for tokens in passage["sentences"]:
            end = start + len(tokens)
            if roles and start <= trigger < end and all(start <= role.start and role.end <= end for role in roles):
                yield token_row(tokens, shifted(roles, -start), type_and_subtype, glue=("-",))
            start = end


def framenet_examples(clone: Clone) -> Iterator[Row]:
    """The examples in the definitions of frames and of their roles."""
    for name in clone.find("frame/*.xml"):
        frame = ElementTree.parse(clone.path(name)).getroot()
        labels, descriptions = _framenet_roles(frame)
        for definition in frame.iter(f"{FRAMENET}definition"):
            for markup in FRAMENET_EXAMPLE.findall(definition.text or ""):
                row = _framenet_row(markup, labels, plain_words(frame.attrib["name"]))
                if not FRAMENET_NOTATION.search(row.text):
                    yield replace(without_stray_blanks(row), descriptions=descriptions)


def _framenet_roles(frame: ElementTree.Element) -> tuple[dict[str, str], dict[str, str]]:
    """Each role's label by its name and by its abbreviation, in lower case; and each label's description."""
    labels, descriptions = {}, {}
    for role in frame.iter(f"{FRAMENET}FE"):
        label = _framenet_label(role.attrib["name"])
        labels[role.attrib["name"].lower()] = label
        labels.setdefault(role.get("abbrev", "").lower(), label)
        before_examples = role.findtext(f"{FRAMENET}definition", "").partition("<ex>")[0]
        prose = " ".join(FRAMENET_TAG.sub("", before_examples).replace("_", " ").split())
        descriptions[label] = prose.partition(". ")[0]
    return labels, descriptions


def _framenet_label(role: str) -> str:
    """Entity_1 is "first entity"."""
    words = plain_words(role)
    return f"{ORDINALS[words[-1]]} {words[:-1].rstrip()}" if words[-1] in ORDINALS else words


def _framenet_row(markup: str, labels: Mapping[str, str], domain: str) -> Row:
    text, spans, open_roles = "", [], []
    for piece in FRAMENET_TAG.split(FRAMENET_ABSENT_ROLE.sub("", " ".join(markup.split()))):
        if role := FRAMENET_ROLE.match(piece):
            open_roles.append((len(text), role[1].lower()))
        elif piece == "</fex>" and open_roles:
            start, name = open_roles.pop()
            spans.append(Span(start, len(text), name))
        elif not piece.startswith("<"):
            text += html.unescape(piece)
    return make_row(text, renamed(spans, labels.get), domain)
