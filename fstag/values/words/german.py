"""German."""

from fractions import Fraction

from fstag.values.words.common import UNKNOWN_CURRENCY
from fstag.values.words.tables import Feast, Table, number_words, numbered, with_endings

_ADJECTIVE = ("e", "er", "es", "en", "em")
_ONES = numbered("ein zwei/zwo drei vier fünf sechs sieben acht neun", 1)
_TEENS = numbered("zehn elf zwölf dreizehn vierzehn fünfzehn sechzehn siebzehn achtzehn neunzehn", 10)
_TENS = numbered("zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig neunzig", 20, step=10)
_FROM_TWENTY = _TENS | {
    tens + ones: spellings
    for tens, word in _TENS.items()
    for ones, spellings in with_endings(_ONES, f"und{word}").items()
}
_RANK_STEMS = (
    numbered("erst zweit dritt viert fünft sechst siebt/siebent acht neunt", 1)
    | with_endings(_TEENS, "t")
    | with_endings(_FROM_TWENTY, "st")
)
_SCALES = {100: "hundert", 10**3: "tausend", 10**6: "million", 10**9: "milliarde", 10**12: "billion"}
_SCALE_STEMS = with_endings(_SCALES | {10**9: "milliard"}, "st")
_PARTS_OF_DAY = {
    "morning": "morgen",
    "forenoon": "vormittag",
    "noon": "mittag",
    "afternoon": "nachmittag",
    "evening": "abend",
    "night": "nacht",
}


def _declined(*stems: str) -> str:
    return ", ".join(stem + ending for stem in stems for ending in _ADJECTIVE)


