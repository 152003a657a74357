"""Whom a value is said of: a subject, a relative of one, or somebody else."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from raquel2_assets.english import lexicon, morphology
from raquel2_assets.english.names import may_name_person
from raquel2_assets.english.sentences import SUBJECT, TITLE, Sentence

_NOMINATIVE = frozenset({"he", "she", "they"})
_OBLIQUE = frozenset({"his", "her", "their", "him"})
_PARENTS = frozenset({"father", "mother", "parents"})
_ROLES = lexicon.ASSOCIATES | lexicon.STORY_FIGURES
_THE_SUBJECT = lexicon.HONORIFICS | {"person", "subject"}
_NOTED = frozenset({"known", "well-known", "famous", "famed", "noted", "renowned"})
_APPOSITIVES = _NOTED | {"who", "whose", "author", "well", "best"}
_SOMEONE = "someone"
_MAX_ASIDE_TOKENS = 14


class Owner(NamedTuple):
    subject: str | None
    relative: str | None = None
    by_pronoun: bool = False
    """The relative is named only in the question."""


NOBODY = Owner(None)


@dataclass
class Scene:
    """One row, as those whom it may be speaking of."""

    topic: str | None
    question: list[Sentence]
    answer: list[Sentence]

    @cached_property
    def asked_relatives(self) -> list[str]:
        """Those that the question is about, in its order."""
        found = []
        for sentence in self.question:
            words = sentence.words
            for at, word in enumerate(words):
                if _is_role(sentence, at):
                    # Her mother's father is not her father.
                    found.append(
                        _SOMEONE if sentence.word(at - 1) == "'s" and sentence.word(at - 2) in _ROLES else word
                    )
                elif word in lexicon.listed("life_verbs") and _follows_possession(sentence, at):
                    found.append(_SOMEONE)
        return [_SOMEONE] if _SOMEONE in found else [w for w in dict.fromkeys(found) if w not in lexicon.STORY_FIGURES]

    @cached_property
    def asks_only_of_relative(self) -> bool:
        """Unlike "How did her father shape her work?", after which "he" or "she" may be either."""
        for sentence in self.question:
            at = next((at for at in range(len(sentence.words)) if _is_role(sentence, at)), None)
            if at is not None:
                return (_NOMINATIVE | _OBLIQUE | {SUBJECT}).isdisjoint(sentence.words[at:])
        return False

    def owner(self, sentence: Sentence, at: int, fits: Callable[[str], bool]) -> Owner:
        """The nearest one before this token that can be the subject, else the one that the sentence goes on to name."""
        index = _before_aside(sentence, at) - 1
        while index >= 0:
            if found := self._actor(sentence, index, at, fits):
                return found
            index = _before_aside(sentence, index) - 1
        words = sentence.words
        for index in range(at + 1, len(words)) if morphology.is_verb(words[0]) or words[0] == "as" else ():
            if words[index - 1] == "," and (found := self._main_subject(sentence, index, fits)):
                return found
        return self.asked_about(fits) if sentence.field == "answer" else Owner(self._default(fits))

    def asked_about(self, fits: Callable[[str], bool]) -> Owner:
        relatives = self.asked_relatives
        return Owner(self._default(fits), "parents" if relatives[1:] else next(iter(relatives), None), by_pronoun=True)

    def _default(self, fits: Callable[[str], bool]) -> str | None:
        if self.topic and fits(self.topic):
            return self.topic
        named = {name for s in (*self.question, *self.answer) for name in s.subjects.values() if fits(name)}
        return named.pop() if len(named) == 1 else None

    def _main_subject(self, sentence: Sentence, index: int, fits: Callable[[str], bool]) -> Owner | None:
        index += sentence.words[index] == "the"
        role = index + 1 + (sentence.word(index + 1) == "'s")
        if sentence.word(role) in _ROLES and _is_role(sentence, role):
            return self._actor(sentence, role, role, fits)
        return self._actor(sentence, index, index, fits) if sentence.word(index) == SUBJECT else None

    def _actor(self, sentence: Sentence, index: int, value_at: int, fits: Callable[[str], bool]) -> Owner | None:
        word = sentence.words[index]
        if word in _ROLES and _is_role(sentence, index):
            named = sentence.subjects.get(index - 2) if sentence.word(index - 1) == "'s" else None
            if sentence.word(index - 1) == "'s" and not named and sentence.word(index - 2) not in _THE_SUBJECT:
                return NOBODY
            return Owner(named or self._default(fits), word)
        if word in _NOMINATIVE:
            return self._referent(sentence, index, fits)
        # In "Ida Roake, known for her novel", the pronoun leans on the name before it.
        if word in _OBLIQUE and not (sentence.word(index - 1) == "for" and sentence.word(index - 2) in _NOTED):
            return Owner(self._default(fits))
        if word == SUBJECT:
            subject = sentence.subjects[index]
            if role := _role_of_name(sentence, index):
                return Owner(subject) if subject != self.topic else Owner(self.topic, role)
            if sentence.word(index + 1) in lexicon.listed("book_nouns") and sentence.word(index - 1) in (
                "first",
                "last",
            ):
                return NOBODY  # "the first Ida Roake novel" may be one in which she is a character.
            if subject != self.topic and _is_object(sentence, index, index + 1):
                return None
            return Owner(subject) if fits(subject) else None
        if sentence.is_capitalized(index) and not sentence.is_capitalized(index + 1):
            return self._stranger(sentence, index, value_at, fits)
        return None

    def _stranger(self, sentence: Sentence, last: int, value_at: int, fits: Callable[[str], bool]) -> Owner | None:
        """A name that is no subject's, where it is the one being spoken of."""
        start = last
        while sentence.is_capitalized(start - 1) and sentence.words[start - 1] not in lexicon.STOP_WORDS:
            start -= 1
        if last == 0 or not may_name_person(sentence.text(start, last + 1)):
            return None
        if role := _role_of_name(sentence, start):
            return Owner(self._default(fits), role)
        after, before = sentence.word(last + 1), sentence.word(start - 1)
        if after == "'s":
            return NOBODY if value_at - last <= 4 and before not in lexicon.ARTICLES | lexicon.POSSESSIVES else None
        if after in ("who", "whose") or (after == "," and sentence.word(last + 2) in _APPOSITIVES):
            return None if before in ("in", "from", ",") and start == last else NOBODY
        acts = morphology.is_verb(after) and not after.endswith("ing") and start < last
        return NOBODY if acts and before not in lexicon.PREPOSITIONS | lexicon.ARTICLES else None

    def _referent(self, sentence: Sentence, index: int, fits: Callable[[str], bool]) -> Owner:
        """Who "he", "she" or "they" is. Where it could be either of two people, nobody."""
        pronoun = sentence.words[index]
        agreeing = {"he": lexicon.MALE_RELATIVES, "she": lexicon.FEMALE_RELATIVES}.get(pronoun, frozenset({"parents"}))
        earlier = self.answer if sentence.field == "answer" else self.question
        position = next(at for at, other in enumerate(earlier) if other is sentence)
        for other in reversed(earlier[max(0, position - 2) : position + 1]):
            for at in range((index if other is sentence else len(other.words)) - 1, -1, -1):
                word = other.words[at]
                if word in agreeing and _is_role(other, at) and not _is_object(other, at - 1, at + 1):
                    return Owner(self._default(fits), word, by_pronoun=True)
                if word == SUBJECT and other.word(at + 1) != "'s" and fits(name := other.subjects[at]):
                    if name == self.topic or (at == 0 and not _is_object(other, at, at + 1)):
                        return Owner(name)
                    if not _is_object(other, at, at + 1):
                        return NOBODY
        asked = self.asked_relatives if sentence.field == "answer" else []
        gendered = lexicon.MALE_RELATIVES | lexicon.FEMALE_RELATIVES | {"parents"}
        relative = next((word for word in asked if word in agreeing or word not in gendered), None)
        if pronoun == "they" and len(asked) > 1:
            relative = "parents"
        return Owner(self._default(fits), relative, by_pronoun=True)

    def title(self, sentence: Sentence, start: int, end: int) -> str | None:
        """The titled work that a value belongs to."""
        words = sentence.words
        for at in range(end, min(len(words), end + 5)):
            if words[at] == TITLE and not {"from", "in", "of"}.isdisjoint(words[end:at]) and "and" not in words[end:at]:
                return sentence.text(at, at + 1)
        before = [at for at in range(start) if words[at] == TITLE]
        if before and not (len(before) > 1 and before[-1] - before[-2] <= 3):
            return sentence.text(before[-1], before[-1] + 1)
        titles = {s.text(at, at + 1) for s in (*self.question, sentence) for at, w in enumerate(s.words) if w == TITLE}
        return titles.pop() if len(titles) == 1 else None


