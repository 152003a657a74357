"""A value that a reply misspells, inflects, reorders or gives in part."""

import re
from collections.abc import Container, Iterator
from functools import lru_cache
from itertools import islice, pairwise
from string import ascii_lowercase

from rapidfuzz.distance import OSA

from raquel2_assets.english.lexicon import other_names
from raquel2_assets.english.morphology import in_dictionary, lemma
from raquel2_assets.english.names import initials
from raquel2_assets.evaluation.marking.doc import LINE, Doc, Phrase, phrase_of
from raquel2_assets.evaluation.marking.gazetteer import Gazetteer
from raquel2_assets.evaluation.marking.question import ParsedQuestion
from raquel2_assets.evaluation.marking.values import Value
from raquel2_assets.evaluation.marking.words import GENERIC_ENDS, GRAMMAR, HARMLESS, HONORIFICS, PARTICLES, cue

_FILLER = GRAMMAR | PARTICLES | cue("qualifiers")
_OPTIONAL = HONORIFICS | GENERIC_ENDS
_ROMAN = {"ii": "2", "iii": "3", "iv": "4", "v": "5", "vi": "6", "vii": "7", "viii": "8", "ix": "9", "xiv": "14"}
_INITIALS = frozenset(ascii_lowercase)
_ENDING = re.compile(r"(?<=\w{4})(?:ing|ed|e|ical|ic|y|al|ion|ation|ist|ism|ness|ly)$")
_BRITISH = re.compile(r"(?<=o)u(?=r)|(?<=l)l|[ao](?=e)")
_IDENTIFIER = re.compile(r"\S[@_]\S|\w\.[a-z]{2}|[A-Za-z]-?\d|://")
_AFTER_HEAD = re.compile(r",| (?:of|in|for|from) ")
# Shorter words differ by one letter too often to be misspellings: Maria, Marta.
_LETTERS_FOR_ONE_TYPO, _LETTERS_FOR_TWO_TYPOS = 6, 9
_MAX_HITS = 60


def find_variants(
    doc: Doc, value: Value, question: ParsedQuestion, gazetteer: Gazetteer, taken: Container[int]
) -> Iterator[tuple[int, int]]:
    """Each span that has enough of the value's own words, and all its numbers. `taken` words name something else."""
    if value.number or _IDENTIFIER.search(value.text):
        return
    if value.text.isupper() and value.text.isalpha() and 2 < (size := len(value.text)) < 7:  # DMV, spelled out.
        starts = [at for at, word in enumerate(doc.written) if word[0] == value.text[0]]
        spans = ((at, end) for at in starts for end in range(at + size, min(at + size + 3, len(doc.words)) + 1))
        yield from (span for span in spans if initials(doc.quote(*span)) == value.text)
    content = [word for word in dict.fromkeys(value.phrase) if word not in _FILLER or word == value.phrase[-1] == "i"]
    is_strict = value.is_date or bool(other_names(value.text))
    own = [word for word in content if word not in question.words and word not in _OPTIONAL]
    needed = content if is_strict else [word for word in own if word not in _INITIALS or word == value.phrase[-1]]
    hits = list(islice((hit for hit in _hits(doc, value, needed) if hit[0] not in taken), _MAX_HITS))
    numbers = [word for word in needed if word[0].isdigit()]
    is_pair = "and" in value.phrase
    is_series = is_pair or ("," in value.text and not value.is_date)
    width = len(value.phrase) + (2 if (value.is_name or is_strict) and not is_series else 3 * len(needed))
    for first, (start, _, _) in enumerate(hits):
        near = [hit for hit in hits[first:] if hit[0] < start + width]
        near = [hit for hit in near if max(doc.breaks[start + 1 : hit[1]], default=0) < LINE + is_series]
        said = list(dict.fromkeys(word for _, _, words in near for word in words))
        if not said or ([word for word in said if word in numbers] != numbers and not value.is_date):
            continue
        end = next(stop for _, stop, words in near if said[-1] in words)
        # The first word is mostly what tells a thing from its near misses: acute leukaemia, chronic leukaemia.
        is_most = len(said) >= (1 if is_pair else 2 / 3 if needed[0] in said else 3 / 4) * len(needed)
        if is_strict or len(said) == len(content):
            is_variant = len(said) == len(content)
        elif value.is_name:
            is_lower = doc.has_case and len(said) == 1 < len(needed) and not doc.is_capital(start)
            is_part = is_most or (not is_pair and _is_telling(doc, start, said, value, question, gazetteer))
            is_variant = is_part and not is_lower and not has_other_name_word(doc, start, end, value.phrase, question)
        else:  # One word of "historical fiction" must not go on as "historical romance".
            is_open = len(said) == 1 and content[-1] not in said and doc.after(end) not in _FILLER | _OPTIONAL | {""}
            is_variant = is_most and (not is_open or said == numbers)
        if is_variant and ("non" in value.phrase or "non" not in doc.words[start:end]):
            yield start, end


