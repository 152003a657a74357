"""Dates, times and numbers of several words, rewritten in one form: "15th April 1967", "15:00", "1200000"."""

import re

from raquel2_assets.evaluation.marking.words import SPELLING, plain

MONTHS = SPELLING["months"]
_SHORT_MONTHS = [month[:3] for month in MONTHS]
_TENS, _ORDINAL = "|".join(SPELLING["tens"]), "|".join(SPELLING["ordinals"])
_DIGIT_WORD = "|".join(SPELLING["cardinals"][1:10])

_MONTH = rf"(?P<month>{'|'.join(MONTHS)}|(?:sept|{'|'.join(_SHORT_MONTHS)})\b\.?)"
_DAY = rf"(?P<day>\d\d?(?:st|nd|rd|th)?|{_ORDINAL}|thirtieth)\b(?![.,:]\d{{1,3}}\b)"
_YEAR = r"(?:[,-]? ?(?:(?:in|of) (?:the year (?:of )?)?)?(?P<year>\d{4})\b)"
_WORDED_DATES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b(?P<year>\d{{4}}),?[ -](?:on )?{_MONTH}[ -]{_DAY}(?!,? \d{{4}})",
        rf"(?<![\w.:]){_DAY}[ -](?:day )?(?:of )?{_MONTH}(?!\w){_YEAR}?",
        rf"(?<!\dth )\b{_MONTH}(?: (?:the )?{_DAY})?(?!\w){_YEAR}?",
    )
]
_NUMERIC_DATE = re.compile(r"(?<![\w.])(\d{4}|\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d?)(?!\d)(?:[T ]00:00:00)?")
_CLOCK = re.compile(r"\b(\d\d?)(?:[:.](\d\d))? ?([ap])\.?m\b", re.IGNORECASE)
_COMPOUND = re.compile(rf"\b({_TENS})[ -]({_DIGIT_WORD}|{'|'.join(SPELLING['ordinals'][:9])})\b", re.IGNORECASE)
_SPOKEN_YEAR = re.compile(
    rf"\b(eighteen|nineteen|twenty)[ -](?:oh[ -]({_DIGIT_WORD})|({_TENS}|ten|\w+teen|\d\d))\b", re.I
)

_SCALE_WORDS = frozenset(SPELLING["scales"])
_MONTH_WORDS = frozenset([*MONTHS, *_SHORT_MONTHS, "sept"])
_TENS_WORDS = frozenset([*SPELLING["tens"], "eighteen", "nineteen"])
_TRIGGERS = _SCALE_WORDS | _MONTH_WORDS | _TENS_WORDS | {"am", "pm", "cent", "dozen"}
_MARKS = re.compile(r"\d(?:[-/.]\d\d?[-/.]\d| ?[ap]\.m|(?:k|m|p|bn|tn)\b)")
_PENCE = re.compile(r"(?<=\d)p\b(?!\.m)")
_MONEY = re.compile(r"[$£€]\d")


def standardised(text: str, written: list[str]) -> str:
    """`written` holds the text's words, which tell at little cost that most texts have nothing to rewrite."""
    cues = _TRIGGERS.intersection(map(str.lower, written))
    if not cues and not _MARKS.search(text):
        return text
    if cues & _SCALE_WORDS or _MONEY.search(text):
        text = _in_digits(text)
    if cues & _TENS_WORDS:
        text = _SPOKEN_YEAR.sub(_spoken_year, _COMPOUND.sub(_compound, text))
    if cues & _MONTH_WORDS:
        for pattern in _WORDED_DATES:
            text = pattern.sub(_worded_date, text)
    text = _PENCE.sub(" pence", text).replace("per cent", "percent").replace("a dozen", "12")
    return _CLOCK.sub(_time, _NUMERIC_DATE.sub(_numeric_date, text))


def _in_digits(text: str) -> str:
    from raquel2_assets.english.numbers import NUMBER, read_matched_number

    def digits(found: re.Match[str]) -> str:
        is_single = found[0].isalpha() or found[0][-1].isdigit() or len(found[0]) > 200
        return found[0] if is_single else read_matched_number(found[0]) or found[0]

    hyphenated = _COMPOUND.sub(r"\1-\2", text)
    return NUMBER.sub(digits, re.sub(r"(?<=\d)bn\b", " billion", hyphenated))


def _compound(found: re.Match[str]) -> str:
    return plain(found[1])[0] + plain(found[2])


def _spoken_year(found: re.Match[str]) -> str:
    rest = f"0{plain(found[2])}" if found[2] else plain(found[3])
    return plain(found[1]) + rest if rest.isdigit() else found[0]


def _worded_date(found: re.Match[str]) -> str:
    if not found["year"] and (not found["day"] or found["month"] == "may"):
        return found[0]
    day = found["day"] and f"{plain(found['day']).removesuffix('th')}th"
    month = MONTHS[_SHORT_MONTHS.index(plain(found["month"][:3]))].title()
    return " ".join(filter(None, (day, month, found["year"])))


def _numeric_date(found: re.Match[str]) -> str:
    """Where the day cannot be told from the month, both become ordinals: "5th 11th 1991"."""
    if len(found[1]) == 4:
        year, month, day = found[1], int(found[3]), int(found[4])
    elif len(found[4]) == 4:
        year, (month, day) = found[4], sorted((int(found[1]), int(found[3])))
        if month < day <= 12:
            return f"{found[1]}th {found[3]}th {year}"
    else:
        return found[0]
    return f"{day}th {MONTHS[month - 1].title()} {year}" if 1 <= month <= 12 else found[0]


def _time(found: re.Match[str]) -> str:
    return f"{int(found[1]) % 12 + 12 * (found[3] in 'pP')}:{found[2] or '00'}"
