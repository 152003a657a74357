"""Where a text names the values that are looked for, and what else it names."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from raquel2_assets.evaluation.marking.entities import OCCUPATION, Entities, Kinds, Phrase, PhraseTable
from raquel2_assets.evaluation.marking.literals import MONTHS
from raquel2_assets.evaluation.marking.passage import ASIDE, COLON, COMMA, LINE, Passage
from raquel2_assets.evaluation.marking.question import Question
from raquel2_assets.evaluation.marking.values import Value, personal_forms, without_words
from raquel2_assets.evaluation.marking.words import (
    ARTICLES,
    COMMON,
    GENERIC_ENDS,
    GRAMMAR,
    NOT_NAMES,
    OCCUPATIONS,
    cue,
    is_number,
    is_year,
    stem,
)
from raquel2_assets.facts.lexicon import other_names

_PARTICLES = cue("name_particles")
_HARMLESS = NOT_NAMES | GENERIC_ENDS | cue("generic_heads")
_FILLER = GRAMMAR | cue("qualifiers")
_MIN_SHARE_OF_PHRASE = 0.75
_MAX_EXTRA_WORDS = 2


class Role(Enum):
    SOUGHT = auto()
    GIVEN = auto()  # A name from the question.
    KNOWN = auto()  # An entity of the facts, a country or an occupation.
    TITLE = auto()
    NAME = auto()
    NUMBER = auto()
    DATE = auto()
    WORDS = auto()  # Lower-case words, which matter only where a value looks like that.

    @property
    def is_new(self) -> bool:
        return self is not Role.SOUGHT and self is not Role.GIVEN


@dataclass(slots=True)
class Mention:
    start: int
    end: int
    role: Role
    index: int = -1  # Among the values sought.
    kinds: Kinds = frozenset()


class Search:
    """Looks for some values in the replies to one question. `offered` values are the question's own options."""

    def __init__(
        self,
        values: Sequence[Value],
        question: Question,
        entities: Entities,
        offered: bool = False,
        claimed: bool = False,
    ) -> None:
        self.values, self.question, self.entities = values, question, entities
        self.offered, self.is_in_question = offered, offered or claimed
        self.kinds: Kinds = frozenset().union(*(entities.kinds_of(value.phrase) for value in values))
        self.wants_words = (claimed and not values) or any(
            not value.is_name and not value.number and not value.is_date for value in values
        )
        self.wants_dates = any(value.is_date for value in values) or (claimed and not values)
        self.table: PhraseTable[tuple[int, bool]] = PhraseTable()
        owners: dict[Phrase, list[int]] = {}
        for index, value in enumerate(values):
            for form in set(self._short_forms(value)):
                owners.setdefault(form, []).append(index)
        for form, (index, *others) in owners.items():
            if not others:
                self.table.add(form, (index, False))
        for index, value in enumerate(values):
            for form in value.forms:
                self.table.add(form, (index, True))

    def _short_forms(self, value: Value) -> list[Phrase]:
        forms = [*value.short_forms, without_words(value.phrase, self.question.prose_words)]
        if self.offered:
            if not value.text.islower() and f'"{value.text}' not in self.question.passage.text:
                forms += [(word,) for word in value.phrase if len(word) > 1 and word not in _HARMLESS]
            return forms
        if value.is_name and self.question.asks_for_people and (personal := personal_forms(value.text)):
            forms += personal[self.entities.is_ambiguous(personal[0], value.phrase) :]
        other_entities = self.entities.table.entries if value.is_name and not other_names(value.text) else {}
        return [
            form
            for form in forms
            if form == value.phrase or (form not in other_entities and not self.question.words.issuperset(form))
        ]

    def find(self, passage: Passage) -> list[Mention]:
        """All that the text names, in order and without overlap."""
        titles = passage.titles()
        return self._with_the_rest(passage, self._known(passage, titles), titles)

    def find_sought(self, passage: Passage) -> list[Mention]:
        return [mention for mention in self._known(passage, passage.titles()) if mention.role is Role.SOUGHT]

    def _known(self, passage: Passage, titles: dict[int, int]) -> list[Mention]:
        mentions = self._phrases(passage, titles)
        return self._with_rewordings(passage, mentions) if self.wants_words and not self.offered else mentions

    def _phrases(self, passage: Passage, titles: dict[int, int]) -> list[Mention]:
        words, own, known = passage.words, self.table, self.entities.table
        title_at = {at: (start, end) for start, end in titles.items() for at in range(start, end)}
        mentions: list[Mention] = []
        free = 0
        for at in [at for at, word in enumerate(words) if word in own.lengths or word in known.lengths]:
            if at < free:
                continue
            sought, entity = own.longest(words, at), known.longest(words, at)
            mention = None
            if sought and self._is_the_value(passage, at, sought[0], *sought[1], title_at.get(at)):
                mention = Mention(at, sought[0], Role.SOUGHT, sought[1][0])
            if entity and (not mention or _is_longer(passage, mention.end, entity[0])):
                end, (kinds, is_name) = entity
                if is_name and (not passage.written[at][0].islower() or not passage.has_case):
                    is_whole = at not in title_at or self._fills(passage, at, end, title_at[at])
                    if is_whole and (mention or not self._continues(passage, at, end, ())):
                        mention = Mention(at, end, Role.KNOWN, kinds=kinds)
                elif not is_name and at not in title_at and kinds & self.kinds and not self._is_subtype(words, at, end):
                    mention = Mention(at, end, Role.KNOWN, kinds=kinds)
            if mention:
                if mention.role is Role.KNOWN and self.question.words.issuperset(words[at : mention.end]):
                    mention.role = Role.GIVEN
                free = mention.end
                last = mentions[-1] if mentions else None
                if last and last.end == at and last.index == mention.index >= 0 and not passage.breaks[at]:
                    last.end = free
                else:
                    mentions.append(mention)
        return mentions

    def _is_subtype(self, words: list[str], start: int, end: int) -> bool:
        """A marine biologist is a biologist."""
        return OCCUPATION in self.kinds and any(
            tuple(words[at:end]) in self.table.entries for at in range(start + 1, end)
        )

    def _is_the_value(
        self, passage: Passage, start: int, end: int, index: int, is_full: bool, title: tuple[int, int] | None
    ) -> bool:
        value = self.values[index]
        if not self.is_in_question and self._is_copied(passage, start, end):
            return False
        if title and not self._fills(passage, start, end, title):
            return False
        if is_number(passage.words[start]) and end == start + 1:
            return not _is_in_compound(passage, start)
        following = passage.after(end)
        if not value.is_name:
            if following in OCCUPATIONS and value.phrase[-1] in OCCUPATIONS:  # A doctor's assistant.
                return False
            return is_full or not following or following in GENERIC_ENDS or following in GRAMMAR
        if not is_full:
            if passage.written[start][0].islower() and passage.words[start] not in _PARTICLES:
                is_whole_reply = end - start == len(passage.words)
                if not is_whole_reply and (passage.has_case or len(passage.words[start]) <= 2):
                    return False
            if passage.breaks[end] == COLON and title and end < title[1]:  # Another subtitle.
                return False
            if following == "of" and end + 1 < len(passage.words) and passage.is_capital(end + 1):
                return False
        return not self._continues(passage, start, end, value.phrase)

    def _is_copied(self, passage: Passage, start: int, end: int) -> bool:
        """Whether the words stand here as they do in the question, in a title or as its "before 1970"."""
        words, asked = passage.words, self.question.passage
        if words[start] not in self.question.words:
            return False
        for at in asked.find(tuple(words[start:end])):
            stop = at + end - start
            before = passage.before(start) and passage.before(start) == asked.before(at)
            after = passage.after(end) and passage.after(end) == asked.after(stop)
            if before and (
                after or words[start - 1] not in GRAMMAR or passage.before(start - 1) == asked.before(at - 1)
            ):
                return True
            if after and (words[end] not in GRAMMAR or passage.after(end + 1) == asked.after(stop + 1)):
                return True
        return False

    def _fills(self, passage: Passage, start: int, end: int, title: tuple[int, int]) -> bool:
        """Whether the words are the whole title, or a part that punctuation sets off."""
        opens = (
            start == title[0] or passage.breaks[start] >= ASIDE or ARTICLES.issuperset(passage.words[title[0] : start])
        )
        rest = passage.words[end : title[1]]
        closes = all(word in GENERIC_ENDS or word in self.question.prose_words for word in rest)
        return opens and (closes or bool(passage.breaks[end]))

    def _continues(self, passage: Passage, start: int, end: int, own: Phrase) -> bool:
        """Whether the words are only part of a longer name."""
        while passage.before(start) in own and start:
            start -= 1
            own = own[: own.index(passage.words[start])]
        neighbours = [end] if passage.after(end) and passage.gaps[end] in (" ", "-") else []
        if passage.before(start) and passage.gaps[start] in (" ", "-", ". "):
            neighbours.append(start - 1)
            if passage.words[start - 1] == "of" and passage.before(start - 1) and not passage.breaks[start - 2]:
                neighbours += [start - 2] * (passage.words[start - 2] not in self.question.words)
        return any(
            _is_name_word(passage, at, _HARMLESS)
            and passage.words[at] not in own
            and passage.words[at] not in self.question.prose_words
            and not (tuple(passage.words[at : at + 1]) in self.table.entries or self._ends_value(passage, at, start))
            for at in neighbours
        )

    def _ends_value(self, passage: Passage, at: int, start: int) -> bool:
        """Whether the neighbour belongs to another value that is sought, or to the question: "Ana Ruiz's Lima"."""
        word = passage.words[at]
        if at < start and word in self.question.words and f"{passage.written[at]}'s" in passage.text[:2000]:
            return True
        return any(value.phrase[-1 if at < start else 0] == word for value in self.values if len(value.phrase) > 1)

    def _with_rewordings(self, passage: Passage, mentions: list[Mention]) -> list[Mention]:
        """A phrase may come in other forms and another order: "a fall down the stairs", "had fallen down some stairs"."""
        found = {mention.index for mention in mentions}
        for index, value in enumerate(self.values):
            if index not in found and not value.is_name and (span := self._reworded(passage, value)):
                inside = [mention for mention in mentions if mention.start < span.stop and span.start < mention.end]
                if all(mention.role is not Role.SOUGHT for mention in inside):
                    mentions = [mention for mention in mentions if mention not in inside]
                    mentions.append(Mention(span.start, span.stop, Role.SOUGHT, index))
                    mentions.sort(key=lambda mention: mention.start)
        return mentions

    def _reworded(self, passage: Passage, value: Value) -> range | None:
        needed = {stem(word) for word in value.phrase if word not in _FILLER and word not in self.question.words}
        if len(needed) < 2 or value.is_date or value.phrase[-1] in OCCUPATIONS:
            return None
        numbers = {word for word in needed if word[0].isdigit()}
        width = len(value.phrase) + _MAX_EXTRA_WORDS + len(needed) // 2
        hits = [(at, root) for at, word in enumerate(passage.words) if (root := stem(word)) in needed]
        for first, (start, _) in enumerate(hits):
            near = [(at, root) for at, root in hits[first : first + width] if at < start + width]
            roots, end = {root for _, root in near}, near[-1][0] + 1
            if len(roots) >= _MIN_SHARE_OF_PHRASE * len(needed) and numbers <= roots:
                in_order = [root for _, root in near if root in numbers] == [w for w in value.phrase if w in numbers]
                if (
                    in_order
                    and "non" not in set(passage.words[start:end]) - set(value.phrase)
                    and max(passage.breaks[start + 1 : end]) < LINE
                ):
                    return range(start, end)
        return None

    def _with_the_rest(self, passage: Passage, found: list[Mention], titles: dict[int, int]) -> list[Mention]:
        mentions: list[Mention] = []
        start = 0
        for mention in found:
            mentions += self._unknown(passage, start, mention.start, titles)
            mentions.append(mention)
            start = mention.end
        return mentions + self._unknown(passage, start, len(passage.words), titles)

    def _unknown(self, passage: Passage, start: int, stop: int, titles: dict[int, int]) -> list[Mention]:
        words, mentions = passage.words, list[Mention]()
        wants_words = self.wants_words or not passage.has_case
        while start < stop:
            word, end = words[start], start + 1
            if start in titles and titles[start] <= stop:
                role, end = Role.TITLE, titles[start]
            elif self.wants_dates and (size := _size_of_date(words[start : min(start + 3, stop)])):
                role, end = Role.DATE, start + size
            elif word in COMMON:
                role = None
            elif is_number(word):
                role = Role.NUMBER
            elif _is_name_word(passage, start, NOT_NAMES):
                role, end = Role.NAME, _end_of_name(passage, start, stop)
            elif wants_words and not word[0].isdigit():
                role = Role.WORDS
                while end < stop and passage.after(end).isalpha() and words[end] not in COMMON:
                    end += 1
            else:
                role = None
            if role:
                # The capital of a sentence's first word says nothing.
                first = start + (role is Role.NAME and passage.breaks[start] >= LINE and end - start > 2)
                is_given = role not in (Role.NUMBER, Role.DATE) and self.question.words.issuperset(words[first:end])
                mentions.append(Mention(start, end, Role.GIVEN if is_given else role))
            start = end
        return mentions


