"""Finding where a text names the target values, and whatever else it names."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal

from raquel2_assets.english.lexicon import other_names
from raquel2_assets.english.morphology import in_dictionary
from raquel2_assets.evaluation.marking import words as lists
from raquel2_assets.evaluation.marking.doc import COMMA, LINE, Doc, Phrase, phrase_of
from raquel2_assets.evaluation.marking.fuzzy import find_variants, has_other_name_word
from raquel2_assets.evaluation.marking.gazetteer import OCCUPATION, Gazetteer, Kinds, KnownName, PhraseTable, T
from raquel2_assets.evaluation.marking.question import ParsedQuestion
from raquel2_assets.evaluation.marking.values import Value, read_value
from raquel2_assets.evaluation.marking.words import COMMON, GENERIC_ENDS, GRAMMAR, HARMLESS, OCCUPATIONS, is_number

_Hits = list[tuple[int, T]] | None
_BOUNDS = (("under", "below", "less than", "fewer than"), ("over", "above", "more than", "greater than"))
Mode = Literal["open", "offered", "claimed"]
"""Whether the question withholds the values, offers them as options, or puts one forward for a Yes or No."""


class Role(Enum):
    TARGET = auto()  # A value that the matcher looks for.
    GIVEN = auto()  # A name from the question.
    KNOWN = auto()  # An entity of the facts, a country or an occupation.
    TITLE = auto()
    NAME = auto()
    NUMBER = auto()
    DATE = auto()
    WORDS = auto()  # Lower-case words, which matter only where a value looks like that.

    @property
    def is_new(self) -> bool:
        return self is not Role.TARGET and self is not Role.GIVEN


@dataclass(slots=True)
class Mention:
    start: int
    end: int
    role: Role
    index: int = -1  # Among the matcher's values.
    kinds: Kinds = frozenset()


class Matcher:
    """Looks for some values in the replies to one question."""

    def __init__(
        self, values: Sequence[Value], question: ParsedQuestion, gazetteer: Gazetteer, mode: Mode = "open"
    ) -> None:
        self.values, self.question, self.gazetteer = values, question, gazetteer
        self.offered, self.is_in_question = mode == "offered", mode != "open"
        self.near_misses: Sequence[str] | None = None
        """If set, a value is also looked for misspelt, reworded or in part, outside these wrong answers."""
        self._kinds: Kinds = frozenset().union(*(gazetteer.kinds_of(value.phrase) for value in values))
        is_open = mode == "claimed" and not values
        self._wants_words = is_open or not all(value.is_name or value.number or value.is_date for value in values)
        self._wants_dates = is_open or any(value.is_date for value in values)

        self._forms: PhraseTable[tuple[int, bool]] = PhraseTable()  # The value's index, and whether it is in full.
        short = [(form, index) for index, value in enumerate(values) for form in self._short_forms(value)]
        full = [(form, index) for index, value in enumerate(values) for form in value.forms]
        for pairs, is_full in ((short, False), (full, True)):
            first = dict(reversed(pairs))
            for form, index in dict(pairs).items():
                if first[form] == index or (is_full and not self.offered):  # No other option has it.
                    self._forms.add(form, (index, is_full))
        for form, index in reversed(full) if self.offered else ():
            if form == values[index].forms[0]:  # "10%" is the option that says just that, and not "over 10%".
                self._forms.add(form, (index, True))

    def _short_forms(self, value: Value) -> Sequence[Phrase]:
        if self.offered:  # Any word that tells a name from the other options will do.
            words = value.phrase if value.is_name and f'"{value.text}' not in self.question.doc.text else ()
            bound = " ".join(phrase_of(value.text)[: -len(value.phrase)])
            bounds = [(*other.split(), *value.phrase) for same in _BOUNDS if bound in same for other in same]
            return [*value.short_forms, *bounds, *((word,) for word in words if len(word) > 1 and word not in HARMLESS)]
        taken = self.gazetteer.table.entries if value.is_name and not other_names(value.text) else {}
        forms = [form for form in value.short_forms if form == value.phrase or form not in taken]
        return [form for form in forms if not self.question.words.issuperset(form)]

    def find(self, doc: Doc) -> list[Mention]:
        """All that the text names, in order and without overlap."""
        words, titles, mentions, start = doc.words, doc.titles(), [], 0
        for known in self.find_known(doc):
            # A title is not what it mentions, and "Two Tides" is no count. But it does give an open answer away.
            rest = [words[a : known.start] + words[known.end : b] for a, b in titles.items() if a <= known.start < b]
            is_open = known.index >= 0 and not self.offered and not self.values[known.index].number
            if is_open or not rest or GRAMMAR.issuperset(rest[0]):
                mentions += [*self._unknown(doc, start, known.start, titles), known]
                start = known.end
        return [*mentions, *self._unknown(doc, start, len(doc.words), titles)]

    def find_known(self, doc: Doc) -> list[Mention]:
        """The target values, and the gazetteer's names."""
        own, known = self._forms.find(doc.words), self.gazetteer.table.find(doc.words)
        mentions, free = list[Mention](), 0
        for at in sorted({*own, *known}):
            if at < free or (mention := self._mention_at(doc, at, own.get(at), known.get(at))) is None:
                continue
            if mentions and at == free and mentions[-1].index == mention.index >= 0 and not doc.breaks[at]:
                mentions[-1].end = mention.end
            else:
                mentions.append(mention)
            free = mention.end
        for index, value in enumerate(self.values) if self.near_misses is not None else ():
            if all(mention.index != index for mention in mentions) and value.may_be_in(doc):
                mentions = self._with_variant(doc, mentions, index)
        return mentions

    def _mention_at(self, doc: Doc, at: int, own: _Hits[tuple[int, bool]], known: _Hits[KnownName]) -> Mention | None:
        """A known name wins over a value that is only its beginning."""
        mention = None
        if own:
            end, (index, is_full) = own[0]
            if self._is_the_value(doc, at, end, self.values[index], is_full):
                mention = Mention(at, end, Role.TARGET, index)
        if known:
            end, name = known[0]
            is_generic = mention and GENERIC_ENDS.issuperset(doc.words[mention.end : end])
            if mention and (is_generic or (doc.breaks[mention.end] >= COMMA and not doc.is_capital(mention.end))):
                return mention
            if self._is_the_name(doc, at, end, name):
                is_given = self.question.words.issuperset(doc.words[at:end])
                return Mention(at, end, Role.GIVEN if is_given else Role.KNOWN, kinds=name.kinds)
        return mention

    def _is_the_name(self, doc: Doc, start: int, end: int, name: KnownName) -> bool:
        if name.is_name:
            is_lower, own = doc.has_case and doc.written[start][0].islower(), tuple(doc.words[start:end])
            return not is_lower and not has_other_name_word(doc, start, end, own, self.question)
        # A marine biologist is a biologist.
        endings = (tuple(doc.words[at:end]) for at in range(start + 1, end) if OCCUPATION in self._kinds)
        return bool(name.kinds & self._kinds) and self._forms.entries.keys().isdisjoint(endings)

    def _is_the_value(self, doc: Doc, start: int, end: int, value: Value, is_full: bool) -> bool:
        is_echo = not self.is_in_question and self.question.is_copied(doc, start, end)
        if is_echo or not stands_as_value(doc, start, end, value):
            return False
        following = doc.after(end)
        if not value.is_name:
            if following in OCCUPATIONS and value.phrase[-1] in OCCUPATIONS:  # A doctor's assistant.
                return False
            return is_full or not following or following in GENERIC_ENDS or following in GRAMMAR
        if is_full:
            return not self._is_namesake(doc, start, value)
        # A short form may be an everyday word, such as "Park" or "US", so it needs its capital.
        is_lower = doc.written[start][0].islower() and (doc.has_case or len(doc.words[start]) <= 2)
        if is_lower and end - start < len(doc.words):
            return False
        if len(value.phrase) == 2 and value.phrase[0] in lists.HONORIFICS:  # Any given name fits "Dr Vesk".
            return True
        return not has_other_name_word(doc, start, end, (*doc.words[start:end], *value.phrase), self.question)

    def _is_namesake(self, doc: Doc, start: int, value: Value) -> bool:
        """A fuller name is the same name, but for "New Lima" and for a whole name after another given name."""
        before = doc.before(start)
        if not before or doc.gaps[start] != " " or not doc.is_capital(start - 1) or before in self.question.words:
            return False
        is_whole_name = len(value.phrase) > 1 and doc.words[start] == value.phrase[0] and self.question.asks_for_people
        if not is_whole_name or not doc.is_name_word(start - 1, HARMLESS):
            return before == "new"
        return not in_dictionary(before) and all(other.phrase[-1:] != (before,) for other in self.values)

    def _with_variant(self, doc: Doc, mentions: list[Mention], index: int) -> list[Mention]:
        value = self.values[index]
        taken = {at for m in mentions if m.index >= 0 or m.kinds & self._kinds for at in range(m.start, m.end)}
        for phrase in (read_value(text).phrase for text in self.near_misses or ()):
            taken.update(at for start in doc.find(phrase) for at in range(start, start + len(phrase)))
        for start, end in find_variants(doc, value, self.question, self.gazetteer, taken):
            inside = [mention for mention in mentions if mention.start < end and start < mention.end]
            is_free = all(mention.index < 0 and mention.end - mention.start < end - start for mention in inside)
            if is_free and self._is_the_value(doc, start, end, value, True):
                kept = [mention for mention in mentions if mention not in inside]
                return sorted([*kept, Mention(start, end, Role.TARGET, index)], key=lambda mention: mention.start)
        return mentions

    def _unknown(self, doc: Doc, start: int, stop: int, titles: dict[int, int]) -> Iterator[Mention]:
        """What is known only by its shape."""
        words = doc.words
        while start < stop:
            word, end, role = words[start], start + 1, None
            if start in titles and titles[start] <= stop:
                role, end = Role.TITLE, titles[start]
            elif self._wants_dates and word[0].isdigit() and word.endswith("th") and end < stop and doc.after(end):
                role, end = Role.DATE, end + 1 + (end + 1 < stop and lists.is_year(words[end + 1]))
            elif word in COMMON:
                pass
            elif is_number(word):
                role = Role.NUMBER
            elif doc.is_name_word(start, lists.NOT_NAMES):
                role, at = Role.NAME, end
                while at < stop and not doc.breaks[at] and at - end <= 2:
                    is_part = doc.is_capital(at) or doc.gaps[at] == "-"
                    end, at = at + 1 if is_part else end, at + 1 if is_part or words[at] in lists.PARTICLES else stop
            elif (self._wants_words or not doc.has_case) and not word[0].isdigit():
                role = Role.WORDS
                while end < stop and doc.after(end).isalpha() and words[end] not in COMMON:
                    end += 1
            if role:
                # The capital of a sentence's first word says nothing.
                first = start + (role is Role.NAME and doc.breaks[start] >= LINE and end - start > 2)
                is_given = role not in (Role.NUMBER, Role.DATE) and self.question.words.issuperset(words[first:end])
                yield Mention(start, end, Role.GIVEN if is_given else role)
            start = end


def stands_as_value(doc: Doc, start: int, end: int, value: Value) -> bool:
    """False for the article in "a rare group", and for the 3 of "3-1", "15:03" or "B-3"."""
    word, following = doc.words[start], doc.after(end)
    if end > start + 1 or len(doc.words) == 1 or lists.is_year(word):
        return True
    if word in GRAMMAR and value.is_name:
        opens_sentence = doc.breaks[start] >= LINE and following and following not in lists.AUXILIARIES
        return doc.written[start][0].isupper() and not opens_sentence
    is_joined = start and doc.gaps[start] in ("-", "–", ":", "/", "") and doc.written[start - 1].isascii()
    return not is_number(word) or not (is_joined or (doc.gaps[end] in ("-", "–", ":") and is_number(following)))
