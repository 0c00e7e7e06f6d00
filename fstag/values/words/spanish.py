"""Spanish."""

from fractions import Fraction

from fstag.values.words.common import UNKNOWN_CURRENCY
from fstag.values.words.tables import Feast, Table, number_words, numbered, with_endings

_COUNTS = (
    numbered("cero un/uno/una dos tres cuatro cinco seis siete ocho nueve", 0)
    | numbered("diez once doce trece catorce quince dieciséis diecisiete dieciocho diecinueve veinte/veinti", 10)
    | numbered("veintiún/veintiuno/veintiuna veintidós veintitrés veinticuatro veinticinco veintiséis", 21)
    | numbered("veintisiete veintiocho veintinueve", 27)
    | numbered("treinta cuarenta cincuenta sesenta setenta ochenta noventa cien/ciento", 30, step=10)
)
_HUNDREDS = numbered("doscient trescient cuatrocient quinient seiscient setecient ochocient novecient", 200, step=100)
_RANK_STEMS = (
    numbered("primer segund tercer cuart quint sext séptim octav noven décim undécim duodécim", 1)
    | numbered("vigésim trigésim cuadragésim quincuagésim sexagésim septuagésim octogésim nonagésim", 20, step=10)
    | numbered("ducentésim tricentésim cuadringentésim quingentésim sexcentésim septingentésim", 200, step=100)
    | {18: "decimoctav", 800: "octingentésim", 900: "noningentésim"}
)
_SCALE_STEMS = {100: "centésim", 10**3: "milésim", 10**6: "millonésim", 10**12: "billonésim"}
_PARTS = (
    with_endings({value: stem for value, stem in _RANK_STEMS.items() if value > 3}, "os", "as")
    | with_endings({tens: _COUNTS[tens].removesuffix("a") for tens in range(30, 100, 10)}, "avo", "avos")
    | {0: "avo, avos, ava, avas", 2: "medio, medios", 3: "tercio, tercios, terceras"}
)

