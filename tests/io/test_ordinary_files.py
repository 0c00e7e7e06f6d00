"""Files that their own tools accept, and supports that are too large to read to the end."""

import gzip
import json
import warnings

import datasets
import pandas
import pytest

import fstag
from fstag import InputError
from fstag.core import limits
from fstag.core.markup import to_markup
from fstag.episodes.loading import check_episodes
from fstag.io.formats.source import ReadOptions
from fstag.io.reading import load_examples, load_schema
from fstag.io.texts import read_texts

LIMA = "fly to [Lima](city)"


def marked(source):
    return [to_markup(example) for example in load_schema(source).examples]


@pytest.fixture
def file(tmp_path):
    def write(content, name="file", encoding="utf-8"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content.encode(encoding))
        return tmp_path / name

    return write


def snips_intent(*utterances, slots=""):
    return f"---\ntype: intent\nname: a\n{slots}utterances:\n" + "".join(f"  - {line}\n" for line in utterances)


SNIPS_CITY = "---\ntype: entity\nname: city\nvalues:\n  - Oslo\n"


def test_a_snips_slot_has_the_entity_that_another_utterance_gives_it(file):
    path = file(snips_intent("go to [dest]", "fly to [dest:city](Lima)") + SNIPS_CITY)
    assert marked(path) == ["go to [Oslo](dest)", "fly to [Lima](dest)"]


def test_a_snips_slot_takes_a_value_from_the_utterances_or_from_another_file(file, tmp_path):
    assert marked(file(snips_intent("go to [city]", "fly to [city](Lima)"))) == ["go to [Lima](city)", LIMA]
    file(SNIPS_CITY, "bot/entities.yaml")
    alone = file(snips_intent("go to [city]"), "bot/intents.yaml")
    assert marked(tmp_path / "bot") == ["go to [Oslo](city)"]
    with pytest.raises(InputError, match="line 5: the slot 'city' has no value"):
        marked(alone)


def test_a_snips_slot_of_a_builtin_entity_needs_no_value(file):
    slots = "slots:\n  - name: players\n    entity: snips/number\n"
    schema = load_schema(file(snips_intent("for [players] people", "at [when:snips/datetime]", slots=slots)))
    assert [to_markup(example) for example in schema.examples] == ["for [2](players) people", "at [18:30](when)"]
    assert not any(label.values for label in schema.labels)


def test_one_reply_may_fill_another_slot_in_each_intent(file, tmp_path):
    for slot in ("dropoff", "pickup"):
        phrase = {"data": [{"text": "Tartu", "alias": slot, "meta": "@sys.geo-city"}], "isTemplate": False}
        file(json.dumps([phrase]), f"intents/{slot}_usersays_en.json")
    file('{"language": "en"}', "agent.json")
    with warnings.catch_warnings(action="error"):
        assert marked(tmp_path) == ["[Tartu](dropoff)", "[Tartu](pickup)"]
    for second in ("a", None):
        rows = [
            {"text": "Tartu", "spans": [[0, 5, slot]], "intent": name} for slot, name in (("x", "a"), ("y", second))
        ]
        for order in (rows, rows[::-1]):
            with pytest.raises(InputError, match="labelled in two ways"):
                marked(order)


@pytest.mark.parametrize("offsets", ["8 16", "7 15", "8 11;12 16"])
def test_brats_offsets_may_count_a_byte_order_mark(file, offsets):
    file("fly to New York\n", "a.txt", "utf-8-sig")
    assert marked(file(f"T1\tcity {offsets}\tNew York\n", "a.ann")) == ["fly to [New York](city)"]


def test_brackets_before_a_parenthesis_are_text_in_rasa_unless_it_names_an_entity(file):
    def rasa(*lines):
        return file("nlu:\n- intent: a\n  examples: |\n" + "".join(f"    - {line}\n" for line in lines), "nlu.yml")

    with warnings.catch_warnings(action="error"):
        found = load_examples(rasa(LIMA, "error in items[0] (see log)", "see [1] (above)"))
    assert [example.text for example in found] == ["fly to Lima", "error in items[0] (see log)", "see [1] (above)"]
    with pytest.warns(UserWarning, match=r"line 5: '\[draft\] \(copy\)' is read as text"):
        assert len(load_examples(rasa(LIMA, "open [draft] (copy)"))) == 2
    with pytest.raises(InputError, match="line 4: a blank parts"):
        load_examples(rasa("pay [20] (amount)", "pay [30](amount)"))


@pytest.mark.parametrize("header", ["", "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC\n"])
@pytest.mark.parametrize("key, outside", [("name", "name=O"), ("NER", "_"), ("NE", "SpaceAfter=No")])
def test_conllu_with_its_tags_in_the_last_column(file, header, key, outside):
    words = [("1", "fly", outside), ("2-3", "toNew", "_"), ("2", "to", outside), ("3", "New", f"{key}=B-LOC")]
    words.append(("4", "York", f"SpaceAfter=No|{key}=I-LOC"))
    lines = [f"{number}\t{word}\t{word}\tX\t_\t_\t0\tdep\t_\t{misc}\n" for number, word, misc in words]
    path = file(f"{header}# sent_id = 1\n# text = fly to New York\n{''.join(lines)}\n", "a.conllu")
    assert marked(path) == ["fly to [New York](LOC)"]


@pytest.fixture
def dataset():
    tags = datasets.List(datasets.ClassLabel(names=["O", "B-city"]))
    features = datasets.Features({"tokens": datasets.List(datasets.Value("string")), "ner_tags": tags})
    return datasets.Dataset.from_dict({"tokens": [["fly", "to", "Lima"]], "ner_tags": [[0, 0, 1]]}, features)


