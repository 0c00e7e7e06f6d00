"""What goes from a text and what stays, given the model's scores."""

import base64
import json

import pytest
from faker import Faker
from hypothesis import given
from hypothesis import strategies as st

from fstag import InputError
from fstag.jobs.redaction.hits import Part
from fstag.jobs.redaction.kinds import preset
from tests.redaction.stand_in import MARKED, NEAR, WEAK, model_finding, redact, redactor_finding


@pytest.mark.parametrize(
    "text, redacted",
    [
        ("mail ana.k@example.org.", "mail <email>."),
        ("GET /u?e=ana%40example.org&x=1", "GET /u?e=<email>&x=1"),
        ("on +44 (0)20 7946 0011, or (415) 555-0134", "on <phone>, or <phone>"),
        ("020 7946 0011 020 7946 0022", "<phone> <phone>"),
        ("tel: 22 33 44 55", "tel: <phone>"),
        ("paid by 4111 1111 1111 1111 12/27", "paid by <card> 12/27"),
        ("Visa ending in 4242", "Visa ending in <card>"),
        ("to GB29 NWBK 6016 1331 9268 19 TODAY", "to <iban> TODAY"),
        ("to de89370400440532013000.", "to <iban>."),
        ("into account 31926819, sort code 60-16-13.", "into account <account_number>, sort code <account_number>."),
        ("SSN 536-22-1234 and QQ 12 34 56 C", "SSN <id_number> and <id_number>"),
        ("Passport no. X1234567 expires", "Passport no. <id_number> expires"),
        ("from 203.0.113.9:443 and 2001:db8::7", "from <ip_address>:443 and <ip_address>"),
        ("see https://example.org/a?token=abc123def.", "see <secret_url>."),
        ("db=postgres://ana:pw@db.example.org/x", "db=<secret_url>"),
        ("DB_PASSWORD='correct horse' x", "DB_PASSWORD='<secret>' x"),
        ("db:\n  password: correct horse\n  token_limit: 4096", "db:\n  password: <secret>\n  token_limit: 4096"),
        ("key sk-" + "aB3x" * 6, "key <secret>"),
        ("-----BEGIN PRIVATE KEY-----\nMIIEv\n-----END PRIVATE KEY-----\nok", "<secret>\nok"),
        ("born on 3 March 1984 in", "born on <date_of_birth> in"),
        ("Your date of birth?\nAna: 3.3.84", "Your date of birth?\nAna: <date_of_birth>"),
        ("at Flat 4, 27 Elm Grove, Bristol BS6 5DT, and", "at <address>, and"),
        ("ask @ana_k about /home/bsmith/x", "ask @<username> about /home/<username>/x"),
        ("Dear Mrs van der Berg, hello", "Dear Mrs <person>, hello"),
    ],
)
def test_what_has_a_shape_or_a_cue_goes_whatever_the_model_says(text, redacted):
    assert redact(text) == redacted


@pytest.mark.parametrize(
    "text",
    [
        "line 208 with error 503",
        "order 4111 1111 1111 1112 and GB29 NWBK 6016 1331 9268 18",
        "at 2026-03-01 10:15:00, 01.03.2026 10:15 or 1772445600123",
        "pay 1,250,000.00 or 0.8891394138336182 for 100 200 3000 items",
        "Chrome/131.0.0.0, version 1.2.3.4, 127.0.0.1 and std::abc",
        "https://example.org/help?page=2 and lodash@4.17.21",
        "commit 7d3f0c9b1a2e4d5f6a7b8c9d0e1f2a3b4c5d6e7f in AbstractSingletonProxyFactoryBean2",
        "the password is wrong, so reset your password: ****",
        "the account was opened in 2019, for user acceptance tests",
    ],
)
def test_what_only_resembles_one_stays(text):
    assert redact(text) == text


@pytest.mark.parametrize("locale", ["en_US", "en_GB", "de_DE", "fr_FR", "nl_NL"])
@pytest.mark.parametrize(
    "kind, label", [("email", "email"), ("iban", "iban"), ("ipv4_public", "ip_address"), ("ipv6", "ip_address")]
)
def test_generated_values_are_found(locale, kind, label):
    faker = Faker(locale)
    faker.seed_instance(0)
    for _ in range(10):
        assert redact(f"it is {getattr(faker, kind)()}, I think") == f"it is <{label}>, I think"


def test_the_example_numbers_of_every_country_are_found():
    import phonenumbers

    for region in sorted(phonenumbers.SUPPORTED_REGIONS):
        for layout in (phonenumbers.PhoneNumberFormat.E164, phonenumbers.PhoneNumberFormat.INTERNATIONAL):
            number = phonenumbers.format_number(phonenumbers.example_number(region), layout)
            assert redact(f"it is {number}, I think") == "it is <phone>, I think"


def test_the_preset_is_a_plain_dict_to_extend():
    labels = json.loads(json.dumps(preset("pii"))) | {"diagnosis": None}
    found = "Ana", ("asthma", "diagnosis")
    assert redact("Ana (a@b.org) has asthma", *found, labels=labels) == "<person> (<email>) has <diagnosis>"
    assert redact("Ana (a@b.org) has asthma", *found, labels=["diagnosis"]) == "Ana (a@b.org) has <diagnosis>"


