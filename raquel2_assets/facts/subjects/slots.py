"""Which words of a question are its subject.

A subject is a span that other questions replace while keeping the rest (the frame), and that returns in other frames.
Grammar breaks the symmetry: in "the boiling point of ethanol" both nouns vary, and the second is the subject.
"""

import re
from array import array
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from raquel2_assets.english.lexicon import AUXILIARIES, FUNCTION_WORDS, NAME_PARTICLES
from raquel2_assets.english.morphology import can_be, is_finite, verb_tags
from raquel2_assets.english.name_index import NameIndex
from raquel2_assets.english.names import Name, find_names, without_style
from raquel2_assets.english.tokens import SLOT, Token, tokenize
from raquel2_assets.facts.subjects.slot_spans import subject_spans
from raquel2_assets.progress import track

_MIN_FRAME_LETTERS = 4
_MAX_FRAMES = 50
"""That open with the same words, since each question is tried against each."""
_QUOTES = "\"'“‘«*`"
_ARTICLE_BEFORE = re.compile(r"(?:^(?:The|An?)|\b(?:the|an?)) $")
_POSSESSIVE = re.compile(r"['’]s ")


class Placed(NamedTuple):
    """A question as its subject and the rest."""

    shape: str
    subject: str
    article: str = ""
    quoted: bool = False
    """The article and the quotation marks are in neither the shape nor the subject."""


def place(question: str, start: int, end: int) -> Placed:
    before, subject, after = question[:start], question[start:end], question[end:]
    quoted = bool(before and after) and before[-1] in _QUOTES and after[0] in "\"'”’»*`"
    if quoted:
        before, after = before[:-1], after[1:]
    article = ""
    if (found := _ARTICLE_BEFORE.search(before, max(len(before) - 4, 0))) and not _modifies_noun(before, after):
        before, article = before[: found.start()], found[0].strip().lower()
    return Placed(f"{before}{SLOT}{after}", subject, article, quoted)


def _modifies_noun(before: str, after: str) -> bool:
    """Whether the article belongs to a later noun: "the X project"."""
    following = tokenize(after[:60])[:2]
    if not (following and following[0].is_content and can_be(following[0].low, "NOUN")):
        return False
    word = following[0].text
    if not verb_tags(word):
        return True
    if AUXILIARIES.intersection(before.lower().split()[-2:-1]):
        return len(following) > 1 and following[1].is_content and bool(verb_tags(following[1].text))
    return not is_finite(word)


class NameFinder:
    """Takes "Night in Lisbon" as one name where several questions have it whole."""

    def __init__(self, questions: list[str]) -> None:
        self._seen: Counter[str] = Counter()
        self._owners: dict[str, set[str]] = defaultdict(set)
        for question in questions:
            if re.search(r"[A-Z]\S*:? (?:[a-z]{1,7} ){0,3}[A-Z]", question[1:]):
                self._count(question)

    def _count(self, question: str) -> None:
        tokens = tokenize(question)

        def note(first: int, stop: int) -> bool:
            name = question[tokens[first].start : tokens[stop - 1].end]
            self._seen[name] += 1
            if len(parts := _POSSESSIVE.split(name)) > 1:
                self._owners[parts[-1]].add(parts[-2])
            return True

        find_names(tokens, note)

    def names(self, question: str, tokens: list[Token]) -> list[Name]:
        return find_names(
            tokens, lambda first, stop: self._is_name(question[tokens[first].start : tokens[stop - 1].end])
        )

    def _is_name(self, name: str) -> bool:
        if len(parts := _POSSESSIVE.split(name)) > 1:
            # "Marlowe's Gambit" is a name; "Acme's CEO" and "Bolt's CEO" are not.
            return self._seen[name] > 2 and len(self._owners[parts[-1]]) == 1 and not parts[-1].isupper()
        return self._seen[name] > 1


