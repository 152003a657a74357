"""Stretches of a sentence that may be a value: dates, numbers, common nouns, and lists of any of these.

`name_shapes` finds those that are written with capitals.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from raquel2_assets.english import lexicon, morphology
from raquel2_assets.english.lexicon import other_names, word_set
from raquel2_assets.english.morphology import inflections
from raquel2_assets.english.numbers import NUMBER
from raquel2_assets.english.sentences import DATE_TOKEN, TITLE, YEAR_TOKEN, Sentence

_JOINERS = frozenset({"and", "&", "or", "as"})
_BETWEEN_ITEMS = _JOINERS | lexicon.ARTICLES | {",", "well", "also", "both", "even", "later"}
_PARTS_OF_A_YEAR = lexicon.CALENDAR | {"spring", "summer", "autumn", "fall", "winter", "year", "early", "late", "of"}
_RANGE = frozenset({"and", "or", "to"})
_APPROXIMATE = frozenset(
    {"about", "around", "over", "under", "than", "nearly", "almost", "roughly", "circa", "between"}
)
MAX_PHRASE_WORDS = 4
_MAX_TOPIC_WORDS = 3
_AGENT_ENDINGS = ("ist", "ician", "er", "or", "man", "woman", "smith", "wright", "person")
_PEOPLE = ("man", "woman", "human")
_ABSTRACT_ENDINGS = ("ity", "ness", "tion", "sion", "ism", "ment", "ship", "ence", "ance", "hood", "dom")
_COMPLEMENTS = frozenset({"of", "for", "between", "against", "with", "to", "versus", "vs", "towards", "over", "on"})


class Phrase(NamedTuple):
    start: int
    end: int
    """The tokens that cues stand around: all of "the city of Lima, Peru"."""
    value_start: int
    value_end: int
    value: str
    """Empty for an item that holds its place in a list and is no value."""
    known: bool = False
    """One of the relation's usual values, or a name with one of its head words."""


def phrase_at(sentence: Sentence, start: int, end: int, known: bool = False) -> Phrase:
    return Phrase(start, end, start, end, sentence.text(start, end), known)


def gather_lists(sentence: Sentence, candidates: list[Phrase]) -> list[list[Phrase]]:
    """Candidates that "A, B and C" joins share their cue."""
    lists: list[list[Phrase]] = []
    # Items after a comma belong to the list only once an "and" follows: "A, a kind of B" is no list.
    pending: list[Phrase] = []
    for item in candidates:
        between = sentence.words[(pending or lists[-1])[-1].end : item.start] if lists else []
        joined = not _JOINERS.isdisjoint(between) and between != ["as"]
        if not ((joined or "," in between) and all(w in _BETWEEN_ITEMS or _is_adjective(w) for w in between)):
            lists += [[other] for other in (*pending, item)]
            pending = []
        elif joined or (between == [","] and pending and sentence.word(item.end) in (".", "")):
            lists[-1] += [*pending, item]
            pending = []
        else:
            pending.append(item)
    return lists + [[other] for other in pending]


def _is_adjective(word: str) -> bool:
    return morphology.is_praise(word) and not word.endswith("ing")


def dates(sentence: Sentence, with_years: bool) -> Iterator[Phrase]:
    for at, word in enumerate(sentence.words):
        if word == DATE_TOKEN:
            yield phrase_at(sentence, at, at + 1, known=True)
        elif word == YEAR_TOKEN and with_years and sentence.word(at - 1) not in _APPROXIMATE | {"before", "after"}:
            beside_a_year = YEAR_TOKEN in (sentence.word(at - 2), sentence.word(at + 2))
            if beside_a_year and not _RANGE.isdisjoint(sentence.words[at - 1 : at + 2]):
                continue
            start = at
            while sentence.word(start - 1) in _PARTS_OF_A_YEAR and not _opens_with_of(sentence, start - 1):
                start -= 1
            yield phrase_at(sentence, at, at + 1, known=True)._replace(start=start)


