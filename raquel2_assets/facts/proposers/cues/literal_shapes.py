"""Values that are dates, years and numbers."""

from collections.abc import Iterator

from raquel2_assets.english import lexicon, morphology
from raquel2_assets.english.lexicon import other_names
from raquel2_assets.english.morphology import inflections
from raquel2_assets.english.numbers import NUMBER
from raquel2_assets.english.sentences import DATE_TOKEN, YEAR_TOKEN, Sentence
from raquel2_assets.facts.proposers.cues.phrases import Phrase, phrase_at

_PARTS_OF_A_YEAR = lexicon.CALENDAR | {"spring", "summer", "autumn", "fall", "winter", "year", "early", "late", "of"}
_RANGE = frozenset({"and", "or", "to"})
_APPROXIMATE = frozenset(
    {"about", "around", "over", "under", "than", "nearly", "almost", "roughly", "circa", "between"}
)


def literals(sentence: Sentence, shape: str, unit: str | None) -> Iterator[Phrase]:
    if shape == "number":
        yield from _numbers(sentence, unit)
        return
    for at, word in enumerate(sentence.words):
        if word == DATE_TOKEN:
            yield phrase_at(sentence, at, at + 1, known=True)
        elif word == YEAR_TOKEN and shape == "year" and sentence.word(at - 1) not in _APPROXIMATE | {"before", "after"}:
            if YEAR_TOKEN in (sentence.word(at - 2), sentence.word(at + 2)) and not _RANGE.isdisjoint(
                sentence.words[at - 1 : at + 2]
            ):
                continue
            start = at
            while sentence.word(start - 1) in _PARTS_OF_A_YEAR and not _opens_with_of(sentence, start - 1):
                start -= 1
            yield phrase_at(sentence, at, at + 1, known=True)._replace(start=start)


def _opens_with_of(sentence: Sentence, at: int) -> bool:
    return sentence.words[at] == "of" and sentence.word(at - 1) not in _PARTS_OF_A_YEAR


def _numbers(sentence: Sentence, unit: str | None) -> Iterator[Phrase]:
    """Exact numbers in the relation's unit. One with no unit at all needs a cue that says enough."""
    names = (unit, *other_names(unit)) if unit else ()
    units = {form for name in names for word in name.lower().split()[:1] for form in inflections(word)}
    starts = {start: at for at, (start, _) in enumerate(sentence.spans)}
    for found in NUMBER.finditer(sentence.source, sentence.spans[0][0], sentence.spans[-1][1]):
        start = starts.get(found.start(), starts.get(found.start() + 1))
        if start is None or sentence.words[start] == DATE_TOKEN or sentence.word(start - 1) in _APPROXIMATE:
            continue
        end = next((at for at in range(start, len(sentence.spans)) if sentence.spans[at][0] >= found.end()), None)
        end = end or len(sentence.spans)
        following, attached = sentence.word(end), sentence.words[end - 1].rpartition("-")[2]
        has_unit = following in units or attached in units
        other_unit = bool(unit) and not has_unit and bool(following) and morphology.is_content(following)
        inside_word = sentence.spans[end - 1][1] > found.end() and not has_unit
        if not (other_unit or inside_word or following in ("to", "-", "–") * (not has_unit)):
            yield Phrase(start, end + (following in units), start, end, found[0], known=has_unit)
