"""The ways in which a reply may write one value."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from raquel2_assets.english.lexicon import other_names
from raquel2_assets.english.names import initials
from raquel2_assets.evaluation.marking import words as lists
from raquel2_assets.evaluation.marking.doc import Doc, Phrase, phrase_of
from raquel2_assets.evaluation.marking.gazetteer import without_article
from raquel2_assets.evaluation.marking.words import COMMON, GRAMMAR, MONTHS, UNITS, cue, is_number, is_year

_QUALIFIERS = cue("qualifiers")
_SMALL_WORDS, _TITLES = GRAMMAR | lists.PARTICLES, lists.HONORIFICS - {"saint", "mount"}
_SUBTITLE = re.compile(r"[:;] | \(| [-–—] |/")
_ASIDE = re.compile(r" ?\(([^()]*)\)")
_INNER_MARK = re.compile(r"(?<=[^\W\d])[-'’.](?=[^\W\d])")
_MONTH_NUMBERS = {month: f"{number}th" for number, month in enumerate(MONTHS, 1)}
_WEEKDAY = re.compile(r"^(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day,? (?=.*\d)")


class Value(NamedTuple):
    text: str
    phrase: Phrase  # Without an article, or the "about" of a number.
    forms: tuple[Phrase, ...]  # Each is the value wherever it stands.
    short_forms: tuple[Phrase, ...]  # Each is the value only where it stands alone.
    is_name: bool
    prefixes: frozenset[str]  # A space and three letters of each word. A reply with none lacks the value.
    number: str | None  # Where the value is a number, with or without a unit.
    is_date: bool

    @property
    def is_year(self) -> bool:
        return len(self.phrase) == 1 and is_year(self.phrase[0])

    def may_be_in(self, doc: Doc) -> bool:
        # An acronym may be spelled out.
        return self.text.isupper() or any(map(doc.spaced.__contains__, self.prefixes))

    def is_in(self, doc: Doc) -> bool:
        return self.may_be_in(doc) and any(map(doc.find, (*self.forms, self.phrase)))


@lru_cache(maxsize=2**16)
def read_value(text: str) -> Value:
    doc = Doc(text)
    whole = tuple(doc.words)
    phrase = without_article(whole)
    start = next((at for at, word in enumerate(phrase) if word not in _QUALIFIERS), 0)
    phrase = phrase[start:] if start and is_number(phrase[start]) else phrase
    named = [written[0] for written, word in zip(doc.written, whole, strict=True) if word not in _SMALL_WORDS]
    is_name = any(map(str.isupper, named or text[:1])) and sum(map(str.islower, named)) * 3 <= len(named)
    is_name = is_name and not any(word in MONTHS for word in phrase[1:2] if phrase[0][0].isdigit())

    forms = [whole, phrase_of(_INNER_MARK.sub("", text)), phrase_of(_WEEKDAY.sub("", text)), *_date_forms(phrase)]
    if len(phrase) > 1 and all(word.isdigit() for word in phrase) and len(digits := "".join(doc.written)) > 6:
        forms.append((digits,))  # A phone number, without its spaces.
    short_forms = list(_trimmed(phrase)) if not other_names(text) else []
    # Without its article, "The Return" is an everyday word.
    (short_forms if is_name and len(phrase) == 1 and whole[0] == "the" and doc.has_case else forms).append(phrase)
    acronyms = [initials(text)] if is_name and doc.has_case and len(initials(text)) > 2 else []
    forms += [phrase_of(name) for name in (*other_names(text), *acronyms) if not name.isupper()]
    short_forms += [phrase_of(n) for a in (*other_names(text), *acronyms) if a.isupper() for n in (a, ".".join(a))]
    if aside := _ASIDE.search(text):
        forms.append(without_article(phrase_of(_ASIDE.sub("", text))))
        short_forms += [phrase_of(aside[1])] if aside[1].isupper() else []
    parts = [*_SUBTITLE.split(text)[:is_name], *(text.split(" or ") if text.count(" ") < 5 else ())]
    short_forms += [main for part in parts if not COMMON.issuperset(main := without_article(phrase_of(part)))]

    forms = [form for form in dict.fromkeys(forms) if form]
    short_forms = [form for form in dict.fromkeys(short_forms) if form and form not in forms]
    prefixes = frozenset(f" {word[:3]}" for form in (*forms, *short_forms) for word in set(form) - GRAMMAR or form)
    is_amount = len(phrase) in (1, 2) and is_number(phrase[0]) and UNITS.issuperset(phrase[1:])
    is_date = any(word in MONTHS for word in phrase) and any(word[0].isdigit() for word in phrase)
    number = phrase[0] if is_amount else None
    return Value(text, phrase, tuple(forms), tuple(short_forms), is_name, prefixes, number, is_date)


def _date_forms(phrase: Phrase) -> Iterator[Phrase]:
    """05/11/1991 may be either day, whether a reply or the corpus writes it."""
    if len(phrase) == 3 and is_year(phrase[2]) and re.fullmatch(r"\d\d?th", phrase[0]):
        day, month = phrase[0], _MONTH_NUMBERS.get(phrase[1], phrase[1])
        for first, second in ((day, month), (month, day)):
            yield first, second, phrase[2]
            if month == phrase[1]:
                yield from ((first, name, phrase[2]) for name in MONTHS if _MONTH_NUMBERS[name] == second)


def _trimmed(phrase: Phrase) -> Iterator[Phrase]:
    """Without "Dr", "fiction" or a unit."""
    if start := next((at for at, word in enumerate(phrase) if word not in _TITLES), 0):
        yield phrase[start:]
    if len(phrase) > 1 and (phrase[-1] in lists.GENERIC_ENDS or (phrase[-1] in UNITS and is_number(phrase[-2]))):
        yield from (phrase[:-1],) if not COMMON.issuperset(phrase[:-1]) else ()
