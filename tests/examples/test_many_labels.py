"""The corpora with many label names: their converters on made-up samples, and how training reads them."""

import bz2
import gzip
import io
import json
import zipfile
from collections import Counter

import pytest
from recipes import converted, passages
from recipes.sources import selection, wordnet
from recipes.sources.catalogue import GLOSSES_FILE
from recipes.sources.converters import MANY_LABELS
from recipes.sources.rows import Row, Sense, write_rows

from fstag.core.errors import InputError
from fstag.core.examples import Span, copy_key
from fstag.core.markup import parse_markup
from tests.examples.test_sources import fake_clone, marked, run, written

NOUNS = """\
  1 The licence comes first.
01 03 n 01 entity 0 000 | whatever is
02 05 n 01 animal 0 001 @ 01 n 0000 | a creature
03 05 n 01 chordate 0 001 @ 02 n 0000 | a rung
04 05 n 01 canine 0 002 @ 03 n 0000 ~ 06 n 0000 | a hunter with fangs; often wild
05 05 n 01 pet 0 001 @ 02 n 0000 | a companion
06 05 n 02 dog 0 guard_dog a 002 @ 04 n 0000 @ 05 n 0000 | it barks; "two guard dogs slept"; "a dog met a dog"; "my dog"
07 14 n 01 organization 0 001 @ 01 n 0000 | people with a purpose
08 09 n 01 idea 0 001 @ 01 n 0000 | a thought
"""
WORDNET = {"data.noun": NOUNS, "index.noun": "team n\nnumber n\ngoal n\npt n\n"} | dict.fromkeys(
    ["index.verb", "index.adj", "index.adv"], ""
)


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return packed.getvalue()


def lines(*records):
    return "\n".join(map(json.dumps, records))


def wikisql_query(text, **values):
    conditions = " AND ".join(f'TABLEalias0.{header}_FIELD = "var{number}"' for number, header in enumerate(values))
    variables = {f"var{number}": value for number, value in enumerate(values.values())}
    return {"sql": [conditions], "sentences": [{"original": text, "variables": variables, "table-id": "1"}]}


def knowtator(*mentions):
    notes = "".join(
        f'<annotation><mention id="m{number}"/>'
        + "".join(f'<span start="{start}" end="{end}"/>' for start, end in parts)
        + f'<spannedText>{quote}</spannedText></annotation><classMention id="m{number}"><c id="X:2"/></classMention>'
        for number, (quote, *parts) in enumerate(mentions)
    )
    return f'<annotations textSource="1.txt">{notes}</annotations>'


def craft_files():
    obo = "[Term]\nid: X:1\nname: sense_organ\n[Term]\nid: X:2\nname: eye\nis_a: X:1 ! sense_organ\nis_a: X:2\n"
    files = {"articles/txt/1.txt": "The eye grew [12]. Left and right ears did not."}
    mentions = {"UBERON": [("eye", (4, 7)), ("Left ... ears", (19, 23), (34, 38))], "CL": [], "SO": []}
    for ontology, found in mentions.items():
        files[f"concept-annotation/{ontology}/{ontology}/{ontology}.obo.zip"] = zipped({"a.obo": obo})
        files[f"concept-annotation/{ontology}/{ontology}/knowtator/1.xml"] = knowtator(*found)
    return files


SEMCOR = """<s snum=1>
<wf cmd=done rdf=group pos=NNP lemma=group lexsn=1:03:00:: pn=group>Acme_Kennels</wf>
<wf cmd=done pos=VB lemma=dog lexsn=2:38:00::>dogs</wf>
<wf cmd=done pos=NN lemma=dog lexsn=1:05:00::;1:18:01::>pups</wf>
<wf cmd=ignore pos=IN>with</wf>
<wf cmd=done pos=NN lemma=idea lexsn=1:09:00::>ideas</wf>
<punc>''</punc>
<punc>.</punc>
</s>"""
DEFINITIONS = """
<def id="1"><wf>walk</wf><wf>a</wf><cf coll="a"><glob coll="a"><id sk="guard_dog%1:05:10::"/></glob>guard</cf>
<cf coll="a">dog</cf><wf>or</wf><wf><id sk="pet%1:05:00::"/>pet</wf><wf>;</wf></def>
<def id="2"><wf>feed</wf><wf>a</wf><wf><id sk="pet%1:05:00::"/>pet</wf><wf>on</wf><wf tag="un" pos="NNS">oats</wf></def>
"""
FRAME = """<frame xmlns="http://framenet.icsi.berkeley.edu" name="Make_acquaintance"><definition><![CDATA[
<ex><fex name="A">Ana</fex> <t>met</t> <fex name="Person_2">Bo 's aunt</fex> . <fex name="A">INI</fex></ex>
<ex>*<fex name="A">Ana</fex> met .</ex>]]></definition>
<FE name="Person_1" abbrev="A"><definition><![CDATA[<b>Person_1</b> meets. More. <ex>x</ex>]]></definition></FE>
<FE name="Person_2"/></frame>"""
QANOM = """qasrl_id,sentence,key,verb_form,question,answer_range
Wiki1k:wikipedia:1:0:0,The vote by Ana and Bo .,a,vote,Who voted?,3:4~!~5:6
Wiki1k:wikinews:844279:0:0,The vote by Cy .,b,vote,Who voted?,3:4
TQA:1,The vote by Di .,c,vote,Who voted?,3:4
"""
DART = """<entries><entry><mtriple>Ana | TEAM_(CLUB) | Ajax</mtriple><mtriple>Ana | PT | 7</mtriple>
<lex comment="WikiSQL_lily">Ana got 7 for ajax.</lex><lex comment="webnlg">Ana is at Ajax.</lex></entry></entries>"""

