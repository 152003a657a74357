"""Which words of a question are its subject.

A subject is a span that other questions replace while keeping the rest (the frame), and that returns in other frames.
Grammar breaks the symmetry: in "the boiling point of ethanol" both nouns vary, and the second is the subject.
"""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from raquel2_assets.english.lexicon import (
    ARTICLES,
    AUXILIARIES,
    BE,
    DETERMINERS,
    FUNCTION_WORDS,
    NAME_PARTICLES,
    PREPOSITIONS,
    QUESTION_WORDS,
    listed,
)
from raquel2_assets.english.morphology import (
    can_be,
    in_dictionary,
    is_adverb,
    is_finite,
    is_only_verb,
    verb_tags,
    without_prefix,
)
from raquel2_assets.english.names import ROLES, Name, NameIndex, find_names, without_role
from raquel2_assets.english.tokens import SLOT, Token, tokenize
from raquel2_assets.progress import track

_MIN_FRAME_LETTERS = 4
_MAX_FRAMES = 50
"""That open with the same words, since each question is tried against each."""
_QUOTES = "\"'“‘«*`"
_ARTICLE_BEFORE = re.compile(r"(?:^(?:The|An?)|\b(?:the|an?)) $")
_POSSESSIVE = re.compile(r"['’]s ")
_MAX_UNITS = 4
_ATTRIBUTION = re.compile(r"\baccording to [^,?]*", re.IGNORECASE)
_CALENDAR = listed("months", "weekdays")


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
        for start, end, prior in _subject_spans(question, tokens, finder.names(question, tokens)):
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
    if len(name) > 1 and all(word[:1].isupper() for word in name) and is_finite(without_prefix(last)):
        end -= len(last) + 1
    bare = start if question[start - 1 : start] in tuple(_QUOTES) else without_role(question, start, end, ROLES)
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
            endings = frames.get(question[:start], set())
            for after in sorted(endings, key=len) if len(endings) < _MAX_FRAMES else ():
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


def _subject_spans(question: str, tokens: list[Token], names: list[Name]) -> Iterator[tuple[int, int, float]]:
    """Each run of names and content words, and each part of one, with what grammar says for it."""
    attribution = _ATTRIBUTION.search(question) if "ccording" in question else None
    for run in _runs(tokens, names):
        in_run = _run_prior(tokens, run)
        if attribution and attribution.start() < tokens[run[0].first].start < attribution.end():
            in_run -= 3
        low, high = _noun_part(tokens, run, names)
        for first in range(len(run)):
            for last in range(first, min(first + _MAX_UNITS, len(run))):
                named = first == last and run[first] in names
                if not named and (
                    first < low or last >= high or _is_labelled_name(tokens, run[first : last + 1], names)
                ):
                    continue
                head, tail = tokens[run[first].first], tokens[run[last].stop - 1]
                if named:
                    labelled = last < high - 1 and tokens[run[last + 1].first].text in listed("kind_nouns")
                    modifies = last < high - 1 and not (labelled and _word(tokens, run[0].first - 1) == "the")
                    prior = _name_prior(tokens, run[first]) - 2.2 * modifies
                else:
                    prior = 0.2 * (last - first) - 1.5 * (first > low) - 1.5 * (last < high - 1)
                    prior -= 3 * (tail.end - head.start < 3)
                    prior -= 3 * (not _is_nounlike(tail) and (first == last or tail.text.islower()))
                    prior += 0.04 * min(tail.end - head.start, 20) + 0.5 * (not in_dictionary(tail.low))
                    prior += any(unit in names for unit in run[first : last + 1])
                yield head.start, tail.end, prior + in_run


def _is_labelled_name(tokens: list[Token], units: list[Name], names: list[Name]) -> bool:
    """The subject of "the film Ember" is Ember."""
    return (
        len(units) > 1 and units[-1] in names and tokens[units[-2].first].text in listed("kind_nouns", "person_nouns")
    )


def _is_nounlike(token: Token) -> bool:
    if token.text[0].isdigit():
        return False
    return can_be(token.low, "NOUN") or not in_dictionary(token.low)