def test_a_label_has_the_shape_that_its_name_means_unless_its_examples_differ():
    assert redact("ring 020 7946 0011", labels=["Phone_Number"]) == "ring <Phone_Number>"
    text = "my Pixel, 020 7946 0011"
    assert redact(text, ("Pixel", "phone", WEAK), support=["an [iPhone](phone)"]) == "my <phone>, 020 7946 0011"


def test_a_patterns_match_is_one_span_wherever_it_lies():
    before, labels = "word " * 28_550, {"block": {"patterns": [r"BEGIN[\s\S]+?END"]}}
    assert redact(f"{before}BEGIN {'ab cd ' * 150}END.", labels=labels) == f"{before}<block>."


def test_matches_that_overlap_all_go():
    labels = {"a": {"patterns": ["one two"]}, "b": {"patterns": ["two three four"]}}
    assert redact("one two three four five", labels=labels) == "<b> five"


def test_a_threshold_for_tagging_can_only_strengthen_redaction():
    text, found = "approved by K. Okafor, thanks", ("Okafor", "person", WEAK)
    assert redact(text, found, support=MARKED, bound_threshold=0.5) == "approved by <person>, thanks"
    assert redact(text, found, labels={"person": {"threshold": 0.5}}) == "approved by <person>, thanks"
    assert redact(text, found, threshold=0.5) == text
    assert redact(text, ("Okafor", "person", NEAR), bound_threshold=0.01) == "approved by <person>, thanks"


def test_a_listed_value_always_goes():
    text, labels = "Ticket closed (Page)", {"person": {"values": ["Page"]}}
    assert (
        redact(text, labels=labels)
        == redact(text, labels=labels, support=[*MARKED, text])
        == "Ticket closed (<person>)"
    )


def test_other_scripts_go_to_another_model_or_are_refused():
    text = "All is well here.\n" * 20 + "Please tell Ольге that Ana has left the office for today."
    english = {"scripts": ["Latin"]}
    with pytest.raises(InputError, match="would leave the names in 'Please tell Ольге"):
        redact(text, model=model_finding("Ana", **english))
    both = model_finding("Ana", **english, for_other_scripts=lambda: model_finding("Ольге"))
    assert redact(text, model=both).endswith("tell <person> that <person> has left the office for today.")
    assert redact("5 μg of αβ", model=model_finding(**english)) == "5 μg of αβ"


def test_weak_hits_must_look_like_their_labels_values():
    text = "1. The Employee shall report to Grace Hill on line 208, jamais."
    weak = [("The|Employee|jamais|Grace Hill", "person", WEAK), (r"\d+", "phone", WEAK)]
    assert redact(text, *weak, support=MARKED) == "1. The Employee shall report to <person> on line 208, jamais."


def test_an_english_models_weak_hits_must_stand_out_in_another_language():
    model = model_finding("Brandt", ("Schade|Okafor", "person", WEAK), scripts=["Latin"])
    text = "Schade, dass Brandt nicht kommt.\nSo is Okafor."
    assert redact(text, model=model) == "Schade, dass <person> nicht kommt.\nSo is <person>."
    assert redact("Demande à Okafor si elle est là", model=model) == "Demande à <person> si elle est là"
    assert redact("Das ist sehr Schade", model=model) == "Das ist sehr Schade"


def test_names_that_are_also_words():
    assert redact("He told Mrs So of the President, and Mr President", "He|President") == (
        "He told Mrs <person> of the President, and Mr President"
    )
    assert (
        redact("Ask He, Will and Mai", "He|Will and Mai", style="numbered")
        == "Ask <person_1>, <person_2> and <person_3>"
    )


def test_a_fields_key_says_what_it_holds():
    row = [Part("104233", "id"), Part("104234", "ref"), Part("30743", "DOB"), Part("ana", "firstName")]
    (redactions,) = redactor_finding((r"10423\d", "id_number")).rows([row])
    assert [one["text"] for one in redactions] == ["104233", "<id_number>", "<date_of_birth>", "<person>"]


def test_the_number_of_an_invoice_is_nobodys():
    text = "Invoice No: INV-204471, and 558120"
    assert redact(text, (r"\d{6}", "account_number")) == "Invoice No: INV-204471, and <account_number>"


def test_a_weak_hit_does_not_spread():
    text = "Ask Jenkins. The Jenkins job failed."
    assert redact(text, ("(?<=Ask )Jenkins", "person", WEAK)) == "Ask <person>. The Jenkins job failed."
    assert redact(text, "(?<=Ask )Jenkins") == "Ask <person>. The <person> job failed."


def test_spans_that_overlap_add_up():
    torn = [(pattern, "person", NEAR) for pattern in ("okafor", "ada okafor")]
    assert redact("by ada okafor", *torn) == "by <person>"