SAMPLES = {
    "train/semcor": (
        {"data/semcor3.0/brown1/tagfiles/br-a01": SEMCOR},
        ['[Acme Kennels](organization) dogs [pups](canine) with ideas".'],
    ),
    "train/wordnet_examples": ({}, ["two [guard dogs](canine) slept"]),
    "train/wordnet_definitions": (
        {
            "wordnet_gloss_corpus/original_files/verb.xml.gz": gzip.compress(DEFINITIONS.encode()),
            "wordnet_gloss_corpus/original_files/adv.xml.gz": gzip.compress(b""),
        },
        ["walk a [guard dog](canine) or [pet](animal)"],
    ),
    "train/framenet_examples": ({"frame/a.xml": FRAME}, ["[Ana](first person) met [Bo's aunt](second person)."]),
    "train/qanom": (
        {"qanom_dataset.zip": zipped({"annot.train.csv": QANOM, "annot.dev.csv": "", "annot.test.csv": ""})},
        ["The vote by [Ana](who voted) and [Bo](who voted)."],
    ),
    "train/wikisql": (
        {
            "data/wikisql.json.bz2": bz2.compress(
                json.dumps(
                    [
                        wikisql_query("Who got  3 for Ajax?", **{"NO._OF_GOALS": 3, "TEAM/TEAMS": "ajax"}),
                        wikisql_query("Who got 3 of 3?", GOALS=3),
                        wikisql_query("Who got 3 for Ajax?", PT=3, TEAM="Ajax"),
                    ]
                ).encode()
            )
        },
        ["Who got [3](number of goals) for [Ajax](team or teams)?"],
    ),
    "train/dart_tables": (
        {"data/v1.1.1/dart-v1.1.1-full-dev.xml": DART, "data/v1.1.1/dart-v1.1.1-full-test.xml": "<entries/>"},
        ["Ana got 7 for [ajax](team)."],
    ),
    "train/tekgen_relations": (
        {
            "data/wikidata_tekgen/train/ont_1_movie_train.jsonl": lines(
                {"sent": "Up is by Ana, in Urdu.", "rel_label": "director/manager", "obj_label": "Ana"},
                {"sent": "Up is by Ana, in Urdu.", "triples": [{"rel": "film_language", "obj": "Urdu"}]},
                {"sent": "Go (; 1990) is by Bo.", "rel_label": "director", "obj_label": "Bo"},
            )
        },
        ["Up is by [Ana](director or manager), in [Urdu](film language)."],
    ),
    "train/craft": (craft_files(), ["The [eye](sense organ) grew [12]."]),
    "train/astronomy_titles": (
        {
            "data/processed/astronomy_scientific_entity_dataset.json": [
                {"title": title, "annotations": [{"start": 3, "end": 7, "text": "Mars", "label": "AstrObject"}]}
                for title in ("On Mars", "Of Venus")
            ]
        },
        ["On [Mars](astronomical object)"],
    ),
    "train/nestools": (
        {
            "data/test_data.jsonl": lines(
                {
                    "task": "Fly to Oslo. Take 2 bags for 2.5 days. None is true.",
                    "field": "Travel",
                    "call": [{"parameters": {"trip": {"toCity": ["oslo"]}, "bags": 2, "fast": True, "via": None}}],
                }
            )
        },
        ["Fly to [Oslo](to city).", "Take [2](bags) bags for 2.5 days."],
    ),
    "train/acebench": (
        {
            "data_all/data_en/data_normal_atom.json": lines(
                {"id": 1, "question": "user: Rain in Oslo? Tell me.\nsystem: In Oslo?\n"},
                {"id": 2, "question": "user: Snow in Oslo?"},
            ),
            "data_all/data_en/possible_answer/data_normal_atom.json": lines(
                {"id": 1, "ground_truth": {"getRain": {"city": "Oslo"}}}, {"id": 2, "ground_truth": []}
            ),
        },
        ["Rain in [Oslo](city)? Tell me."],
    ),
}


