import re

import pytest
from faker import Faker
from hypothesis import given
from hypothesis import strategies as st

from fstag.core.examples import Span
from fstag.core.markup import parse_markup
from fstag.core.words import split_words
from fstag.jobs.redaction.recurrences import Recurrences
from fstag.jobs.redaction.search import Model
from tests.redaction.stand_in import SURE, redactor_finding

WHOLES = [
    "ana.k+tag@mail.example.org",
    "o'brien@example.co.uk",
    "r&d-team@xn--bcher-kva.example",
    "bounce+ana=example.org@lists.example.net",
    '"ana li"@example.org',
    "ana-@example.org",
    "ana@[192.0.2.1]",
    "root@localhost",
    "ana%40example.org",
    "ana [at] example [dot] org",
    "an\u200ba@example.org",
    "жанна@пример.рф",
    "राम@उदाहरण.भारत",
    "用户@例子.广告",
    "a" * 300 + "@example.org",
    "https://ana:secret@example.org:8443/a/b;c?d[]=1&e=(2)#f",
    "https://example.org/wiki/Conan_O'Brien_(host)",
    "HTTP://[2001:db8::1]:80/ana",
    "git+ssh://git@example.org/ana/notes.git",
    "file:///home/ana/cv.pdf",
    "https://example.org/watch?v=ab-c_",
    "https://例子.cn/安小雨",
    "www.example.org/~ana",
    "Example.Com/ana",
    "a.b.c.d.e.f.g.h.i.j.k.l.example.org",
    "192.0.2.1:8080/users/ana",
    "localhost:3000/ana",
    "2001:db8::ff00:42:abcd",
    "00:1a:2b:ff:ab:cd",
    "+44 (0)20 7946 0011",
    "(+47) 22 33 44 55",
    "(555) 010-4477",
    "+1-555-010-4477x123",
    "030 / 1234 567",
    "555 – 0100",
    "555‑010‑4477",
    "555-010-\n4477",
    "4111  1111\u20091111\u00a01111",
    "１３８－００１３",
    "٠٥٥ ١٢٣٤ ٥٦٧",
    "1'250'000.75",
    "-12.50",
    "2024-03-01T10:15:00Z",
    "GB29 NWBK 6016 1331 9268 19",
    "123e4567-e89b-12d3-abcd-426614174000",
    "sk-live-4eC39-xyz",
    "AB/1234/XY",
    "ana_1987",
]
FRAMES = ["{}", "see {} now", "(by {}), ok", "'{}'.", "“{}”?", "<{}>", "to:\r\n{}\r\nbye", "**{}**!", "🎉\t{}… so"]


def redaction(text, spans):
    """By a model that is sure of these spans. Its offsets count the text with its escapes spelled out."""
    model = Model(lambda schema, texts, threshold: [[(span, SURE) for span in spans]], 0.05, 0.5)
    return redactor_finding(model=model, labels={"x", *(span.label for span in spans)}).texts([text])[0]


def redact(text, spans):
    return redaction(text, spans)["text"]


def assert_no_part_is_left(whole, frame):
    """Whichever one word of it the model has found."""
    text, before = frame.format(whole), frame.index("{")
    read = whole.replace("%40", "@")
    for start, end in split_words(read):
        assert redact(text, [Span(before + start, before + end, "x")]) == frame.format("<x>")


@pytest.mark.parametrize("whole", WHOLES, ids=lambda whole: ascii(whole[:30]))
def test_a_part_of_an_address_url_or_number_takes_all_of_it_and_no_more(whole):
    for frame in FRAMES:
        assert_no_part_is_left(whole, frame)


@pytest.mark.slow
@pytest.mark.parametrize("locale", ["en_US", "nl_NL", "de_DE", "fr_FR", "pt_BR", "ru_RU", "ja_JP", "ar_AA"])
@pytest.mark.parametrize("kind", ["email", "uri", "phone_number", "iban", "ssn", "ipv4", "ipv6", "uuid4", "iso8601"])
def test_so_does_a_part_of_a_generated_value(locale, kind):
    faker = Faker(locale)
    faker.seed_instance(0)
    for _ in range(8):
        assert_no_part_is_left(getattr(faker, kind)(), "it is {}, I think")


