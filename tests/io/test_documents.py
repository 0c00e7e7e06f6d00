"""PDF, Word, mails and HTML as texts."""

import datetime
import gzip
import io
import zipfile
import zlib

import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.utils import ImageReader

from fstag import InputError
from fstag.io.documents import docx, pdf
from fstag.io.documents.reading import read_bytes
from fstag.io.texts import read_texts
from tests.io.documents import docx_bytes, new_mail, pdf_bytes

TABLE = [["Item", "Qty", "Price"], ["Desk lamp", "3", "£20.00"]]
TABLE_TEXT = "Item | Qty | Price\nDesk lamp | 3 | £20.00"
SENT = datetime.datetime(2026, 3, 2, 23, 14)


def text_of(raw, suffix):
    (document,) = read_bytes(raw, "name", suffix)
    return document.text


def cause_of(raw, suffix):
    (unread,) = read_bytes(raw, "name", suffix)
    return unread.cause


def draw_table(canvas):
    """Column by column, from the right."""
    for column in (2, 1, 0):
        for row in (0, 1):
            canvas.drawString(50 + 120 * column, 400 - 16 * row, TABLE[row][column])


def draw_in_a_form_object(canvas):
    canvas.beginForm("table")
    draw_table(canvas)
    canvas.endForm()
    canvas.doForm("table")


def draw_sideways(canvas):
    canvas.translate(550, 0)
    canvas.rotate(90)
    draw_table(canvas)


def draw_scan(canvas):
    canvas.drawImage(ImageReader(Image.new("L", (8, 8))), 0, 0, 595, 842)
    canvas.drawString(20, 20, "Scanned with a phone")


@pytest.mark.parametrize("draw", [draw_table, draw_in_a_form_object, draw_sideways])
def test_a_row_of_a_pdf_is_one_line_however_it_was_drawn(draw):
    assert text_of(pdf_bytes(draw), ".pdf") == TABLE_TEXT


def test_a_pdf_keeps_filled_fields_and_hyphens_and_sets_a_watermark_apart():
    def draw(canvas):
        canvas.drawString(50, 700, "Name:")
        canvas.acroForm.textfield(name="who", value="Ana Silva", x=150, y=694, height=20)
        canvas.drawString(50, 680, "write to Lopez-")
        canvas.drawString(50, 666, "Garcia today")
        canvas.rotate(45)
        canvas.drawString(550, 400, "DRAFT")

    assert text_of(pdf_bytes(draw), ".pdf") == "Name: | Ana Silva\nwrite to Lopez-\nGarcia today\n\nDRAFT"


@pytest.mark.parametrize(
    "parts",
    [
        [(400, "Coffee in large"), (386, "flasks, with"), (372, "milk")],
        [(407, "Coffee in large"), (393, "flasks, with milk")],
        [(414, "Coffee in large"), (400, "flasks, with"), (386, "milk")],
    ],
    ids=["top", "two centred", "three centred"],
)
def test_a_cell_of_several_lines_stays_in_its_row(parts):
    others = [(50, 440, "Tea"), (250, 440, "1"), (350, 440, "£2"), (250, 400, "6"), (350, 400, "£8"), (50, 358, "Note")]
    lines = text_of(pdf_bytes([*others, *((50, y, text) for y, text in parts)]), ".pdf").splitlines()
    assert list(filter(None, lines)) == ["Tea | 1 | £2", "Coffee in large flasks, with milk | 6 | £8", "Note"]


def test_a_name_with_room_between_its_letters_stays_two_words():
    def draw(canvas):
        text, left = "ANA SANS", 50
        for letter in text:
            canvas.drawString(left, 700, letter.strip())
            left += canvas.stringWidth(letter) + 3

    assert text_of(pdf_bytes(draw), ".pdf") == "ANA SANS"


