"""Five kinds of document. Each has fields that are asked for, and others like them that are not."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date, timedelta
from random import Random
from typing import Any, NamedTuple

from faker import Faker

from benchmarks.extraction_documents.layouts import Entries, Layout, prose
from benchmarks.extraction_documents.pages import Line, Words, cell

_GOODS = (
    "copier paper/toner cartridge/desk lamp/office chair/stapler/whiteboard/USB hub/monitor arm/hex bolt/safety glove/"
    "cable tie/paint roller/floor tile/copper pipe/drill bit/coffee filter/paper cup/hand towel/door hinge/LED panel/"
    "extension lead/ring binder/storage box/packing tape/air filter/ball valve/work bench/label printer/step ladder/"
    "keyboard/garden hose/oak plank/fire blanket/water pump/steel bracket/cotton apron/glass jar/wall clock"
)
_MAKES = ("", "", "", "black", "heavy-duty", "large", "recycled", "premium", "compact", "A4", "40 mm", "2 m")
_NOTES = ("", "", "Delivered in two parts", "Includes 12 months of warranty", "As per quote 2291", "Colour may vary")
# A name, its unit and its usual range.
_TESTS = (
    *(("Haemoglobin", "g/dL", 12, 16), ("Platelets", "10^9/L", 150, 400), ("Sodium", "mmol/L", 135, 145)),
    *(("Potassium", "mmol/L", 3.5, 5.1), ("Creatinine", "mg/dL", 0.6, 1.2), ("Fasting glucose", "mg/dL", 70, 99)),
    *(("Total cholesterol", "mg/dL", 125, 200), ("ALT", "U/L", 7, 56), ("TSH", "mIU/L", 0.4, 4), ("CRP", "mg/L", 1, 5)),
    *(("Ferritin", "ng/mL", 24, 336), ("Vitamin B12", "pg/mL", 200, 900), ("Albumin", "g/L", 35, 50)),
    *(("White cell count", "10^9/L", 4, 11), ("Urea", "mmol/L", 2.5, 7.8), ("Calcium", "mg/dL", 8.6, 10.3)),
    *(("HbA1c", "%", 4, 5.6), ("Triglycerides", "mg/dL", 40, 150), ("Total bilirubin", "umol/L", 3, 21)),
    *(("Magnesium", "mg/dL", 1.7, 2.2), ("Lipase", "U/L", 10, 140), ("Folate", "ng/mL", 2.7, 17)),
)
_CHARGES = (
    "Room charge/Breakfast/Minibar/City tax/Valet parking/Laundry/Room service/Spa treatment/Late checkout/Lobby bar/"
    "Airport transfer/Dinner/Pet fee/Extra bed/Bicycle hire/Meeting room/Dry cleaning/Resort fee"
)
_EARNINGS = (
    "Basic pay/Overtime/Night shift/Holiday pay/Sick pay/Weekend premium/Training/On call/Bank holiday/Travel time/"
    "Standby/Double time/Call-out/Back pay"
)
_COUNTS = {2: "two", 3: "three", 4: "four", 5: "five", 6: "six", 10: "ten", 12: "a dozen", 20: "twenty"}


class Draw:
    """The values of one document."""

    def __init__(self, seed: str, locale: str) -> None:
        self.random, self._faker = Random(seed), Faker(locale)
        self._faker.seed_instance(seed)
        self.today = date(2026, 1, 1) + timedelta(self.random.randrange(300))

    def day(self, earliest: int, latest: int) -> date:
        return self.today + timedelta(self.random.randint(earliest, latest))

    def person(self, label: str | None = None) -> Words:
        return text(f"{self._faker.first_name()} {self._faker.last_name()}", label)

    def company(self, label: str | None = None) -> Words:
        return text(self._faker.company(), label)

    def address(self) -> list[Words]:
        street = self._faker.street_address().replace("\n", ", ")
        return [Words(street), Words(f"{self._faker.city()} {self._faker.postcode()}")]

    def phone(self) -> Words:
        return Words(self._faker.phone_number())

    def code(self, forms: Sequence[str], layout: Layout, label: str | None = None) -> Words:
        return text(self._faker.bothify(layout.choose(str(forms), forms)).upper(), label)

    def some(self, options: Sequence[Any], most: int = 6) -> list[Any]:
        return self.random.sample(options, self.random.randint(2, most))

    def goods(self, most: int = 6) -> list[str]:
        return [f"{self.random.choice(_MAKES)} {name}".strip() for name in self.some(_GOODS.split("/"), most)]


class Kind(NamedTuple):
    labels: Mapping[str, Mapping[str, Any]]
    locale: str
    write: Callable[[Layout, Draw], list[Line]]


def text(words: str, label: str | None = None) -> Words:
    return Words(words, label, words)


def number(value: float, label: str | None = None) -> Words:
    return Words(f"{value:g}", label, value)


def invoice(layout: Layout, draw: Draw) -> list[Line]:
    rows, net = [], 0.0
    for place, name in enumerate(draw.goods(), 1):
        count, price = draw.random.choice((1, 1, 2, 3, 5, 8, 12, 20, 150)), round(draw.random.uniform(0.5, 240), 2)
        net += count * price
        row = {
            "No./Pos/#": number(place),
            "SKU/Code/Article": draw.code(("??-####", "#####"), layout),
            "Description/Item/Product/Goods": text(name[0].upper() + name[1:], "product"),
            "Qty/Quantity/Units": number(count, "quantity"),
            "Unit price/Price/Rate/Each": layout.money(price, "unit_price", in_table=True),
            "VAT/Tax rate": Words("20%"),
            "Amount/Total/Line total/Net": layout.money(count * price, "amount", in_table=True),
        }
        rows.append(_arranged(layout, row, optional=(0, 1, 5), swappable=(2, 3)))
    entries = {
        "Invoice number/Invoice No./Invoice #/Our reference": draw.code(
            ("INV-2026-####", "######", "??/####/26", "F####"), layout, "invoice_number"
        ),
        "Invoice date/Date/Date of issue/Issued": layout.date(draw.today, "invoice_date"),
        "Due date/Payment due/Pay by/Due": layout.date(draw.day(7, 45), "due_date"),
        "PO number/Your order/Account": draw.code(("PO-#####", "#######"), layout),
        "Delivery date/Delivered/Order date": layout.date(draw.day(-20, -1)),
    }
    tax = round(net * 0.2, 2)
    sums = {
        "Subtotal/Net total/Total before tax": layout.money(net),
        "VAT 20%/Tax/VAT/Sales tax (20%)": layout.money(tax, "tax"),
        "Total/Total due/Amount due/Balance due/Grand total": layout.money(net + tax, "total"),
    }
    customer = [Words(layout.wording("Bill to:/Invoice to/Customer/Sold to:")), draw.company("customer")]
    return [
        *_letterhead(layout, draw, draw.company("supplier"), "INVOICE/Invoice/TAX INVOICE"),
        *layout.header([*customer, *draw.address()], _arranged(layout, entries, optional=(3, 4))),
        [],
        *layout.table(rows, [draw.random.choice(_NOTES) for _ in rows] if layout.has("notes") else ()),
        [],
        *layout.sums(sums),
        [],
        *prose(layout.wording("Thank you for your business./Late payments carry a fee of 2% a month./E&OE")),
    ]


def lab_report(layout: Layout, draw: Draw) -> list[Line]:
    rows = []
    for name, unit, low, high in draw.some(_TESTS, 7):
        found = round(draw.random.uniform(0.8 * low, 1.15 * high), 1 if high < 60 else None)
        row = {
            "Test/Analyte/Investigation/Component": text(name, "test"),
            "Result/Value/Your value": number(found, "result"),
            "Flag/Note": Words("H" if found > high else "L" if found < low else ""),
            "Unit/Units": text(unit, "unit"),
            "Reference range/Normal/Ref. interval": Words(f"{low:g}{layout.wording('-/ - ')}{high:g}"),
            "Previous/Last": number(round(draw.random.uniform(low, high), 1)),
        }
        rows.append(_arranged(layout, row, optional=(2, 5), swappable=(3, 4)))
    entries = {
        "Patient/Patient name/Name": draw.person("patient"),
        "Date of birth/DOB/Born": layout.date(draw.day(-30000, -7000), "birth_date"),
        "Ordering physician/Requested by/Doctor/Referrer": draw.person("doctor"),
        "Sample ID/Specimen/Accession no./Lab no.": draw.code(
            ("S26-######", "########", "??####"), layout, "sample_id"
        ),
        "Collected/Collection date/Sample taken": layout.date(draw.today, "collection_date"),
        "Reported/Report date/Printed": layout.date(draw.day(1, 4)),
        "MRN/Patient ID": draw.code(("#######", "P-#####"), layout),
    }
    name = Words(f"{draw.person().text.split()[-1]} {layout.wording('Diagnostics/Laboratories/Pathology')}")
    return [
        *_letterhead(layout, draw, name, "LABORATORY REPORT/Test results/Final report"),
        *layout.header([], _arranged(layout, entries, optional=(6,))),
        [],
        *layout.table(rows),
        [],
        *prose(layout.wording("Validated by /Electronically signed by /Technician: "), draw.person()),
    ]


def order_letter(layout: Layout, draw: Draw) -> list[Line]:
    items: list[list[Words | str]] = []
    for name in draw.goods(4):
        count = draw.random.choice((*_COUNTS, 8, 25, 40, 100))
        written = _COUNTS[count] if count in _COUNTS and draw.random.random() < 0.4 else str(count)
        items.append(
            [Words(written, "quantity", count), " ", text(name + ("es" if name[-1] in "hx" else "s"), "product")]
        )
    opening = layout.wording("Please send us/We would like to order/Could you supply/Further to your quote, we need")
    if layout.has("list"):
        bullet, count_last = layout.wording("- /* /"), layout.has("count last")
        listed = [[item[2], ": ", item[0]] if count_last else item for item in items]
        goods = [*prose(f"{opening} the following:"), [], *([cell(bullet, *item)] for item in listed)]
    else:
        joints = [f"{opening} ", *[", "] * (len(items) - 2), " and "]
        goods = prose(*(part for joint, item in zip(joints, items, strict=True) for part in (joint, *item)), ".")
    terms = prose(
        layout.wording("The goods must reach us by /Please deliver no later than /We need everything on site on "),
        layout.date(draw.day(5, 40), "delivery_date"),
        layout.wording(". Our order number is /. On your invoice, please quote /, under the reference "),
        draw.code(("PO-#####", "######", "??-###"), layout, "order_number"),
        layout.wording(". The last delivery came on /. We rely on your price list of /. Our account was settled on "),
        layout.date(draw.day(-60, -5)),
        ".",
    )
    customer = draw.company("customer")
    return [
        *([cell(words)] for words in (customer, *draw.address())),
        [cell(layout.date(draw.today), place=1, flush_right=True)],
        [],
        [cell(layout.wording("Dear /Hello /Attention: "), draw.person(), ",")],
        *([], *goods, [], *terms, []),
        [cell(layout.wording("Kind regards,/Yours sincerely,/Many thanks,"))],
        [cell(draw.person("contact"))],
        [cell(layout.wording("Purchasing, /Office manager, /for "), customer)],
    ]


def hotel_bill(layout: Layout, draw: Draw) -> list[Line]:
    nights, rows, total = draw.random.randint(1, 6), [], 0.0
    for name in draw.some(_CHARGES.split("/"), 7):
        total += (price := round(draw.random.uniform(4, 320), 2))
        row = {
            "Date/Posted/Day": layout.date(draw.day(0, nights), "charge_date"),
            "Description/Details/Service": text(name, "charge"),
            "Ref./Check no.": draw.code(("####", "C-###"), layout),
            "Amount/Charges/Debit": layout.money(price, "amount", in_table=True),
            "Balance/Running total": layout.money(total, in_table=True),
        }
        rows.append(_arranged(layout, row, optional=(2, 4), swappable=(0, 1)))
    entries = {
        "Guest/Guest name/Name": draw.person("guest"),
        "Confirmation number/Booking ref./Reservation/Conf. No.": draw.code(
            ("########", "???###", "R-#####"), layout, "booking_number"
        ),
        "Check-in/Arrival/Arrive/From": layout.date(draw.today, "check_in"),
        "Check-out/Departure/Depart/Until": layout.date(draw.day(nights, nights), "check_out"),
        "Room/Room no.": text(str(draw.random.randint(101, 940)), "room"),
        "Adults/Persons": number(draw.random.randint(1, 3)),
        "Cashier/Served by": draw.person(),
    }
    sums = {
        "Total/Total charges/Total for your stay": layout.money(total, "total"),
        "Deposit/Paid in advance": layout.money(50),
        "Balance/To pay": layout.money(total - 50),
    }
    name = text(f"{draw.person().text.split()[-1]} {layout.wording('Hotel/Inn/Lodge/Resort & Spa')}", "hotel")
    return [
        *_letterhead(layout, draw, name, "GUEST FOLIO/Your bill/Statement"),
        *layout.header([], _arranged(layout, entries, optional=(5, 6))),
        *([], *layout.table(rows), [], *layout.sums(sums), []),
        *prose(layout.wording("We hope to see you again./Check-out is at 11:00./Thank you for staying with us.")),
    ]


def payslip(layout: Layout, draw: Draw) -> list[Line]:
    rows, gross = [], 0.0
    for name in draw.some(_EARNINGS.split("/"), 4):
        hours, rate = draw.random.choice((2, 4, 7.5, 8, 12, 16, 37.5, 160)), round(draw.random.uniform(11, 48), 2)
        gross += (pay := round(hours * rate, 2))
        row = {
            "Earnings/Payments/Description/Pay type": text(name, "earning"),
            "Hours/Hrs/Units": number(hours, "hours"),
            "Rate/Hourly rate/Per hour": layout.money(rate, "rate", in_table=True),
            "Amount/Current/This period": layout.money(pay, "amount", in_table=True),
            "YTD/Year to date": layout.money(pay * draw.random.uniform(2, 9), in_table=True),
        }
        rows.append(_arranged(layout, row, optional=(4,), swappable=(1, 2)))
    entries = {
        "Employee/Employee name/Name/Paid to": draw.person("employee"),
        "Employee no./Staff ID/Payroll number/Works no.": draw.code(("E#####", "####"), layout, "employee_number"),
        "Pay date/Payment date/Paid on/Date": layout.date(draw.today, "pay_date"),
        "Period ending/Period end": layout.date(draw.day(-9, -2)),
        "NI number/Tax reference": draw.code(("??######?",), layout),
    }
    tax, pension = round(gross * 0.18, 2), round(gross * 0.05, 2)
    sums = {
        "Gross pay/Total earnings/Total gross": layout.money(gross, "gross_pay"),
        "Income tax/PAYE/Tax": layout.money(tax, "tax"),
        "Pension/Pension scheme": layout.money(pension),
        "Net pay/Take-home pay/Amount paid": layout.money(gross - tax - pension, "net_pay"),
    }
    return [
        *_letterhead(layout, draw, draw.company("employer"), "PAYSLIP/Pay advice/Earnings statement"),
        *layout.header([], _arranged(layout, entries, optional=(4,))),
        *([], *layout.table(rows), [], *layout.sums(sums)),
    ]


def _letterhead(layout: Layout, draw: Draw, name: Words, titles: str) -> list[Line]:
    title, phone = layout.wording(titles), [cell(layout.wording("Tel. /Phone: /T "), draw.phone())]
    beside = layout.has("title beside")
    top = [[cell(name), cell(title, place=1, flush_right=True)]] if beside else [[cell(title)], [], [cell(name)]]
    return [*top, *([cell(words)] for words in draw.address()), *([phone] if layout.has("phone") else []), []]


def _arranged(layout: Layout, entries: Entries, optional: Sequence[int], swappable: Sequence[int] = ()) -> Entries:
    """A layout leaves out some of the optional entries, and may have two others the other way round."""
    keys = list(entries)
    left_out = {keys[place] for place in optional if layout.has(f"no {keys[place]}")}
    if swappable and layout.choose("swapped", (True, False, False)):
        first, second = swappable
        keys[first], keys[second] = keys[second], keys[first]
    return {key: entries[key] for key in keys if key not in left_out}


def _labels(fields: str, record: str, columns: str) -> dict[str, dict[str, Any]]:
    """Each is written `name` or `name:type`. The fields hold one value, and are required."""
    outside = {"many": False, "required": True}
    return {
        name: {**options, "type": kind or None}
        for names, options in ((fields, outside), (columns, {"record": record}))
        for name, _, kind in (entry.partition(":") for entry in names.split())
    }


KINDS = {
    "Invoices": Kind(
        _labels(
            "supplier customer invoice_number invoice_date:date due_date:date tax:money total:money",
            "items",
            "product quantity:number unit_price:money amount:money",
        ),
        "en_GB",
        invoice,
    ),
    "Lab reports": Kind(
        _labels("patient birth_date:date doctor sample_id collection_date:date", "results", "test result:number unit"),
        "en_US",
        lab_report,
    ),
    "Order letters": Kind(
        _labels("customer contact order_number delivery_date:date", "items", "product quantity:number"),
        "en_GB",
        order_letter,
    ),
    "Hotel bills": Kind(
        _labels(
            "hotel guest booking_number check_in:date check_out:date room total:money",
            "charges",
            "charge_date:date charge amount:money",
        ),
        "en_US",
        hotel_bill,
    ),
    "Payslips": Kind(
        _labels(
            "employer employee employee_number pay_date:date gross_pay:money tax:money net_pay:money",
            "earnings",
            "earning hours:number rate:money amount:money",
        ),
        "en_GB",
        payslip,
    ),
}
