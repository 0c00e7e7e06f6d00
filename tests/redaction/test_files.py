"""From files to redacted files. A stand-in takes the model's place, so that the right result is known."""

import base64
import datetime
import email
import email.policy
import gzip
import json
import mailbox
import stat
import zipfile
from email.message import EmailMessage
from pathlib import Path

import openpyxl
import pandas
import pytest
from openpyxl.comments import Comment
from typer.testing import CliRunner

from fstag.cli import common, redact, tag
from fstag.cli.main import build_app
from fstag.views.frames import tag_table
from tests.io.documents import docx_bytes, pdf_bytes
from tests.redaction.stand_in import NEAR, StandInTagger, model_finding

APP = build_app(redact.redact, redact.restore, tag.tag)
MODEL = model_finding("Maria Lopez|Tom Baker", ("Zed", "person", NEAR))
TAG = "tag --label person --label email --format redacted"
OTHER_COLUMNS = "id,name,subject,text\n1,Maria Lopez,Re: m.lopez@example.com,I am Maria Lopez at m.lopez@example.com\n"


@pytest.fixture
def loads(monkeypatch):
    calls = []

    def load(options, support=None, needs_task=True):
        calls.append(options)
        return StandInTagger(MODEL, options.given_support, options.given_labels)

    monkeypatch.setattr(common.TaggerOptions, "load", load)
    return calls