@pytest.mark.parametrize(
    "markup, redacted",
    [
        ("pay 1,[250](x).75 in 3 parts, 4 if need be", "pay <x> in 3 parts, 4 if need be"),
        ("ring [5550100](x) (24 hours)", "ring <x> (24 hours)"),
        ("ring [5550100](x)\n2. wait", "ring <x>\n2. wait"),
        ("ZZ [41](x) 15 78 T", "ZZ <x> T"),
        ("a [34](age)-year-old", "a <age>-year-old"),
        ("user=[ana](x)@b.org,bo@c.org", "user=<x>,bo@c.org"),
        ("I met [Ana](p).Then we left", "I met <p>.Then we left"),
        ("a well-known [Oslo](c)-based firm", "a well-known <c>-based firm"),
        (r"\[cv\](https://b.org/[ana](x)), ok", "[cv](<x>), ok"),
        ("发给[安](p)，安说好 a@[b](e).cn谢谢", "发给<p>，<p>说好 <e>谢谢"),
        ("🎉 nothing\r\n\there ", "🎉 nothing\r\n\there "),
    ],
)
def test_all_else_is_unchanged(markup, redacted):
    example = parse_markup(markup)
    assert redact(example.text, example.spans) == redacted


@pytest.mark.parametrize(
    "markup, redacted",
    [
        ("ANA\nLI met [Ana Li](p) and Ana  Lim", "<p> met <p> and Ana  Lim"),
        ("[Ana](p), as ana.k@b.org, in Ana's banana", "<p>, as <p>, in <p>'s banana"),
        ("[José](p), JOSE\u0301, Jo\u00adsé and Ｊｏｓé", "<p>, <p>, <p> and <p>"),
        ("[555-010-4477](t) or (555) 010 4477 or 5550104477, not 5550104478", "<t> or <t> or <t>, not 5550104478"),
        ("[Ana 555](p)-010-4477, again 555-010-4477", "<p>, again <p>"),
        ("[12 Elm Road](a) at 12", "<a> at 12"),
        ("[Ana Li](p), [Li Bo](q): Ana Li Bo", "<p>, <q>: <p>"),
        ("so[.](x) It is.", "so. It is."),
    ],
)
def test_a_value_is_replaced_wherever_it_recurs(markup, redacted):
    example = parse_markup(markup)
    assert redact(example.text, example.spans) == redacted


@given(st.lists(st.sampled_from("abc"), min_size=1, max_size=30), st.data())
def test_recurrences_cover_what_a_search_from_every_place_does(words, data):
    text = " ".join(words)
    ranges = data.draw(st.lists(st.tuples(st.integers(0, len(words) - 1), st.integers(1, 4)), max_size=5))
    spans = [Span(2 * first, min(2 * (first + count) - 1, len(text)), "x") for first, count in ranges]
    matches = [match for span in spans for match in re.finditer(f"(?=({text[span.start : span.end]}))", text)]
    covered = {
        place
        for start, end, _ in Recurrences((text[s:e], "x") for s, e, _ in spans).find(text)
        for place in range(start, end)
    }
    assert covered == {place for match in matches for place in range(*match.span(1))}


@given(st.lists(st.sampled_from(["[ab](x)", "[1](y)", "ab", "1", " ", " ", ".", "@", "-", "www.", "é", "/", "://"])))
def test_every_span_is_covered_and_none_overlap(parts):
    example = parse_markup("".join(parts))
    replaced = redaction(example.text, example.spans)["replacements"]
    covered = [place for item in replaced for place in range(item["start"], item["end"])]
    assert covered == sorted(set(covered))
    assert {place for start, end, _ in example.spans for place in range(start, end)} <= set(covered)


def test_a_value_of_very_many_words_is_found_again():
    value = "la " * 20_000 + "end"
    assert redact(f"{value}, {value}!", [Span(0, len(value), "x")]) == "<x>, <x>!"