WORDS: Table = {
    # Small words
    "a": "un, una",
    "the": "el, la, las, los, el día, día",
    "of": "de, del, del año",
    "and": "y",
    "with": "con",
    "or": "o, u",
    "from": "de, del, desde",
    "to": "a, al, hasta",
    "between": "entre",
    "about": "aproximadamente, aprox, aprox., unos, unas, alrededor de, cerca de, exactamente, solo",
    "on": "para, hasta, en, a",
    "at": "a las, a la, las, la, sobre las, hacia las, alrededor de las, para las, a eso de las, al, a",
    "in": "en, dentro de",
    "for": "por, durante",
    # Numbers
    "NUMBER_WORD": number_words(_COUNTS | with_endings(_HUNDREDS, "os", "as"))
    | number_words(with_endings(_RANK_STEMS, "o", "a") | with_endings({1: "primer", 3: "tercer"}, "", "o", "a"), "rank")
    | number_words(_PARTS, "part")
    | number_words(
        {10**3: "mil", 10**6: "millón", 10**9: "millardo", 10**12: "billón", 10**18: "trillón"}, multiplies=True
    )
    | number_words(
        {100: "cientos", 10**6: "millones", 10**9: "millardos", 10**12: "billones", 10**18: "trillones"},
        multiplies=True,
        plural=True,
    )
    | number_words(with_endings(_SCALE_STEMS, "o", "a"), "rank", multiplies=True)
    | number_words(with_endings(_SCALE_STEMS, "os", "as"), "part", multiplies=True),
    "parts": "parte, partes",
    "and_ones": "y",
    "FRACTION_WORD": {Fraction(1, 2): "medio, media, mitad, la mitad", Fraction(1, 4): "cuarto"},
    "COUNT_WORD": {2: "un par, un par de", 10: "decena", 12: "docena", 100: "centenar", 1000: "millar"},
    "DOZEN": {10: "decena, decenas", 12: "docena, docenas", 100: "centenar, centenares", 1000: "millar, millares"},
    "rank_ending": "ª, .ª, °, .er, ero, ro, ra, do, da, to, ta, mo, ma, vo, va, no, na",
    "point": "coma, punto",
    "oh": "cero",
    "over": "sobre",
    "minus": "menos",
    "times": "veces",
    "pieces": "unidad, unidades, ud, ud., uds, uds.",
    "percent": "por ciento, porciento, por cien, puntos porcentuales",
    # Money
    "CURRENCY": {
        UNKNOWN_CURRENCY: "dólar, dólares, peso, pesos, franco, francos, corona, coronas, rupia, rupias",
        "USD": "dólar americano, dólares americanos",
        "GBP": "libra, libras",
        "JPY": "yenes",
        "CNY": "yuanes",
        "PEN": "soles, s/",
        "ESP": "peseta, pesetas",
    },
    "CENT": {UNKNOWN_CURRENCY: "céntimo, céntimos, centavo, centavos", "GBP": "penique, peniques"},
    # Measures
    "MEASURE": {
        "metric ton": "tonelada, toneladas",
        "degree": "grado, grados",
        "celsius": "grados centígrados",
        "piece": "pieza, piezas, pza, pzas",
        "unit": "unidad, unidades, ud, uds",
        "package": "paquete, paquetes",
        "box": "caja, cajas",
        "pallet": "palé, palés, palet, palets",
        "bag": "bolsa, bolsas, saco, sacos",
        "bottle": "botella, botellas",
        "can": "lata, latas",
        "roll": "rollo, rollos",
        "sheet": "hoja, hojas",
        "pair": "par, pares",
    },
    "per": "por",
    # Lengths of time
    "TIME_UNIT": {
        "second": "seg",
        "hour": "hs",
        "day": "días naturales, noche, noches",
        "working day": "día hábil, días hábiles, día laborable, días laborables",
        "decade": "década, décadas",
    },
    "whole": "todo el, toda la",
    "more": "más",
    "long": "más",
    "within": "en un plazo de, en el plazo de, después de",
    "ago": "hace",
    "LATER": {1: "después, más tarde, a partir de ahora, desde ahora", -1: "antes, atrás"},
    "AFTER": {1: "después de, después del, a partir de, a partir del, desde", -1: "antes de, antes del"},
    # Days
    "MONTH": {9: "sep, sept, setiembre, set"},
    "DAYS_AHEAD": {
        0: "hoy, día de hoy",
        1: "mañana, día de mañana",
        2: "pasado mañana",
        -1: "ayer",
        -2: "anteayer, antier, antes de ayer",
    },
    "DAY_AND_PART": {
        (0, "forenoon"): "esta mañana",
        (0, "afternoon"): "esta tarde",
        (0, "night"): "esta noche",
        (-1, "night"): "anoche",
    },
    "now": "ahora, ahora mismo, en este momento",
    "WHICH": {
        "this": "este, esta, actual, presente",
        "next": "siguiente",
        "coming": "próximo, próxima, que viene",
        "last": "pasado, pasada, anterior, último, última",
    },
    "CALENDAR_UNIT": {"day": "día", "week": "semana", "weekend": "fin de semana", "month": "mes"}
    | {"quarter": "trimestre", "year": "año"},
    "EDGE": {"first": "inicio, comienzo, principio, primer día", "last": "fin, final, finales, fines, último día"},
    "last": "último",
    "week_number": "semana",
    "quarter_number": "t, q",
    "HOLIDAY": {
        (1, 1): "año nuevo",
        (1, 6): "día de reyes",
        (2, 14): "san valentín",
        (11, 1): "día de todos los santos",
        (12, 24): "nochebuena",
        (12, 25): "navidad, día de navidad",
        (12, 31): "nochevieja",
        Feast(-46): "miércoles de ceniza",
        Feast(-7): "domingo de ramos",
        Feast(-3): "jueves santo",
        Feast(-2): "viernes santo",
        Feast(0): "pascua, domingo de pascua, domingo de resurrección",
    },
    # Times of day
    "DAY_PART": {
        "am": "de la madrugada, de madrugada",
        "forenoon": "de la mañana, por la mañana, en la mañana",
        "noon": "del mediodía, mediodía",
        "afternoon": "de la tarde, por la tarde, en la tarde",
        "night": "de la noche, por la noche, en la noche",
    },
    "NAMED_HOUR": {12: "mediodía", 24: "medianoche"},
    "oclock": "en punto",
    "hours": "h",
    "hours_of_day": "hs, hrs, horas",
    "sharp": "en punto",
    "minutes": "minuto, minutos, min",
    "MINUTES_WORD": {15: "cuarto, un cuarto", 30: "media"},
    "before_hour": "para las, para la",
    "AND_MINUTES": {1: "y, con", -1: "menos"},
    "end_of_day": "fin del día, final del día, fin de día",
}