WORDS: Table = {
    # Small words
    "a": "ein, eine, einer, einen, einem",
    "the": "der, die, das, den, dem, des",
    "of": "des, der, im, im jahr, des jahres",
    "and": "und",
    "or": "oder",
    "from": "von, vom, ab",
    "to": "bis, bis zum, bis zu, bis um",
    "through": "bis einschließlich",
    "between": "zwischen",
    "about": "etwa, ungefähr, circa, zirka, rund, genau, nur",
    "on": "am, zum, bis, bis zum, vom, ab, für, an, zu, spätestens, spätestens am, bis spätestens",
    "at": "um, gegen, ab",
    "in": "in, im",
    "for": "für",
    # Numbers
    "NUMBER_WORD": number_words(_ONES | _TEENS | _FROM_TWENTY | {0: "null", 1: f"ein, eins, {_declined('ein')}"})
    | number_words(with_endings(_RANK_STEMS, *_ADJECTIVE), "rank")
    | number_words(with_endings({value: stem for value, stem in _RANK_STEMS.items() if value > 2}, "el"), "part")
    | number_words({2: f"halb, {_declined('halb')}"}, "part")
    | number_words(_SCALES, multiplies=True)
    | number_words({10**6: "millionen", 10**9: "milliarden", 10**12: "billionen"}, multiplies=True, plural=True)
    | number_words(with_endings(_SCALE_STEMS, *_ADJECTIVE), "rank", multiplies=True)
    | number_words(with_endings(_SCALE_STEMS, "el"), "part", multiplies=True),
    "FRACTION_WORD": {
        Fraction(1, 2): f"halb, hälfte, die hälfte, {_declined('halb')}",
        Fraction(1, 4): "viertel",
        Fraction(3, 4): "dreiviertel",
        Fraction(3, 2): "anderthalb",
    },
    "TIMES_WORD": with_endings(_ONES | _TEENS, "mal"),
    "COUNT_WORD": {12: "dutzend", 250_000: "viertelmillion", 750_000: "dreiviertelmillion"},
    "DOZEN": {12: "dutzend"},
    "SHORT_SCALE": {10**3: "tsd", 10**6: "mio, mill.", 10**9: "mrd, mia.", 10**12: "bio."},
    "rank_ending": "., te, ter, ten, ste, ster, sten",
    "point": "komma",
    "oh": "null",
    "over": "durch",
    "minus": "minus",
    "times": "mal",
    "pieces": "stück, stk, stk., st, st.",
    "percent": "prozent, prozentpunkt, prozentpunkte, prozentpunkten, v.h.",
    # Money
    "CURRENCY": {UNKNOWN_CURRENCY: "dollar, dollars, kronen, peso, pesos, rupien", "CHF": "franken", "GBP": "pfund"}
    | {"DEM": "mark, d-mark", "RUB": "rubel", "USD": "us dollar"},
    "CENT": {"CHF": "rappen", "GBP": "pence"},
    "only": "netto, brutto",
    # Measures
    "MEASURE": {
        "meter": "metern",
        "kilometer": "kilometern",
        "centimeter": "zentimetern",
        "millimeter": "millimetern",
        "liter": "litern",
        "square meter": "qm, quadratmetern",
        "kilometer per hour": "stundenkilometer",
        "metric ton": "tonne, tonnen",
        "pfund": "pfund",  # 500 grams, so no English pound
        "degree": "grad",
        "piece": "stück, stk, stck, st",
        "unit": "einheit, einheiten",
        "pack": "packung, packungen, pack",
        "package": "paket, pakete",
        "carton": "karton, kartons",
        "crate": "kiste, kisten",
        "box": "schachtel, schachteln",
        "pallet": "palette, paletten",
        "bag": "beutel, sack, säcke, tüte, tüten",
        "bottle": "flasche, flaschen",
        "can": "dose, dosen",
        "roll": "rolle, rollen",
        "sheet": "blatt",
        "pair": "paar",
    },
    "per": "pro, je, in der",
    # Lengths of time
    "TIME_UNIT": {
        "second": "sek",
        "quarter hour": "viertelstunde, viertelstunden",
        "hour": "std",
        "day": "tagen, tages, kalendertage, kalendertagen, nacht, nächte, nächten",
        "working day": "werktag, werktage, werktagen, arbeitstag, arbeitstage, arbeitstagen",
        "month": "monaten, monats",
        "year": "jahren, jahres",
        "decade": "jahrzehnt, jahrzehnte, jahrzehnten",
    },
    "TIME_WORD": {(Fraction(3, 4), "hour"): "dreiviertelstunde"},
    "whole": "den ganzen, die ganze, das ganze, einen ganzen, eine ganze",
    "more": "weitere, volle, ganze",
    "long": "lang, alt, netto",
    "within": "innerhalb, innerhalb von, binnen, nach",
    "ago": "vor",
    "LATER": {1: "später", -1: "früher, zuvor"},
    "AFTER": {1: "nach, ab", -1: "vor"},
    # Days
    "MONTH": {1: "jänner, jän", 2: "feber", 3: "mrz", 9: "sep, sept"},
    "WEEKDAY": {5: "sonnabend"},
    "WEEKDAY_AND_PART": {
        (weekday, part): name + ending
        for weekday, name in numbered("montag dienstag mittwoch donnerstag freitag samstag sonntag", 0).items()
        for part, ending in _PARTS_OF_DAY.items()
    },
    "DAYS_AHEAD": {0: "heute", 1: "morgen", 2: "übermorgen", -1: "gestern", -2: "vorgestern"},
    "DAY_AND_PART": {
        (0, "morning"): "heute morgen",
        (-1, "morning"): "gestern morgen",
        (0, "night"): "heute nacht",
        (-1, "night"): "letzte nacht, gestern nacht",
    },
    "now": "jetzt, sofort, im moment",
    "WHICH": {
        "this": _declined("dies", "laufend"),
        "coming": _declined("nächst", "kommend"),
        "after next": _declined("übernächst"),
        "last": _declined("letzt", "vergangen", "vorig"),
    },
    "CALENDAR_UNIT": {"day": "tag", "week": "woche", "weekend": "wochenende", "month": "monat, monats"}
    | {"quarter": "quartal, quartals", "year": "jahr, jahres"},
    "EDGE": {"first": "anfang, beginn", "last": "ende"},
    "EDGE_OF_UNIT": {("last", "month"): "monatsende", ("last", "year"): "jahresende"},
    "last": "letzter, letzten, letzte",
    "week_number": "kw, kalenderwoche, woche",
    "quarter_number": "q",
    "HOLIDAY": {
        (1, 1): "neujahr",
        (2, 14): "valentinstag",
        (5, 1): "tag der arbeit",
        (10, 3): "tag der deutschen einheit",
        (11, 1): "allerheiligen",
        (12, 6): "nikolaustag",
        (12, 24): "heiligabend",
        (12, 25): "weihnachten, erster weihnachtstag, ersten weihnachtstag",
        (12, 26): "zweiter weihnachtstag, zweiten weihnachtstag",
        (12, 31): "silvester",
        Feast(-48): "rosenmontag",
        Feast(-46): "aschermittwoch",
        Feast(-7): "palmsonntag",
        Feast(-3): "gründonnerstag",
        Feast(-2): "karfreitag",
        Feast(0): "ostern, ostersonntag",
        Feast(1): "ostermontag",
        Feast(39): "christi himmelfahrt, himmelfahrt",
        Feast(49): "pfingsten, pfingstsonntag",
        Feast(50): "pfingstmontag",
        Feast(60): "fronleichnam",
    },
    # Times of day
    "DAY_PART": {
        "morning": "morgens, am morgen, früh, in der früh",
        "forenoon": "vormittag, vormittags, am vormittag",
        "noon": "mittag, mittags, am mittag",
        "afternoon": "nachmittag, nachmittags, am nachmittag",
        "evening": "abend, abends, am abend",
        "night": "nacht, nachts, in der nacht",
    },
    "NAMED_HOUR": {12: "mittag, mittags", 24: "mitternacht"},
    "hours": "uhr, h",
    "minutes": "minute, minuten, min",
    "MINUTES_WORD": {15: "viertel"},
    "past_hour": "nach",
    "before_hour": "vor",
    "HOUR_PREFIX": {-30: "halb", -45: "viertel", -15: "dreiviertel, drei viertel"},  # "halb acht" is 7:30
    "end_of_day": "tagesende, ende des tages",
}