def test_offsets_know_their_page_and_a_scanned_page_is_named(tmp_path):
    (tmp_path / "a.pdf").write_bytes(pdf_bytes([(50, 700, "one")], [], draw_scan, [(50, 700, "four")]))
    with pytest.warns(UserWarning, match="a.pdf, page 3 was not read: it is a scan"):
        (row,) = read_texts(tmp_path / "a.pdf")
    assert [row.page_of(row.text.index(letter)) for letter in "oefr"] == [1, 1, 4, 4]


def test_a_pdf_that_only_restricts_printing_is_read():
    restricted = StandardEncryption("", "owner", canPrint=0)
    assert text_of(pdf_bytes(draw_table, encrypt=restricted), ".pdf") == TABLE_TEXT


def test_the_limits_of_a_pdf(monkeypatch):
    packed = zlib.compress(b"0 0 m 1 1 l S\n" * 3_000_000)
    bomb = (
        b"%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]/Contents 4 0 R>>endobj\n"
        + b"4 0 obj<</Filter/FlateDecode/Length %d>>stream\n%b\nendstream endobj\n" % (len(packed), packed)
        + b"trailer<</Root 1 0 R>>"
    )
    monkeypatch.setattr(pdf, "PDF_MEMORY_BYTES", 150_000_000)
    assert "more than the limit of 150,000,000 bytes" in cause_of(bomb, ".pdf")
    monkeypatch.setattr(pdf, "PDF_PAGES", 2)
    assert cause_of(pdf_bytes([], [], []), ".pdf") == "3 pages is past the limit of 2"
    monkeypatch.setattr(pdf, "PDF_SECONDS", 0.001)
    assert "longer than the limit" in cause_of(bomb, ".pdf")


def test_word_gives_headers_tables_and_accepted_changes():
    def change(document):
        section = document.sections[0]
        section.header.paragraphs[0].text, section.footer.paragraphs[0].text = "Northwind", "Page 1"
        document.add_paragraph("Total:\t\t£60.00").paragraph_format.tab_stops.add_tab_stop(1000)
        tracked = (
            f'<w:p {nsdecls("w")}><w:r><w:t xml:space="preserve">Signed by </w:t></w:r>'
            "<w:del><w:r><w:delText>Tom</w:delText></w:r></w:del><w:ins><w:r><w:t>An</w:t></w:r></w:ins>"
            "<w:sdt><w:sdtContent><w:r><w:t>a</w:t></w:r></w:sdtContent></w:sdt>"
            "<w:r><w:instrText>PAGE</w:instrText></w:r></w:p>"
        )
        document.element.body.append(parse_xml(tracked))

    raw = docx_bytes("Dear all,", TABLE, [["Bill to:\nAna\nLeeds", "x"]], change=change)
    lines = [TABLE_TEXT, "Bill to: Ana, Leeds | x", "Total: | £60.00", "Signed by Ana"]
    assert text_of(raw, ".docx") == "Northwind\n\nDear all,\n" + "\n".join(lines) + "\n\nPage 1"


def with_body(xml):
    source, stream = zipfile.ZipFile(io.BytesIO(docx_bytes("hi"))), io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in source.namelist():
            archive.writestr(name, xml if name == "word/document.xml" else source.read(name))
    return stream.getvalue()


def test_a_word_file_that_would_swell_is_refused(monkeypatch):
    assert "damaged" in cause_of(with_body('<!DOCTYPE t [<!ENTITY a "aaaa">]><t>&a;</t>'), ".docx")
    assert "characters in one document" in cause_of(with_body(f"<t>{'a' * 2_100_000}</t>"), ".docx")
    monkeypatch.setattr(docx, "UNPACKED_BYTES", 100_000)
    assert "bytes when unpacked is past the limit" in cause_of(with_body(f"<p>{' ' * 200_000}</p>"), ".docx")


ROWS = "<tr><th>Item<th>Qty<th>Price<tr><td><p>Desk\n<b>la</b>mp</p><td>&nbsp;<td>3<td>&pound;20.00"