def _is_name_word(passage: Passage, at: int, others: frozenset[str]) -> bool:
    word = passage.words[at]
    if not passage.is_capital(at) or word in others or word[0].isdigit():
        return False
    return passage.breaks[at] < LINE or len(word) < 7 or not word.endswith(("ly", "ed", "ing"))


def _end_of_name(passage: Passage, start: int, stop: int) -> int:
    end = at = start + 1
    while at < stop and not passage.breaks[at] and at - end <= 2:
        if passage.is_capital(at) or passage.gaps[at] == "-":
            end = at + 1
        elif passage.words[at] not in _PARTICLES:
            break
        at += 1
    return end


def _is_in_compound(passage: Passage, at: int) -> bool:
    """The 3 of "3-1", "15:03" or "B-3"."""
    if "(" in passage.gaps[at] and is_year(passage.words[at]):  # The years of a life.
        return False
    last = len(passage.words) - 1
    joined_before = at > 0 and passage.gaps[at] in ("-", "–", ":", "/", "")
    joined_after = at < last and passage.gaps[at + 1] in ("-", "–", ":") and is_number(passage.words[at + 1])
    return (joined_before and passage.written[at - 1].isascii()) or joined_after


def _size_of_date(words: list[str]) -> int:
    """In words, of the date that these begin with."""
    if len(words) < 2 or not (words[0][0].isdigit() and words[0].endswith("th")):
        return 0
    has_year = len(words) == 3 and is_year(words[2])
    return 2 + has_year if words[1] in MONTHS or (has_year and words[1].endswith("th")) else 0


def _is_longer(passage: Passage, value_end: int, entity_end: int) -> bool:
    """Whether a known entity that begins with the value is something else."""
    is_listed = passage.breaks[value_end] >= COMMA and not passage.is_capital(min(value_end, entity_end - 1))
    return not is_listed and not GENERIC_ENDS.issuperset(passage.words[value_end:entity_end])
