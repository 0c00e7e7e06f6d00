"""Signs and abbreviations that all languages share."""

from fstag.values.words.tables import Table

TIME_UNITS = ("millisecond", "second", "minute", "hour", "day", "week", "month", "year")
UNKNOWN_CURRENCY = ""  # of a sign or a name that several countries use
# Each names the locale's own currency if that has the sign, and else an unknown one.
SHARED_CURRENCY_SIGNS = ("¥", "kr", "kr.", "Rs", "Rs.", "Fr", "Fr.")

_MEASURES_BY_KIND = {
    "length": "kilometer meter decimeter centimeter millimeter micrometer nanometer picometer mile yard foot inch "
    "nautical-mile light-year",
    "area": "square-kilometer hectare square-meter square-centimeter square-mile acre square-yard square-foot "
    "square-inch",
    "volume": "cubic-meter cubic-centimeter cubic-yard cubic-foot cubic-inch hectoliter liter deciliter centiliter "
    "milliliter gallon quart pint cup fluid-ounce tablespoon teaspoon barrel bushel",
    "mass": "kilogram gram milligram microgram ton stone pound ounce carat",
    "speed": "kilometer-per-hour meter-per-second mile-per-hour knot",
    "temperature": "celsius fahrenheit",
    "angle": "degree radian",
    "digital": "byte kilobyte megabyte gigabyte terabyte petabyte bit kilobit megabit gigabit terabit",
    "energy": "kilocalorie calorie kilojoule joule kilowatt-hour",
    "power": "watt kilowatt megawatt gigawatt milliwatt horsepower",
    "electric": "ampere milliampere volt ohm",
    "frequency": "hertz kilohertz megahertz gigahertz",
    "pressure": "bar millibar pascal hectopascal kilopascal megapascal",
}
# From CLDR's name of a unit to ours.
MEASURES = {"mass-tonne": "metric ton"} | {
    f"{kind}-{unit}": unit.replace("-", " ") for kind, units in _MEASURES_BY_KIND.items() for unit in units.split()
}

WORDS: Table = {
    "to": "~, →, ->, ..",
    "about": "~, ≈, ca, ca.",
    "at": "@",
    "times": "x, ×",
    "LETTER_SCALE": {10**6: "m", 10**9: "b", 10**12: "t"},
    "pieces": "pc, pcs, pcs.",
    "rank_ending": "º, .º, er",
    "percent": "%, ٪",
    "per": "/",
    "squared": "2",
    "cubed": "3",
    "SHORT_SCALE": {10**3: "k"},
    "TIME_UNIT": {"millisecond": "ms", "second": "s, sec", "minute": "min, mins, m", "hour": "h, hr, hrs", "day": "d"},
    "ZONE_NAME": {
        0: "utc, gmt, z",
        1: "cet, mez, bst",
        2: "cest, mesz, eet",
        3: "eest",
        9: "jst",
        10: "aest",
        11: "aedt",
        -4: "edt",
        -5: "est, cdt",
        -6: "cst, mdt",
        -7: "mst, pdt",
        -8: "pst",
    },
    "REGION": {
        "America/New_York": "et, eastern, eastern time",
        "America/Chicago": "ct, central, central time",
        "America/Denver": "mt, mountain time",
        "America/Los_Angeles": "pt, pacific, pacific time",
    },
    "DAY_PART": {"am": "am, a.m", "pm": "pm, p.m"},
    "CURRENCY": {
        UNKNOWN_CURRENCY: "$",
        "EUR": "€, eur, euro, euros",
        "GBP": "£, gbp",
        "USD": "usd, us$, u.s.$, u.s$, $us, u$s",
        "CAD": "cad, c$, ca$, can$",
        "AUD": "aud, a$, au$",
        "NZD": "nzd, nz$",
        "HKD": "hkd, hk$",
        "SGD": "sgd, s$",
        "MXN": "mxn, mx$, mex$",
        "BRL": "brl, r$",
        "CHF": "chf, sfr",
        "JPY": "jpy, yen, 円",
        "CNY": "cny, rmb, yuan, renminbi, 元",
        "INR": "inr, ₹",
        "KRW": "krw, ₩",
        "RUB": "₽",
        "UAH": "₴",
        "TRY": "₺",
        "ILS": "₪",
        "NGN": "₦",
        "PHP": "₱",
        "THB": "฿, baht",
        "VND": "₫",
        "PLN": "pln, zł, zloty, złoty",
        "CZK": "czk, kč",
        "HUF": "huf, forint",
        "SEK": "sek",
        "NOK": "nok",
        "DKK": "dkk",
        "BTC": "btc, ₿, bitcoin, bitcoins",
    },
    "shared_currency": ", ".join(SHARED_CURRENCY_SIGNS),
    "CENT": {UNKNOWN_CURRENCY: "¢, ct, cts, cent, cents"},
    "MEASURE": {
        "kilometer": "km, kms",
        "meter": "m",
        "centimeter": "cm",
        "millimeter": "mm",
        "micrometer": "µm",
        "inch": "\", ''",
        "foot": "'",
        "kilogram": "kg, kgs, kilo, kilos",
        "gram": "g, gr",
        "milligram": "mg",
        "microgram": "µg, mcg, ug",
        "metric ton": "t",
        "liter": "l, ltr",
        "milliliter": "ml",
        "cubic centimeter": "cc, ccm",
        "cubic meter": "cbm",
        "kilometer per hour": "km/h, kmh, kph",
        "degree": "°, º",
        "celsius": "°c, ºc, ℃",
        "fahrenheit": "°f, ºf, ℉",
        "kilobyte": "kb",
        "megabyte": "mb",
        "gigabyte": "gb",
        "terabyte": "tb",
        "megabit": "mbit",
        "gigabit": "gbit",
        "kilobit per second": "kbps",
        "megabit per second": "mbps",
        "gigabit per second": "gbps",
        "watt hour": "wh",
        "megawatt hour": "mwh",
        "milliampere hour": "mah",
        "kilovolt": "kv",
        "volt": "v",
        "watt": "w",
        "kelvin": "kelvin",
        "piece": "pc, pcs",
    },
}
CASED_WORDS: Table = {
    "SHORT_SCALE": {10**3: "grand, thou", 10**5: "lac", 10**6: "M, mill"},  # and not "9 Grand Avenue"
    "MEASURE": {
        "ampere": "A",
        "kilobit": "Kb",
        "megabit": "Mb",
        "gigabit": "Gb",
        "milliwatt": "mW",
        "millibar": "mbar",
    },
}
# Beside a currency, m is no meter and no minute.
MONEY_WORDS: Table = {
    "SHORT_SCALE": {10**6: "m, mm", 10**9: "b"},
    "SCALED_CURRENCY": {
        (10**3, "EUR"): "keur, teur, t€",
        (10**6, "EUR"): "meur",
        (10**3, "USD"): "kusd, tusd",
        (10**6, "USD"): "musd",
    },
}