def test_parquet_files(dataset, file, tmp_path):
    dataset.to_parquet(tmp_path / "data" / "train-00000-of-00001.parquet")
    pandas.DataFrame({"text": [LIMA]}, index=[7]).to_parquet(tmp_path / "frame.parquet")
    assert marked(tmp_path / "data") == marked(tmp_path / "frame.parquet") == [LIMA]
    (tmp_path / "cut.parquet").write_bytes((tmp_path / "frame.parquet").read_bytes()[:-20])
    with pytest.raises(InputError, match="cut.parquet: .*damaged Parquet"):
        marked(tmp_path / "cut.parquet")


def test_a_parquet_file_is_measured_unpacked(tmp_path, monkeypatch):
    pandas.DataFrame({"text": [LIMA + " now" * 100] * 5000}).to_parquet(tmp_path / "f.parquet")
    monkeypatch.setattr(limits, "FILE_BYTES", 100_000)
    with pytest.raises(InputError, match="when unpacked is past the limit"):
        load_examples(tmp_path / "f.parquet")


def test_folders_of_save_to_disk(dataset, tmp_path):
    dataset.save_to_disk(tmp_path / "one")
    other = datasets.Dataset.from_dict({"text": ["to [Oslo](city)"]})
    datasets.DatasetDict(train=dataset, test=other).save_to_disk(tmp_path / "splits")
    assert marked(tmp_path / "one") == marked(tmp_path / "splits") == [LIMA]
    assert marked(fstag.read_examples(tmp_path / "splits", split="test")) == ["to [Oslo](city)"]
    with pytest.raises(InputError, match="no split 'dev'.*'train', 'test'"):
        fstag.read_examples(tmp_path / "splits", split="dev")


def test_examples_serve_for_validation(file):
    lines = [f"fly to [{city}](city)" for city in ("Lima", "Oslo", "Rome", "Riga")]
    path = file("\n".join(lines))
    drawn = [check_episodes(source, for_training=False) for source in (fstag.read_examples(path), lines, path, [path])]
    texts = [[sorted(example.text for example in each.support + each.query) for each in found] for found in drawn]
    assert texts == [[[f"fly to {city}" for city in ("Lima", "Oslo", "Riga", "Rome")]] * 20] * 4
    assert check_episodes(fstag.build_episodes(lines, shots=1, episodes=3), for_training=False)[2].query


ROW = {"text": "fly to Lima", "spans": [[7, 11, "city"]]}
MANY = 3000
# Each ends in a broken line, which is met only if the whole file is read.
TOO_MANY = {
    "a.txt": f"{LIMA}\n" * MANY + "[broken](",
    "a.csv": "id,text\n" + f"1,{LIMA}\n" * MANY + '2,"open',
    "a.jsonl": f"{json.dumps(ROW)}\n" * MANY + "{",
    "a.json": json.dumps([ROW] * MANY)[:-1],
    "a.conll": "to O\nLima B-city\n\n" * MANY + "a b c",
    "a.yml": "nlu:\n- intent: a\n  examples: |\n" + f"    - {LIMA}\n" * MANY + "- [",
    "rasa.json": json.dumps({"rasa_nlu_data": {"common_examples": [{"text": "hi", "intent": "a"}] * MANY + [0]}}),
    "snips.json": json.dumps({"go": [{"data": [{"text": "hi"}]}] * MANY + [0]}),
}


@pytest.fixture
def low_limit(monkeypatch):
    monkeypatch.setattr(limits, "SUPPORT_EXAMPLES", 50)
    monkeypatch.setattr("fstag.io.reading._FIRST_LOOK", 1000, raising=False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("name", TOO_MANY)
def test_a_file_of_too_many_examples_is_refused_by_its_beginning(file, low_limit, name, encoding):
    with pytest.raises(InputError, match=f"{name}: .*support examples is past the limit of 50"):
        load_schema(file(TOO_MANY[name], name, encoding))


def test_too_many_examples_in_memory_or_in_a_folder_are_refused_unread(file, tmp_path, low_limit):
    broken = ["[broken]("] * 51
    for number, text in enumerate([f"{LIMA}\n" * 30] * 2 + broken[:1]):
        file(text, f"{number}.txt")
    for source in (broken, pandas.DataFrame({"text": broken}), datasets.Dataset.from_dict({"text": broken}), tmp_path):
        with pytest.raises(InputError, match="support examples is past the limit of 50"):
            load_schema(source)


def test_the_limit_counts_only_the_examples_of_a_support(file, low_limit):
    assert len(load_examples(file(f"{LIMA}\n" * MANY))) == MANY
    path = file(f"{LIMA}\n" + "nothing here\n" * MANY)
    assert len(load_schema(path, ReadOptions(unlabelled="skip")).examples) == 1
    lookup = "- lookup: city\n  examples: |\n" + "    - Oslo\n" * MANY
    assert marked(file(f"nlu:\n- intent: a\n  examples: |\n    - {LIMA}\n{lookup}", "nlu.yml")) == [LIMA]


def test_a_list_in_a_file_of_json_lines_is_held_to_the_limit_on_a_file(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    (tmp_path / "texts.jsonl.gz").write_bytes(gzip.compress(json.dumps([{"text": "hi"}] * 500, indent=0).encode()))
    with pytest.raises(InputError, match="bytes in one file is past the limit of 1,000"):
        read_texts(tmp_path / "texts.jsonl.gz")