@pytest.fixture
def run(loads, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(command, files=(), input=None, code=0):
        for name, content in dict(files).items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        result = CliRunner().invoke(APP, command.split(), input=input, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return run


def files_in(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()
    }


def read_mail(raw):
    message = email.message_from_bytes(raw, policy=email.policy.strict)
    assert not [defect for part in message.walk() for value in part.values() for defect in value.defects]
    return message


@pytest.mark.parametrize(
    "name, content, redacted",
    [
        ("a.txt", "Maria Lopez\r\n\r\n  Lopez\x1b", "<person>\r\n\r\n  <person>\x1b"),
        (
            "a.csv",
            'n;DOB;note\r\n"007";1984-03-02;"a; Tom Baker"\r\n"8";;=1\r\n',
            'n;DOB;note\r\n007;<date_of_birth>;"a; <person>"\r\n"8";;=1\r\n',
        ),
        ("a.csv", "Tom Baker,1\nMaria Lopez,2", "<person>,1\n<person>,2"),
        ("a.csv", "\ufeffa,b\né,Tom Baker\n", "\ufeffa,b\né,<person>\n"),
        ("a.tsv", 'a\tb\n"hi" Tom Baker\tx\n', 'a\tb\n"hi" <person>\tx\n'),
        (
            "a.jsonl",
            '{"a": 1e400, "b": [{"c": "Tom Baker"}]}\n\n{"pin":1234}\n',
            '{"a": 1e400, "b": [{"c": "<person>"}]}\n\n{"pin":"<secret>"}\n',
        ),
        ("a.json", '[\n 1.10,\n {"password": "a b"}\n]', '[\n 1.10,\n {"password": "<secret>"}\n]'),
        ("a.csv", "", ""),
    ],
)
def test_a_file_keeps_its_form(run, name, content, redacted):
    run(f"redact {name} --output new_{name}", {name: content})
    assert Path(f"new_{name}").read_bytes().decode() == redacted


def test_stdin_and_compressed_files(run):
    assert run("redact -", input="hi Tom Baker\n").stdout == "hi <person>\n"
    run("redact a.csv.gz --output b.csv.gz", {"a.csv.gz": gzip.compress(b"a\nTom Baker\n")})
    assert gzip.decompress(Path("b.csv.gz").read_bytes()) == b"a\n<person>\n"


@pytest.mark.parametrize("command", ["redact a.csv --column text", f"{TAG} --input a.csv"])
def test_a_found_value_goes_from_the_columns_that_are_not_searched_and_those_are_named(run, command):
    result = run(command, {"a.csv": OTHER_COLUMNS + "2,Tom Baker,,hello\n"})
    assert result.stdout.splitlines()[1:] == ["1,<person>,Re: <email>,I am <person> at <email>", "2,Tom Baker,,hello"]
    assert "not searched" in result.stderr and "id, name, subject" in result.stderr


@pytest.mark.parametrize("command", ["redact a.jsonl --column text", f"{TAG} --input a.jsonl"])
def test_it_goes_from_nested_values_and_keys_too(run, command):
    row = {"text": "Maria Lopez", "entities": [{"word": "Maria Lopez", "end": 11}], "by": {"Lopez": "Tom Baker"}}
    printed = run(command, {"a.jsonl": json.dumps(row)}).stdout
    wanted = {"text": "<person>", "entities": [{"word": "<person>", "end": 11}], "by": {"<person>": "Tom Baker"}}
    assert json.loads(printed) == wanted


def test_a_data_frame_goes_through_the_same_step():
    frame = pandas.DataFrame({"n": [1], "who": ["Ms Lopez"], "text": ["by Maria Lopez"]})
    with pytest.warns(UserWarning, match="not searched.*n, who"):
        redacted = tag_table(StandInTagger(MODEL), frame, format="redacted")
    pandas.testing.assert_frame_equal(redacted, frame.assign(who=["Ms <person>"], text=["by <person>"]))


def test_own_labels_take_the_presets_place_unless_it_is_asked_for(run):
    result = run("redact - --label email", input="Tom Baker a@b.org")
    assert result.stdout == "Tom Baker <email>" and "--preset pii" in result.stderr
    assert (
        run("redact - --label city --preset pii --allow a@b.org", input="Tom Baker a@b.org").stdout
        == "<person> a@b.org"
    )
    assert run("redact - --threshold person=0.02", input="Zed").stdout == "<person>"


def test_a_workbook_keeps_its_sheets_and_nothing_hidden(run):
    book = openpyxl.Workbook()
    book.active.title = "Tom Baker"
    book.active.append(["name", "born", "joined", "n"])
    book.active.append(["Maria Lopez", datetime.date(1984, 3, 2), datetime.date(2020, 1, 1), 7])
    book.active["A2"].hyperlink, book.active["A2"].comment = "mailto:lopez@b.org", Comment("Lopez", "Baker")
    book.create_sheet("empty")
    book.create_sheet("old").sheet_state = "hidden"
    book["old"]["A1"] = book.properties.creator = "Maria Lopez"
    book.save("a.xlsx")
    assert "a.xlsx/old was left out" in run("redact a.xlsx --output b.xlsx").stderr
    new = openpyxl.load_workbook("b.xlsx")
    assert new.sheetnames == ["(person)", "empty"]
    assert list(new.active.values)[1] == ("<person>", "<date_of_birth>", datetime.datetime(2020, 1, 1), 7)
    with zipfile.ZipFile("b.xlsx") as archive:
        content = b"".join(map(archive.read, archive.namelist())).lower()
    assert b"lopez" not in content and b"baker" not in content


def new_mail():
    message = EmailMessage()
    message["From"], message["To"] = "Renée Okafor <renee@b.org>", "Support <help@shop.example>, x@b.org"
    message["Subject"], message["Date"] = "Für Maria Lopez", "Mon, 02 Mar 2026 10:00:00 +0100"
    message["Message-ID"], message["Received"] = "<okafor.1@b.org>", "from okafor-pc"
    message.set_content("Call 020 7946 0011 about 4111 1111 1111 1111.\nOkafor\n", cte="base64")
    message.add_alternative("<p>Call <a href='mailto:renee@b.org'>us</a></p>", subtype="html")
    message.add_attachment("a,b\nLopez,1\n", subtype="csv", filename="Lopez.csv")
    message.add_attachment(b"\x89PNG\0", maintype="image", subtype="png", filename="Okafor.png")
    return message


@pytest.mark.parametrize("name", ["a.eml", "saved.txt"])
def test_a_mail_stays_a_mail_and_nothing_in_it_passes_unread(run, name):
    result = run(f"redact {name} --output new_{name} --style numbered", {name: new_mail().as_bytes()})
    raw = Path(f"new_{name}").read_bytes()
    message = read_mail(raw)
    assert message["From"] == '"<person_2>" <email_1@redacted.invalid>'
    assert message["To"] == "Support <email_2@redacted.invalid>, email_3@redacted.invalid"
    assert message["Subject"] == "Für <person_1>" and message["Date"] == "Mon, 02 Mar 2026 10:00:00 +0100"
    assert message.get_body().get_content() == "Call <phone_1> about <card_1>.\n<person_2>\n"
    (attached,) = message.iter_attachments()
    assert (attached.get_filename(), attached.get_content()) == ("[person_1].csv", "a,b\n<person_1>,1\n")
    assert message["X-Dropped-Attachment"] == "[person_2].png" and "Okafor.png was left out" in result.stderr
    assert b"okafor" not in raw.lower() and b"b.org" not in raw


def test_mails_within_mails_and_mailboxes(run):
    outer = EmailMessage()
    outer["From"], outer["In-Reply-To"] = "Lopez, Maria <m@b.org>", "<okafor.1@b.org>"
    outer.set_content("From me")
    outer.add_attachment(new_mail())
    box = mailbox.mbox("a.mbox")
    box.add(new_mail()), box.add(outer), box.close()
    run("redact a.mbox --output b.mbox --style fake")
    box = mailbox.mbox("b.mbox", lambda file: read_mail(file.read()))
    first, second = box
    box.close()
    inner = next(second.iter_attachments()).get_content()
    assert first["Message-ID"] == second["In-Reply-To"] and first["From"] == inner["From"]
    texts = [str(part.get_content()) for part in second.walk() if not part.is_multipart()]
    assert not any(
        word in str([*texts, second.items(), inner.items()]) for word in ("Lopez", "Okafor", "4111", "b.org")
    )


@pytest.mark.parametrize("command", ["redact in", f"{TAG} --input in"])
def test_a_folder_with_its_names(run, command):
    encoded = "Content-Transfer-Encoding: base64\n\n" + base64.b64encode(b"Dear Maria Lopez").decode()
    files = {
        "in/Maria Lopez.txt": "about Maria Lopez",
        "in/Tom Baker.txt": "nothing",
        "in/lopez/cv_mlopez.pdf": pdf_bytes([(50, 700, "Maria Lopez")]),
        "in/lopez/other.eml": encoded,
        "in/lopez/plain.md": "nothing",
        "in/photo.png": b"\x89PNG\0",
    }
    assert "photo.png was left out" in run(f"{command} --output out", files).stderr
    written = files_in("out")
    assert read_mail(written.pop("[person]/other.eml")).get_content() == "Dear <person>\n"
    assert written == {
        "[person].txt": b"about <person>",
        "[person] (2).txt": b"nothing",
        "[person]/cv_[person].pdf.txt": b"<person>\n",
        "[person]/plain.md": b"nothing",
    }


@pytest.mark.parametrize("command", ["redact picked", f"{TAG} --input picked"])
@pytest.mark.parametrize(
    "link, original", [("picked/a.txt", "raw/a.txt"), ("raw/a.txt", "picked/a.txt"), ("picked/b.txt", "raw/a.txt")]
)
def test_no_input_is_replaced_through_a_link(run, command, link, original):
    Path(link).parent.mkdir()
    Path(link).symlink_to(f"../{original}")
    assert "choose another output" in run(f"{command} --output raw --force", {original: "Tom Baker"}, code=2).stderr
    assert Path(original).read_text() == "Tom Baker"


def test_nor_by_a_file_whose_name_was_redacted(run):
    Path("out").mkdir()
    Path("out/[person].txt").symlink_to("../in/Tom Baker.txt")
    assert "is also the input" in run("redact in --output out --force", {"in/Tom Baker.txt": "hi"}, code=2).stderr


def test_a_vault_keeps_pseudonyms_between_runs_and_restores_them(run):
    assert run("redact - --vault v.json", input="Tom Baker").stdout == "<person_1>"
    assert run("redact - --vault v.json", input="Maria Lopez, Tom Baker").stdout == "<person_2>, <person_1>"
    assert run("restore - --vault v.json", input="Dear <person_2>").stdout == "Dear Maria Lopez"
    assert stat.S_IMODE(Path("v.json").stat().st_mode) == 0o600


def test_an_audit(run):
    result = run("redact a.csv --audit a.jsonl --audit a.html", {"a.csv": "id,note\n1,<script>Tom Baker and Zed\n"})
    replaced, left = map(json.loads, Path("a.jsonl").read_text().splitlines())
    assert replaced.items() >= {"file": "a.csv", "place": "row 2, note", "start": 8, "original": "Tom Baker"}.items()
    assert replaced.items() >= {"replaced": True, "label": "person", "score": 0.9, "cause": "model"}.items()
    assert left.items() >= {"replaced": False, "original": "Zed", "reason": "below the threshold"}.items()
    page = Path("a.html").read_text()
    assert "&lt;script&gt;<mark>Tom Baker</mark>" in page and "<script" not in page
    assert "holds the original values" in page and "holds the original values" in result.stderr
    assert stat.S_IMODE(Path("a.html").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    "command, message",
    [
        ("a.docx --output b.docx", "the result is text; end its name in .txt"),
        ("a.csv --output b.xlsx", "the result is a .csv file"),
        ("a.csv --output a.csv --force", "also an input"),
        ("a.csv --column txet", "no column 'txet'"),
        ("in/a.txt --column text", "has no columns"),
        ("a.rtf", "it is RTF"),
        ("a.csv --style label --vault v.json", "no pseudonyms"),
        ("a.csv --vault in/a.txt", "is no vault"),
        ("a.csv --audit audit.txt", "end its name in .html or .jsonl"),
        ("in", "name another for the results"),
        ("in --output out --vault out/v.json", "keep it elsewhere"),
        ("in --output out --audit out/a.html", "keep it elsewhere"),
        ("in --output out --vault in/v.json", "lies in the input"),
    ],
)
def test_a_mistake_is_found_before_a_model_loads(run, loads, command, message):
    Path("out").mkdir()
    files = {"a.docx": docx_bytes("hi"), "a.csv": OTHER_COLUMNS, "a.rtf": r"{\rtf1 hi}", "in/a.txt": "hi"}
    assert message in run(f"redact {command}", files, code=2).stderr and not loads