@pytest.mark.parametrize(
    "rest, redacted",
    [
        ("Lopez's car", "<person>'s car"),
        ("LOPEZ, MARIA", "<person>"),
        ("ask M. Lopez or maria", "ask <person> or <person>"),
        ("as mlopez or MariaLopez", "as <person> or <person>"),
        ("Hill will climb the hill", "<person> will climb the hill"),
        ("Mariana of Lopezville", "Mariana of Lopezville"),
    ],
)
def test_a_part_of_a_name_goes_too(rest, redacted):
    assert redact(f"Maria Lopez met Will Hill; {rest}", "Maria Lopez|Will Hill") == f"<person> met <person>; {redacted}"


def test_a_name_loses_its_greeting_and_gains_its_other_words():
    assert redact("Dear Anna-Lena K. O'Neill, hi", "Dear Anna") == "Dear <person>, hi"


def test_allowed_words_stay_and_do_not_spread():
    text = "Ada Lovelace, Ada Okafor, Lovelace, help@example.org"
    kept = redact(text, r"Ada \w+", allow=["ada lovelace", "help@example.org"])
    assert kept == "Ada Lovelace, <person>, Lovelace, help@example.org"
    with pytest.raises(InputError, match="list of words"):
        redact(text, allow="Ada")


def test_json_stays_json():
    line = r'{"id":7,"phone":4155550134,"Tobias":{"body":"Regards,\nTobias Wrenfield","x":"Ren\u00e9e"}}'
    redacted = redact(f"INFO {line} done", "Tobias Wrenfield|Renée", ("7", "address", WEAK))
    wanted = r'{"id":7,"phone":"<phone>","<person>":{"body":"Regards,\n<person>","x":"<person>"}}'
    assert redacted == f"INFO {wanted} done"


JSON = st.recursive(
    st.integers(0, 10**9) | st.text(' "\\\n/%&{[:,aéZ😀', max_size=8),
    lambda inner: st.lists(inner) | st.dictionaries(st.text('a"Z', max_size=2), inner) | inner.map(json.dumps),
    max_leaves=6,
)


@given(JSON, st.sampled_from([r"(?s).+", r"Z.", r".a", r"\d"]), st.booleans())
def test_json_stays_json_whatever_is_found(value, pattern, in_ascii):
    json.loads(redact(json.dumps({"k": value}, ensure_ascii=in_ascii), labels={"x": {"patterns": [pattern]}}))


@pytest.mark.parametrize(
    "text, redacted",
    [
        (r"msg='Regards,\nTobias'", r"msg='Regards,\n<person>'"),
        (r"C:\temp\nora\Tobias", r"C:\temp\<person>\<person>"),
        ("Tobias &amp; Ren&eacute;e", "<person> &amp; <person>"),
        ('{"a":"Tobias","b":"nora is cut o', '{"a":"<person>","b":"<person> is cut o'),
    ],
)
def test_escapes_hide_nothing(text, redacted):
    assert redact(text, r"\b(Tobias|Renée|nora)\b") == redacted


def test_nothing_encoded_passes():
    body = base64.encodebytes(b"Dear Maria Lopez, we will call you about your card on Monday next week.").decode()
    assert redact(f"Body:\n{body}Bye =?utf-8?q?Maria?=") == "Body:\n<encoded>\nBye <encoded>"


def test_a_value_goes_from_parts_that_are_not_searched_even_if_it_is_weak():
    row = [
        Part("from Maria Lopez"),
        Part("Re: LOPEZ and Tom Baker", searched=False),
        Part("maria.lopez@b.org", searched=False),
    ]
    (redactions,) = redactor_finding(("Maria Lopez|Tom Baker", "person", WEAK)).rows([row])
    assert [one["text"] for one in redactions] == ["from <person>", "Re: <person> and Tom Baker", "<person>"]


def test_a_weak_hit_also_goes_from_the_fields_of_its_row():
    row = [Part("signed by Okafor", "note"), Part("OKAFOR", "ref")]
    (redactions,) = redactor_finding(("Okafor", "person", WEAK)).rows([row])
    assert [one["text"] for one in redactions] == ["signed by <person>", "<person>"]


def test_a_label_of_the_users_may_be_a_number():
    assert redact('{"age": 34, "n": 7}', ("(?<=age: )34", "age"), labels=["age"]) == '{"age": "<age>", "n": 7}'


def test_details_say_why():
    text = "Maria Lopez (a@b.org), Lopez and Zed"
    (details,) = redactor_finding("Maria Lopez", ("Zed", "person", NEAR)).texts([text])
    assert details == {
        "text": "<person> (<email>), <person> and Zed",
        "replacements": [
            {"start": 0, "end": 11, "label": "person", "score": 0.9, "cause": "model", "replacement": "<person>"},
            {"start": 13, "end": 20, "label": "email", "score": 1.0, "cause": "shape", "replacement": "<email>"},
            {"start": 23, "end": 28, "label": "person", "score": 0.9, "cause": "name part", "replacement": "<person>"},
        ],
        "near_misses": [{"start": 33, "end": 36, "label": "person", "score": NEAR, "reason": "below the threshold"}],
    }