def _opens_with_of(sentence: Sentence, at: int) -> bool:
    return sentence.words[at] == "of" and sentence.word(at - 1) not in _PARTS_OF_A_YEAR


def numbers(sentence: Sentence, unit: str | None) -> Iterator[Phrase]:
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
        other_unit = unit and following and morphology.is_content(following)
        inside_word = sentence.spans[end - 1][1] > found.end()
        if has_unit or not (other_unit or inside_word or following in ("to", "-", "–")):
            yield Phrase(start, end + 1 if following in units else end, start, end, found[0], known=has_unit)


def _chunks(sentence: Sentence, stops: frozenset[str] = frozenset()) -> Iterator[tuple[int, int]]:
    """Runs of nouns and adjectives."""
    start = None
    for at, word in enumerate((*sentence.words, ".")):
        inside = word not in stops and (
            morphology.is_content(word)
            or (at > 0 and morphology.is_verb(word) and word not in lexicon.AUXILIARIES and sentence.is_capitalized(at))
        )
        if inside and start is None:
            start = at
        elif not inside and start is not None:
            yield start, at
            start = None


def _after_praise(sentence: Sentence, start: int, end: int) -> int:
    while start < end and sentence.words[start] in word_set("praise"):
        start += 1
    return start


def _in_lower_case(sentence: Sentence, start: int, end: int) -> str:
    """Capitals stay on acronyms and on adjectives such as "French"."""
    parts = (sentence.text(at, at + 1) for at in range(start, end))
    keeps = word_set("nationalities")
    return " ".join(p if p[1:2].isupper() or p.lower().split("-")[0] in keeps else p.lower() for p in parts)


@lru_cache(1 << 16)
def _occupation(word: str) -> str | None:
    """The singular, where the word can end the name of an occupation."""
    for form in (word, word.removesuffix("s"), word.replace("men", "man")):
        last = form.split("/")[-1]
        if last in word_set("not_occupations") or last in word_set("nationalities") or last in _PEOPLE:
            return None
        if last in word_set("occupations") or (len(last) > 4 and last.endswith(_AGENT_ENDINGS) and last != "person"):
            return form
    return None


def occupations(sentence: Sentence) -> Iterator[Phrase]:
    words = sentence.words
    for first, stop in _chunks(sentence, lexicon.MALE_RELATIVES | lexicon.FEMALE_RELATIVES):
        end = next((at + 1 for at in range(stop - 1, first - 1, -1) if _occupation(words[at])), None)
        # In "a teacher training course" the head is another word; a name may follow, as in "the poet Ana Ruiz".
        if end is None or (end < stop and not (sentence.is_capitalized(end) or _is_descriptive(words[end]))):
            continue
        start = max((at + 1 for at in range(first, end - 1) if _is_descriptive(words[at])), default=first)
        head = _occupation(words[end - 1]) or ""
        listed = head.split("/")[-1] in word_set("occupations")
        if listed and head not in word_set("specialised_occupations") and not sentence.is_capitalized(start):
            start = end - 1
        known = listed or head.endswith(("ist", "ician", "man"))
        if not known and sentence.is_capitalized(end - 1) and sentence.word(first - 1) not in ("a", "an"):
            continue
        if sentence.word(start - 1) == "'s" and sentence.word(start - 3) in ("a", "an"):  # a ship's cook
            first = start = start - 2
        if end - start <= MAX_PHRASE_WORDS and sentence.word(end) != "'s":
            value = _in_lower_case(sentence, start, end).replace(" 's", "'s")
            value = value if head == words[end - 1] else value[: -len(words[end - 1])] + head
            yield Phrase(first, end, start, end, value, known)


def _is_descriptive(word: str) -> bool:
    """An adjective that is no part of an occupation's name: "famous", "Irish", "well-known"."""
    by_form = word.startswith(("well-", "lgbt")) or word.endswith("ous")
    return by_form or morphology.is_praise(word) or word in word_set("nationalities")


