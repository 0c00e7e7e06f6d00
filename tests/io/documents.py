"""Documents for tests, written by other libraries than those that read them."""

import io
from email.message import EmailMessage

import docx
from reportlab.pdfgen.canvas import Canvas


def pdf_bytes(*pages, **options):
    """A page is a list of `(x, y, text)`, or a function that draws on the canvas."""
    stream = io.BytesIO()
    canvas = Canvas(stream, **options)
    for page in pages:
        if callable(page):
            page(canvas)
        else:
            for x, y, text in page:
                canvas.drawString(x, y, text)
        canvas.showPage()
    canvas.save()
    return stream.getvalue()


def docx_bytes(*blocks, change=None):
    """A block is a paragraph's text, or a table's rows."""
    document = docx.Document()
    for block in blocks:
        if isinstance(block, str):
            document.add_paragraph(block)
            continue
        table = document.add_table(len(block), len(block[0]))
        for row, texts in zip(table.rows, block, strict=True):
            for cell, text in zip(row.cells, texts, strict=True):
                cell.text = text
    if change:
        change(document)
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


def new_mail(body, subject="Order 7", date="Mon, 02 Mar 2026 23:14:00 -0800", attachments=(), **options):
    mail = EmailMessage()
    mail["From"], mail["Subject"], mail["Date"] = "José Álvarez <jose@example.com>", subject, date
    mail.set_content(body, **options)
    for name, content in attachments:
        mail.add_attachment(content, "application", "octet-stream", filename=name)
    return mail