@pytest.mark.parametrize(
    "markup, text",
    [
        (f"<table>{ROWS}</table>", TABLE_TEXT),
        (f"<table><tr><td>Menu<td>Hi<br>all<table>{ROWS}</table></table>", f"Menu\nHi\nall\n{TABLE_TEXT}"),
        ("<title>t</title><style>a{}</style><script>x</script><p>a<!-- c --><i style='display: none'>b</i>", "a"),
        ("<h1>a</h1><ul><li>b<li>c</ul><pre>d\ne</pre>Name <input value=Ana>", "a\n\nb\nc\n\nd\ne\n\nName Ana"),
        ("<div><font>" * 3000 + "deep", "deep"),
        ("<html><body>a</body></html>\n<p>footer of a mail server", "a\nfooter of a mail server"),
        ('<?xml version="1.0" encoding="iso-8859-1"?><p>München', "München"),
    ],
    ids=["table", "layout", "unshown", "blocks", "deep", "after the end", "wrongly declared"],
)
def test_html(markup, text):
    assert text_of(markup.encode(), ".html") == text


def test_html_in_the_encoding_that_it_declares():
    assert text_of('<meta charset="windows-1251"><p>Москва'.encode("cp1251"), ".htm") == "Москва"


@pytest.mark.parametrize(
    "body, options",
    [
        ("to München for €5", {"cte": "quoted-printable"}),
        ("to München for €5", {"cte": "base64"}),
        ("to München for €5", {"cte": "8bit", "charset": "iso-8859-15"}),
        ("to München \nfor €5", {"params": {"format": "flowed"}}),
        ("<p>to M&uuml;nchen for <b>€5", {"subtype": "html"}),
    ],
)
@pytest.mark.parametrize("name, line_end", [("a.eml", "\r\n"), ("a.eml", "\r"), ("a.txt", "\n")])
def test_a_mail_is_decoded_whatever_it_is_called(tmp_path, name, line_end, body, options):
    mail = new_mail(body, "Bestellung für 7", **options)
    (tmp_path / name).write_bytes(
        mail.as_bytes(policy=mail.policy.clone(linesep=line_end)).replace(b"=E2=82", b"=E2=%b=82" % line_end.encode())
    )
    (row,) = read_texts(tmp_path / name)
    assert row.now == SENT and row.cells == {
        "sender": "José Álvarez <jose@example.com>",
        "subject": "Bestellung für 7",
        "date": SENT,
        "text": "Subject: Bestellung für 7\n\nto München for €5",
    }


def test_a_mail_with_careless_headers():
    (mail,) = read_bytes("From: José <j@example.com>\nDate: someday\nSubject: für\n\nhé".encode(), "a", ".eml")
    assert mail.headers == {"sender": "José <j@example.com>", "subject": "für", "date": None}
    assert mail.text == "Subject: für\n\nhé"


@pytest.mark.parametrize("markup, text", [("<b>Item Qty</b>", "Item\nQty"), (f"<table>{ROWS}</table>", TABLE_TEXT)])
def test_of_two_versions_of_a_mail_one_is_read(markup, text):
    mail = new_mail("Item\nQty", subject="")
    mail.add_alternative(markup, subtype="html")
    mail.get_payload()[1].add_related(b"\x89PNG", "image", "png", cid="<logo>", disposition="inline")
    assert text_of(mail.as_bytes(), ".eml") == text