def build(data, name):
    fake_clone(data, wordnet.CORPUS, {f"{wordnet.FOLDER}/{file}": text for file, text in WORDNET.items()})
    fake_clone(data, name, SAMPLES[name][0])
    run(data, name)


def row_of(markup, domain="one"):
    example = parse_markup(markup)
    return Row(example.text, example.spans, domain)


@pytest.mark.parametrize("name", MANY_LABELS)
def test_a_made_up_sample_converts(tmp_path, name):
    build(tmp_path, name)
    rows = [row for rows in converted.read_domains(tmp_path, name).values() for row in rows]
    assert sorted(map(marked, rows)) == SAMPLES[name][1]


def test_a_noun_keeps_its_useful_types_nearest_first_and_each_type_gets_a_gloss(tmp_path):
    build(tmp_path, "train/wordnet_examples")
    [span] = written(tmp_path, "train/wordnet_examples")[0]["spans"]
    assert span == {"start": 4, "end": 14, "label": "canine", "types": ["canine", "pet", "animal"], "synset": "dog"}
    build(tmp_path, "train/semcor")
    corpus = converted.typed(tmp_path, "train/wordnet_examples", "train/semcor")
    assert corpus.rows[0] == ("two guard dogs slept", ((4, 14, ("canine", "pet", "animal")),)) and len(corpus.rows) == 2
    assert corpus.glosses == {
        "animal": "a creature",
        "canine": "a hunter with fangs",
        "organization": "people with a purpose",
        "pet": "a companion",
    }


def test_a_role_is_described_by_its_definitions_first_sentence(tmp_path):
    build(tmp_path, "train/framenet_examples")
    corpus = converted.converted(tmp_path, "train/framenet_examples")
    assert corpus.lone_rows and corpus.descriptions["make acquaintance", "first person"] == "Person 1 meets"


def test_only_short_rows_with_spans_of_whole_words_are_kept():
    unfit = ["no span here", "[alone](x)", "half[way](x) there", "[long](x)" + " word" * 60]
    assert selection.is_short_and_labelled(row_of("[long](x)" + " word" * 59))
    assert not any(selection.is_short_and_labelled(row_of(markup)) for markup in unfit)


def test_thinning_keeps_every_rare_label_and_enough_of_a_common_one():
    rows = [row_of(f"[{number}](common)") for number in range(50)] + [row_of("[a](common) [b](rare)")]
    holders = Counter(span.label for row in selection.thinned(rows, per_label=5) for span in row.spans)
    assert holders["rare"] == 1 and holders["common"] in (5, 6)


def test_the_tables_of_wikisql_are_one_domain_without_rare_headers(tmp_path):
    rows = [row_of(f"who is [{number}](rank)", f"table {number}") for number in range(30)]
    write_rows(tmp_path / "spans/train/wikisql.jsonl.gz", [*rows, row_of("who is [tall](build)")])
    [kept] = converted.converted(tmp_path, "train/wikisql").domains.values()
    assert {row.text for row in kept} == {row.text for row in rows}


def test_held_out_texts_are_left_out_in_any_case_and_spacing(tmp_path):
    held_out = {copy_key("A  DOG")}
    rows = [row_of("a [dog](pet)"), row_of("a [dog](pet)", "two"), row_of("a [cat](pet)", "two")]
    write_rows(tmp_path / "spans/train/qanom.jsonl.gz", rows)
    corpus = converted.without_texts(converted.converted(tmp_path, "train/qanom"), held_out)
    assert {domain: [row.text for row in kept] for domain, kept in corpus.domains.items()} == {"two": ["a cat"]}

    senses = (Sense(("pet",), "any"),)
    nouns = [Row(text, (Span(2, 5, "pet"),), "one", senses=senses) for text in ("a dog", "a cat")]
    write_rows(tmp_path / "spans/train/semcor.jsonl.gz", nouns)
    (tmp_path / "spans" / GLOSSES_FILE).write_text("{}")
    assert [row.text for row in converted.typed(tmp_path, "train/semcor", held_out=held_out).rows] == ["a cat"]
    with pytest.raises(InputError, match="train/qanom has no types"):
        converted.typed(tmp_path, "train/qanom")


def test_the_passages_of_many_domains_are_filled_and_every_label_is_described(monkeypatch):
    monkeypatch.setitem(passages.FEWER_FILLINGS, "many_domains", 1)
    corpus = passages.written_passages("many_domains")
    assert len(corpus.domains) == 490
    for domain, examples in corpus.domains.items():
        assert all("{{" not in example.text for example in examples), domain
        assert all((domain, label) in corpus.descriptions for example in examples for label in example.labels), domain
