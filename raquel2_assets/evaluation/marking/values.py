"""The ways in which a reply may write one value."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from raquel2_assets.english.lexicon import other_names
from raquel2_assets.evaluation.marking.entities import Phrase, without_article
from raquel2_assets.evaluation.marking.literals import MONTHS
from raquel2_assets.evaluation.marking.passage import Passage, phrase_of
from raquel2_assets.evaluation.marking.words import (
    COMMON,
    GENERIC_ENDS,
    GRAMMAR,
    HONORIFICS,
    PARTICLES,
    UNITS,
    cue,
    is_number,
    is_year,
)

_QUALIFIERS = cue("qualifiers")
_SMALL_WORDS = GRAMMAR | PARTICLES
_SUBTITLE = re.compile(r": | \(| [-–—] ")
_INNER_MARK = re.compile(r"(?<=[^\W\d])[-'’.](?=[^\W\d])")
_WEEKDAY = re.compile(r"^(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day,? (?=.*\d)")


class Value(NamedTuple):
    text: str
    phrase: Phrase  # Without an article, or the "about" of a number.
    forms: tuple[Phrase, ...]  # Each is the value wherever it stands.
    short_forms: tuple[Phrase, ...]  # Each is the value only where it stands alone.
    is_name: bool
    content: frozenset[str]  # A reply that has none of these words does not hold the value.
    number: str | None  # Where the value is a number, with or without a unit.
    is_date: bool

    @property
    def is_year(self) -> bool:
        return len(self.phrase) == 1 and is_year(self.phrase[0])

    def may_be_in(self, passage: Passage) -> bool:
        return not self.content.isdisjoint(passage.words)

    def is_in(self, passage: Passage) -> bool:
        return any(map(passage.find, (*self.forms, self.phrase)))


@lru_cache(maxsize=2**16)
def read_value(text: str) -> Value:
    passage = Passage(text)
    whole = tuple(passage.words)
    phrase = _unqualified(without_article(whole))
    named = [written[0] for written, word in zip(passage.written, whole, strict=True) if word not in _SMALL_WORDS]
    is_name = any(map(str.isupper, named or text[:1])) and sum(map(str.islower, named)) * 3 <= len(named)
    is_name = is_name and not any(word in MONTHS for word in phrase[1:2] if phrase[0][0].isdigit())

    forms = [whole, phrase_of(_INNER_MARK.sub("", text)), phrase_of(_WEEKDAY.sub("", text)), *_date_forms(phrase)]
    short_forms = list(_trimmed(phrase)) if not other_names(text) else []
    # Without its article, "The Return" is an everyday word.
    (short_forms if is_name and len(phrase) == 1 else forms).append(phrase)
    for name in other_names(text):
        (short_forms if name.isupper() else forms).append(phrase_of(name))
        if name.isupper():
            short_forms.append(phrase_of(".".join(name)))
    if is_name and (main := without_article(phrase_of(_SUBTITLE.split(text)[0]))) != phrase:
        short_forms.append(main)

    forms = [form for form in dict.fromkeys(forms) if form]
    short_forms = [form for form in dict.fromkeys(short_forms) if form and form not in forms]
    content = frozenset().union(*(set(form) - GRAMMAR or form for form in (*forms, *short_forms)))
    is_amount = len(phrase) in (1, 2) and is_number(phrase[0]) and UNITS.issuperset(phrase[1:])
    is_date = any(word in MONTHS for word in phrase) and any(word[0].isdigit() for word in phrase)
    number = phrase[0] if is_amount else None
    return Value(text, phrase, tuple(forms), tuple(short_forms), is_name, content, number, is_date)


def _unqualified(phrase: Phrase) -> Phrase:
    start = next((at for at, word in enumerate(phrase) if word not in _QUALIFIERS), 0)
    return phrase[start:] if start and is_number(phrase[start]) else phrase


def _date_forms(phrase: Phrase) -> Iterator[Phrase]:
    """05/11/1991 may be either day, whether a reply or the corpus writes it."""
    if len(phrase) != 3 or not is_year(phrase[2]) or not re.fullmatch(r"\d\d?th", phrase[0]):
        return
    day, month, year = phrase
    if month in MONTHS:
        month = f"{MONTHS.index(month) + 1}th"
        yield from ((day, month, year), (month, day, year))
    elif re.fullmatch(r"\d\d?th", month):
        for first, second in ((day, month), (month, day)):
            yield from ((first, name, year) for name in MONTHS[int(second[:-2] or 0) - 1 :][:1])


def _trimmed(phrase: Phrase) -> Iterator[Phrase]:
    """Without "Dr", "fiction" or a unit."""
    start = next((at for at, word in enumerate(phrase) if word not in HONORIFICS - {"saint", "mount"}), 0)
    if start:
        yield phrase[start:]
    if len(phrase) > 1 and (phrase[-1] in GENERIC_ENDS or (phrase[-1] in UNITS and is_number(phrase[-2]))):
        yield from (phrase[:-1],) if not COMMON.issuperset(phrase[:-1]) else ()


@lru_cache(maxsize=2**14)
def personal_forms(text: str) -> tuple[Phrase, ...]:
    """The surname, then the name with an initial and without its middle names."""
    parts = [phrase for part in text.split() if (phrase := phrase_of(part)) and phrase[0] not in HONORIFICS]
    if not 2 <= len(parts) <= 5 or any(char.isdigit() or char in ':,&"' for char in text):
        return ()
    if any(part[0] in GRAMMAR for part in parts if len(part[0]) > 2):
        return ()
    given, surname = parts[0], parts[-1]
    return surname, (*phrase_of(given[0][0]), *surname), (*given, *surname)


def without_words(phrase: Phrase, supplied: frozenset[str]) -> Phrase:
    """Less the words at either end that a question supplies: to "Which river?", the River Wend is the Wend."""
    kept = [at for at, word in enumerate(phrase) if word not in supplied and word not in GRAMMAR]
    return phrase[kept[0] : kept[-1] + 1] if kept else phrase