def test_attachments_are_documents_of_their_own(tmp_path):
    files = [("../a.docx", docx_bytes(TABLE)), ("b.txt", b"one"), ("b.txt", b"two"), ("photo.png", b"\x89PNG")]
    mail = new_mail("see these", attachments=files)
    mail.add_attachment(new_mail("forwarded", "Old", "Sun, 01 Feb 2026 10:00:00 +0000"))
    (tmp_path / "m.eml").write_bytes(mail.as_bytes())
    with pytest.warns(UserWarning, match="m.eml/photo.png was not read: it is a picture"):
        rows = list(read_texts(tmp_path / "m.eml"))
    assert [(row.cells["file"], row.text, row.now) for row in rows] == [
        ("m.eml", "Subject: Order 7\n\nsee these", SENT),
        ("m.eml/__a.docx", TABLE_TEXT, SENT),
        ("m.eml/b.txt", "one", SENT),
        ("m.eml/b.txt_2", "two", SENT),
        ("m.eml/attachment.eml", "Subject: Old\n\nforwarded", datetime.datetime(2026, 2, 1, 10)),
    ]


def test_a_mailbox_gives_each_of_its_mails():
    mails = [new_mail(body, subject="", cte="base64").as_bytes() for body in ("one", "two")]
    raw = b"".join(b"From jose@example.com Mon Mar  2 09:14:00 2026\n" + mail + b"\n" for mail in mails)
    found = read_bytes(raw, "box", ".mbox")
    assert [(mail.name, mail.text) for mail in found] == [("box/1.eml", "one"), ("box/2.eml", "two")]


def test_in_a_folder_each_bad_file_is_named_and_the_others_are_read(tmp_path):
    word = docx_bytes(TABLE)
    bad = {
        "scan.pdf": (pdf_bytes(draw_scan), "it is a scan"),
        "locked.pdf": (pdf_bytes(draw_table, encrypt="secret"), "it is locked"),
        "cut.pdf": (pdf_bytes(draw_table)[:300], "it is damaged"),
        "cut.docx": (word[:3000], "it is damaged"),
        "locked.docx": (b"\xd0\xcf\x11\xe0" + bytes(600), "it has a password"),
        "empty.html": (b"<script>load()</script>", "it shows no text"),
        "secret.eml": (b"Content-Type: application/pkcs7-mime\n\nMIAG", "it is encrypted"),
        "cut.eml": (b"Content-Type: multipart/mixed; boundary=x\n\nno part", "it is damaged"),
        "empty.eml": (b"", "it is empty"),
        "subject.eml": (b"Subject: " + b"a " * 3000 + b"\n\nhi", "in the header Subject is past the limit"),
        "parts.eml": (b"Content-Type: multipart/mixed; boundary=x\n\n" + b"--x\n\nhi\n" * 1001, "parts in one mail"),
        "nested.eml": (b"Content-Type: message/rfc822\n\n" * 990, "it is damaged"),
        "tables.html": (b"<table><tr><td>a" * 300, "tables within each other"),
        "small.bin": (b"\x81\x8d\xfe\x01", "not valid UTF-8"),
        "other.bin": (b"\xe9\x03\xfe\x01", "binary file"),
        "long.txt": (b"a" * 2_000_001, "past the limit of 2,000,000"),
    }
    good = {"a.DOCX": word, "b.eml.gz": gzip.compress(new_mail("hi").as_bytes()), "c.txt": b"plain"}
    for name, content in (good | {name: content for name, (content, _) in bad.items()}).items():
        (tmp_path / name).write_bytes(content)
    with pytest.warns(UserWarning) as warned:
        texts = read_texts(tmp_path)
    assert texts.columns == ("file", "sender", "subject", "date", "text")
    assert [row.text for row in texts] == [TABLE_TEXT, "Subject: Order 7\n\nhi", "plain"]
    messages = dict(str(warning.message).split(" was not read: ") for warning in warned)
    assert messages == dict(texts.unread) and sorted(messages) == sorted(bad)
    assert [name for name, (_, cause) in bad.items() if cause not in messages[name]] == []


def test_with_nothing_to_read_the_cause_is_an_error(tmp_path):
    (tmp_path / "a.docx").write_bytes(b"PK")
    with pytest.raises(InputError, match="a.docx: it is damaged"):
        read_texts(tmp_path / "a.docx")
    with pytest.raises(InputError, match="no document that can be read. a.docx: it is damaged"):
        read_texts(tmp_path)