def _name_prior(tokens: list[Token], name: Name) -> float:
    first = tokens[name.first]
    if name.stop - name.first == 1 and len(first.text) == 1:
        return -1
    if first.low in _CALENDAR and all(token.text[0].isdigit() for token in tokens[name.first + 1 : name.stop]):
        return -3
    return 3 + 0.3 * min(name.stop - name.first, 3) - 1.5 * (name.quoted and first.text.islower())


def _runs(tokens: list[Token], names: list[Name]) -> list[list[Name]]:
    starts = {name.first - name.quoted: name for name in names}
    runs: list[list[Name]] = [[]]
    at = 0
    while at < len(tokens):
        if name := starts.get(at):
            if name.quoted:
                runs += [[name], []]
            else:
                runs[-1].append(name)
            at = name.stop
            continue
        if tokens[at].is_content and not is_adverb(tokens[at].low):
            runs[-1].append(Name(at, at + 1))
        elif runs[-1]:
            runs.append([])
        at += 1
    return [run for run in runs if run]


def _word(tokens: list[Token], at: int) -> str:
    return tokens[at].low if 0 <= at < len(tokens) else ""


def _run_prior(tokens: list[Token], run: list[Name]) -> float:
    """Against the places where a question names what it asks for."""
    first, stop = run[0].first, run[-1].stop
    before, after = _word(tokens, first - 1), _word(tokens, stop)
    if before == "'s" or (before == "'" and not run[0].quoted):
        return -8
    if after == "'s":
        return 1
    if after in ("of", "for") and (before in ARTICLES or first == 0):
        return -8
    if before == "of" and _word(tokens, first - 3) in QUESTION_WORDS:
        return -8
    if before == "the" and _word(tokens, first - 2) in BE and _word(tokens, first - 3) in ("what", "who", "which"):
        return -5 if after in PREPOSITIONS or after in ("that", "who") else 0
    return 0


def _noun_part(tokens: list[Token], run: list[Name], names: list[Name]) -> tuple[int, int]:
    """The run without the wh-phrase or verb that opens it, and the verb that closes it."""
    words = [without_prefix(tokens[unit.first].text) if unit not in names else "Name" for unit in run]
    at = run[0].first - 1
    while is_adverb(_word(tokens, at)):
        at -= 1
    before, low, high = _word(tokens, at), 0, len(run)
    if before in QUESTION_WORDS:
        # Whatever follows the verb of "Which drug treats asthma?"
        skipped = 2 * (before == "how") + (before == "which")
        verbs = (n for n, word in enumerate(words) if n >= skipped and (is_finite(word) or is_only_verb(word)))
        return next(verbs, high) + 1, high
    if (before in AUXILIARIES or before in ("to", "be", "been", "i", "you", "we", "that")) and verb_tags(words[0]):
        acts = before in ("i", "you", "we", "that") or (before == "to" and "VB" in verb_tags(words[0]) and len(run) > 1)
        after_what_is = len(run) > 1 and before in BE and _word(tokens, at - 1) in QUESTION_WORDS
        if (is_only_verb(words[0]) or acts or "VBN" in verb_tags(words[0])) and not after_what_is:
            low = 1
    auxiliary = _word(tokens, at - 1) if before in DETERMINERS else before
    if auxiliary in AUXILIARIES:
        wanted = {"VBN", "VBG"} if auxiliary in BE or auxiliary in ("has", "have", "had") else {"VB"}
        verbs = (n for n in range(len(run) - 1, low, -1) if verb_tags(words[n]) & wanted)
        high = next(verbs, high)
    elif high - low > 1 and is_finite(words[-1]) and _word(tokens, run[-1].stop) in DETERMINERS:
        high -= 1
    # "What is X allergic to?"
    stranded = _word(tokens, run[-1].stop) in PREPOSITIONS and _word(tokens, run[-1].stop + 1) == "?"
    adjective = can_be(words[-1], "ADJ") or words[-1].endswith(("ic", "ous", "ive", "ble"))
    if high == len(run) > low + 1 and auxiliary in BE and stranded and adjective:
        high -= 1
    if low == 0 and "VBG" in verb_tags(words[0]) and before in PREPOSITIONS and len(run) > 2:
        low = 1
    inner = (n for n in range(low + 1, high) if is_only_verb(words[n]) and "VBG" not in verb_tags(words[n]))
    return low, next(inner, high)