def _is_role(sentence: Sentence, at: int) -> bool:
    """As in "her mother" or "a baker father", but not "the daughter of a baker", who is the subject herself."""
    word = sentence.words[at]
    if word not in _ROLES:
        return False
    if word in _PARENTS or word in lexicon.STORY_FIGURES:
        return sentence.word(at + 1) not in ("tongue", "development")
    before = at - 1 - (sentence.word(at - 1) in ("older", "younger", "elder", "late", "best", "close", "twin", "own"))
    if sentence.word(before) == "the":
        return sentence.words[at + 1 : at + 3] == ["of", SUBJECT]
    return sentence.word(before) in lexicon.POSSESSIVES or sentence.word(before) == "'s"


def _follows_possession(sentence: Sentence, at: int) -> bool:
    """As the verb of "Where was Ana's old boss born?" does."""
    words = sentence.words
    if "'s" not in words[max(0, at - 3) : max(0, at - 1)] or sentence.word(at + 1) not in ("?", "and", "in", "at"):
        return False
    return morphology.is_content(words[at - 1]) and not _is_role(sentence, at - 1)


def _role_of_name(sentence: Sentence, start: int) -> str | None:
    """The "father" of "her father, Luis Ruiz" and of "the father of Ana Ruiz"."""
    at = start - 1 - (sentence.word(start - 1) in (",", "of", "named", "is", "was"))
    return sentence.words[at] if at >= 0 and _is_role(sentence, at) else None