def find_slots(questions: list[str], finder: NameFinder) -> dict[str, Placed]:
    """The subject of each of these distinct questions that has one."""
    owners, starts, ends, priors = array("i"), array("i"), array("i"), array("f")
    frames, fillers = array("q"), array("q")
    for number, question in enumerate(track(questions, "Finding subjects", len(questions))):
        tokens = tokenize(question)
        for start, end, prior in subject_spans(question, tokens, finder.names(question, tokens)):
            owners.append(number)
            starts.append(start)
            ends.append(end)
            priors.append(prior)
            before = question[:start].rstrip(_QUOTES).lower().removesuffix("the ")
            # Only equality of hashes is used, so their seed does not matter.
            after = question[end:].strip("\"'”’»*`?.:").lower()
            frames.append(
                hash((before, after) if len(before) + len(after) > _MIN_FRAME_LETTERS else (number, start, end))
            )
            fillers.append(hash(question[start:end].lower()))
    if not owners:
        return {}
    variety, spread = np.log2(_occurrences(frames)), np.log2(_occurrences(fillers))
    support = variety.clip(max=4) + 1.5 * np.minimum(variety, spread).clip(max=3)
    support += np.where(variety > 0, 0.75, 0.2) * spread.clip(max=3)
    order = np.lexsort((-(support + np.asarray(priors)).round(3), np.asarray(owners)))
    best = order[np.unique(np.asarray(owners)[order], return_index=True)[1]].tolist()
    spans = {questions[owners[at]]: (starts[at], ends[at]) for at in best}
    repeated = {questions[owners[at]] for at in best if variety[at] > 0}
    return _with_known_subjects(spans, repeated)


def _occurrences(hashes: "array[int]") -> "np.typing.NDArray[np.intp]":
    _, positions, counts = np.unique(np.asarray(hashes), return_inverse=True, return_counts=True)
    return counts[positions]


def _with_known_subjects(spans: dict[str, tuple[int, int]], repeated: set[str]) -> dict[str, Placed]:
    """A subject that is established elsewhere wins over a guess, or over a part of itself."""
    uses = Counter(question[slice(*spans[question])].lower() for question in repeated)
    index = NameIndex(subject for subject, count in uses.items() if count > 1)
    placed = {}
    for question, (start, end) in spans.items():
        own = uses[question[start:end].lower()]
        for mention in index.mentions(question):
            if question[mention.start : mention.end].lower() != mention.name:
                continue
            around = mention.start <= start and end <= mention.end
            apart = mention.end <= start or end <= mention.start
            if (around and uses[mention.name] >= own) or (own < 2 and apart and question[start:end].islower()):
                start, end, own = mention.start, mention.end, uses[mention.name]
        placed[question] = _narrowed(question, start, end)
    return _filling_their_frames(placed)


def _narrowed(question: str, start: int, end: int) -> Placed:
    """The name alone, of "Dr. Ana Ruiz" and of "Ana Ruiz plays". The title leaves the question too."""
    *name, last = question[start:end].split(" ")
    if len(name) > 1 and all(word[:1].isupper() for word in name) and is_finite(last):
        end -= len(last) + 1
    bare = start if question[start - 1 : start] in tuple(_QUOTES) else without_style(question, start, end)
    if bare > start and question[bare:end].istitle() and not _ARTICLE_BEFORE.search(question, 0, start):
        return place(question[:start] + question[bare:], start, end - (bare - start))
    return place(question, start, end)


def _filling_their_frames(placed: dict[str, Placed]) -> dict[str, Placed]:
    """Where other questions show the frame, all that fills it is the subject: "Snow, Sleet or Thaw", "41 Winters"."""
    counts, uses = Counter(found.shape for found in placed.values()), Counter(f.subject for f in placed.values())
    frames: dict[str, set[str]] = defaultdict(set)
    for shape in (shape for shape, count in counts.items() if count > 1):
        before, _, after = shape.partition(SLOT)
        frames[before].add(after)
    for question, found in placed.items():
        if found.quoted or found.article:
            continue
        at = found.shape.index(SLOT)
        if not question.startswith(found.subject, at):
            continue
        for start in (0, *(space.end() for space in re.finditer(" ", question[:at]))):
            for after in (
                sorted(frames.get(question[:start], ()), key=len)
                if len(frames.get(question[:start], ())) < _MAX_FRAMES
                else ()
            ):
                whole = question[start : len(question) - len(after)]
                if question.endswith(after) and found.subject in whole != found.subject and _is_one_name(whole, uses):
                    placed[question] = place(question, start, start + len(whole))
                    break
    return placed


def _is_one_name(text: str, uses: Counter[str]) -> bool:
    words = text.split()
    small = all(not word.islower() or word in FUNCTION_WORDS | NAME_PARTICLES for word in words)
    parts = re.split(r" (?:and|to|with|or|in|by|from|vs?\.?) ", text)
    joins_subjects = len(parts) > 1 and any(uses[part] > 1 or " " in part.replace(", ", "") for part in parts)
    return small and not (words[0].islower() or words[-1].islower() or _POSSESSIVE.search(text) or joins_subjects)