def _is_abstract(word: str) -> bool:
    forms = (word, word.removesuffix("s"), word.removesuffix("ies") + "y", word.rpartition("-")[2])
    if not word_set("not_topics").isdisjoint(forms[:3]):
        return False
    return any(
        form in word_set("abstractions") or (len(form) > 5 and form.endswith(_ABSTRACT_ENDINGS)) for form in forms
    )


def topics(sentence: Sentence) -> Iterator[Phrase]:
    """Short abstract phrases. A longer one ("the cost of war") keeps its place in a list and gives no value."""
    words, pending = sentence.words, None
    for first, end in _chunks(sentence):
        start = _after_praise(sentence, first, end)
        if pending is not None and first - pending[1] <= 3:
            first, start = pending[0], end
        pending = None
        listed = sentence.word(first - 1) in (",", "and", "the") or sentence.word(first - 1) in lexicon.PREPOSITIONS
        goes_on = sentence.word(end) in _COMPLEMENTS and not words[end - 1].startswith(("theme", "topic", "issue"))
        if listed and goes_on and (sentence.word(end) not in ("with", "to", "on") or start == end):
            pending = (first, end)
            continue
        value = ""
        if 0 < end - start <= _MAX_TOPIC_WORDS and sentence.word(end) not in ("'s", "of", "between"):
            whole = " ".join(words[start:end])
            needs_article = words[end - 1] in ("condition", "spirit", "psyche", "environment", "self")
            if _is_abstract(words[end - 1]) or whole == "human experience":
                value = _in_lower_case(sentence, start, end)
                if needs_article or whole == "human experience":
                    value = f"the {value}" if sentence.word(start - 1) == "the" else ""
                elif sentence.word(first - 1) in ("the", "a", "an") and end - start == 1:
                    value = ""
        yield Phrase(first, end, min(start, end - 1), end, value, known=bool(value))


def short_phrases(
    sentence: Sentence, known: frozenset[str], nouns: frozenset[str], cues: frozenset[str]
) -> Iterator[Phrase]:
    """Any short phrase. The relation's noun is no part of one, and its cue words do not end one: "crime novels"."""
    words = sentence.words
    found = [
        Phrase(at, at + 1, at, at + 1, text.lower() if text.lower() in known else text, text.lower() in known)
        for at, word in enumerate(words)
        if word == TITLE and len((text := sentence.text(at, at + 1)).split()) <= MAX_PHRASE_WORDS
    ]
    for first, stop in _chunks(sentence, nouns):
        if sentence.word(stop) == "'s":
            continue
        if sentence.word(first - 1) == "'s" and f"{sentence.word(first - 2)}'s" in known:  # children's fiction
            first -= 2
        start = first if _key(words[first:stop]) in known else _after_praise(sentence, first, stop)
        if words[start:stop][:1] == ["writing"] and sentence.word(first - 1) != "of":  # known for writing satire
            start += 1
        end = stop
        while end > start and words[end - 1] in cues and _key(words[start:end]) not in known:
            end -= 1
        if 0 < end - start <= MAX_PHRASE_WORDS:
            usual = _key(words[start:end]) in known or known.issuperset(words[start:end])
            text = _in_lower_case(sentence, start, end).replace(" 's", "'s") if usual else sentence.text(start, end)
            # "Film literary genre": the noun's own adjective stands between the value and its cue.
            found.append(Phrase(first, stop if sentence.word(stop) in nouns else end, start, end, text, usual))
    return iter(sorted(found))


def _key(words: list[str]) -> str:
    return " ".join(words).replace(" 's", "'s")


def listed_values(sentence: Sentence, known: dict[str, str]) -> Iterator[Phrase]:
    """The values of a closed list, each in the list's own spelling."""
    words, at = sentence.words, 0
    while at < len(words):
        ends = (end for end in range(min(len(words), at + 3), at, -1) if " ".join(words[at:end]) in known)
        end = next(ends, None)
        if end:
            yield Phrase(at, end, at, end, known[" ".join(words[at:end])], known=True)
        at = end or at + 1