def _is_object(sentence: Sentence, start: int, end: int) -> bool:
    relative_clause = "who" in sentence.words[end : end + 2] or sentence.word(end) == "'s"
    return sentence.word(start - 1) in lexicon.PREPOSITIONS and not relative_clause


def _before_aside(sentence: Sentence, at: int) -> int:
    """From the verb of "Ana, like her father, was", the first of the two commas."""
    words = sentence.words
    if at < 3 or at >= len(words) or words[at - 1] != "," or not morphology.is_verb(words[at]):
        return at
    if words[:2] == [SUBJECT, ","] and not lexicon.AUXILIARIES.intersection(words[:at]):
        return 1
    for comma in range(at - 2, max(0, at - _MAX_ASIDE_TOKENS), -1):
        if words[comma] == ",":
            return comma if words[comma - 1] == SUBJECT or _is_role(sentence, comma - 1) else at
    return at


def credited_to_another(sentence: Sentence, end: int) -> bool:
    """As in '"Title" by Someone Else'."""
    for at in range(end, min(len(sentence.words), end + 5)):
        if sentence.words[at] == "by":
            return sentence.is_capitalized(at + 1) and may_name_person(sentence.text(at + 1, at + 2))
        if sentence.words[at] not in (",", "which", "was", "written", "authored", "penned"):
            break
    return False