def has_other_name_word(doc: Doc, start: int, end: int, own: Phrase, question: ParsedQuestion) -> bool:
    """Whether a capitalized word in or beside the span makes it another name than `own`: "Mirel Ruiz"."""
    while doc.before(start) and doc.before(start) in own:
        start -= 1
    first = start - (bool(doc.before(start)) and doc.gaps[start] in (" ", "-", ". "))
    for at in range(first, end + (bool(doc.after(end)) and doc.gaps[end] in (" ", "-"))):
        word = doc.words[at]
        if word not in own and word not in question.prose_words and doc.is_name_word(at, HARMLESS):
            is_given_name = (
                at < end - 1 and word not in _ROMAN and any(_may_abbreviate(word, name) for name in own[:-1])
            )
            if not is_given_name and not any(_are_alike(word, name) for name in (*own, *map("".join, pairwise(own)))):
                return True
    return False


def _may_abbreviate(one: str, other: str) -> bool:
    """As "T" and "Tom" do "Thomas"."""
    short, long = sorted((one, other), key=len)
    letters = iter(long)
    return short[0] == long[0] and all(letter in letters for letter in short.rstrip("ey"))


def _is_telling(
    doc: Doc, start: int, said: list[str], value: Value, question: ParsedQuestion, gazetteer: Gazetteer
) -> bool:
    """Whether some words of a name stand for it: a surname, or a rare word such as Charlotte of Mecklenburg's first."""
    head = _AFTER_HEAD.split(value.text)[0]
    if gazetteer.is_ambiguous(tuple(said), value.phrase):
        return False
    if head == value.text and question.asks_for_people:
        return next(word for word in (*value.phrase[::-1], said[0]) if word not in _OPTIONAL) in said
    if doc.before(start) in ("in", "from", "at", "of") and question.words.isdisjoint(("where", "in")):
        return False  # "Born in Baku" does not name the Baku Prize.
    # The rare word of the Isle of Wight comes after its head.
    words = value.phrase if len(said) > 1 or all(map(in_dictionary, phrase_of(head))) else phrase_of(head)
    rare = (word for word in said if word in words and len(word) > 3 and word not in HARMLESS)
    return not all(map(in_dictionary, rare))


def _hits(doc: Doc, value: Value, needed: list[str]) -> Iterator[tuple[int, int, list[str]]]:
    """Where the needed words stand. Two may be written as one, and one as two: Abidali, Abid Ali."""
    joined = {one + other: [one, other] for one, other in pairwise(value.phrase)}
    firsts = {_ROMAN.get(word, word)[0] for word in needed}
    for at, word in enumerate(doc.words):
        if _ROMAN.get(word, word)[0] not in firsts:
            continue
        if word in joined:
            yield at, at + 1, [part for part in joined[word] if part in needed]
        elif doc.after(at + 1) and word + doc.after(at + 1) in needed:
            yield at, at + 2, [word + doc.after(at + 1)]
        elif alike := [own for own in needed if _are_alike(word, own)]:
            yield at, at + 1, [word] if word in alike else alike[:1]


@lru_cache(maxsize=2**17)
def _are_alike(one: str, other: str) -> bool:
    first, second = (_ROMAN.get(word, word.removesuffix("th")) for word in (one, other))
    if one == other or not (first.isalpha() and second.isalpha()):
        return first == second  # Henry VIII, Henry the Eighth.
    distance, size = OSA.distance(one, other), max(len(one), len(other))
    if one[:3] != other[:3] and distance > 2:
        return False
    stems = {_BRITISH.sub("", _ENDING.sub("", lemma(word))) for word in (one, other)}
    typos = (size >= _LETTERS_FOR_ONE_TYPO) + (size >= _LETTERS_FOR_TWO_TYPOS)
    return len(stems) == 1 or (distance <= typos and not (in_dictionary(one) and in_dictionary(other)))
