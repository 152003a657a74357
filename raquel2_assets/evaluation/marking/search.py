"""Finding where a text names the values that are sought, and the entities that are known."""

from collections.abc import Sequence

from raquel2_assets.english.lexicon import other_names
from raquel2_assets.evaluation.marking.boundaries import (
    Span,
    fills_title,
    is_copied,
    is_in_compound,
    is_name_word,
    neighbours,
)
from raquel2_assets.evaluation.marking.entities import OCCUPATION, Entities, Entity, Kinds, Phrase, PhraseTable
from raquel2_assets.evaluation.marking.mentions import Mention, Role, unknown_mentions
from raquel2_assets.evaluation.marking.passage import COLON, COMMA, Passage
from raquel2_assets.evaluation.marking.question import Question
from raquel2_assets.evaluation.marking.rewording import find_rewording
from raquel2_assets.evaluation.marking.values import Value, personal_forms, without_words
from raquel2_assets.evaluation.marking.words import (
    GENERIC_ENDS,
    GRAMMAR,
    NOT_NAMES,
    OCCUPATIONS,
    PARTICLES,
    cue,
    is_number,
)

_HARMLESS = NOT_NAMES | GENERIC_ENDS | cue("generic_heads")


class Search:
    """Looks for some values in the replies to one question.

    `offered` values are the question's options, and a `claimed` one is what a Yes/No question puts forward.
    """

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
        self._kinds: Kinds = frozenset().union(*(entities.kinds_of(value.phrase) for value in values))
        is_open = claimed and not values
        self._wants_words = is_open or not all(value.is_name or value.number or value.is_date for value in values)
        self._wants_dates = is_open or any(value.is_date for value in values)

        self._forms: PhraseTable[tuple[int, bool]] = PhraseTable()  # The value's index, and whether it is in full.
        owners: dict[Phrase, set[int]] = {}
        for index, value in enumerate(values):
            for form in self._short_forms(value):
                owners.setdefault(form, set()).add(index)
        for form, (index, *others) in owners.items():
            if form and not others:
                self._forms.add(form, (index, False))
        for index, value in enumerate(values):
            for form in value.forms:
                self._forms.add(form, (index, True))

    def _short_forms(self, value: Value) -> list[Phrase]:
        forms = [*value.short_forms, without_words(value.phrase, self.question.prose_words)]
        if self.offered:  # Any word that tells a name from the other options will do.
            if not value.text.islower() and f'"{value.text}' not in self.question.passage.text:
                forms += [(word,) for word in value.phrase if len(word) > 1 and word not in _HARMLESS]
            return forms
        if value.is_name and self.question.asks_for_people and (personal := personal_forms(value.text)):
            surname, *longer = personal
            forms += longer if self.entities.is_ambiguous(surname, value.phrase) else personal
        taken = self.entities.table.entries if value.is_name and not other_names(value.text) else {}
        return [
            form
            for form in forms
            if form == value.phrase or (form not in taken and not self.question.words.issuperset(form))
        ]

    def find(self, passage: Passage) -> list[Mention]:
        """All that the text names, in order and without overlap."""
        titles = passage.titles()
        wants_words = self._wants_words or not passage.has_case
        mentions: list[Mention] = []
        start = 0
        for known in (*self._known(passage, titles), None):
            between = range(start, known.start if known else len(passage.words))
            mentions += unknown_mentions(passage, between, titles, self.question, wants_words, self._wants_dates)
            if known:
                mentions.append(known)
                start = known.end
        return mentions

    def find_sought(self, passage: Passage) -> list[Mention]:
        return [mention for mention in self._known(passage, passage.titles()) if mention.role is Role.SOUGHT]

    def _known(self, passage: Passage, titles: dict[int, int]) -> list[Mention]:
        title_at = {at: title for title in titles.items() for at in range(*title)}
        own, known = self._forms.lengths, self.entities.table.lengths
        mentions: list[Mention] = []
        free = 0
        for at in [at for at, word in enumerate(passage.words) if word in own or word in known]:
            if at < free or (mention := self._mention_at(passage, at, title_at.get(at))) is None:
                continue
            if mentions and at == free and mentions[-1].index == mention.index >= 0 and not passage.breaks[at]:
                mentions[-1].end = mention.end
            else:
                mentions.append(mention)
            free = mention.end
        return self._with_rewordings(passage, mentions) if self._wants_words and not self.offered else mentions

    def _mention_at(self, passage: Passage, at: int, title: Span | None) -> Mention | None:
        """A known entity wins over a value that is only its beginning."""
        mention = None
        if sought := self._forms.longest(passage.words, at):
            end, (index, is_full) = sought
            if self._is_the_value(passage, at, end, self.values[index], is_full, title):
                mention = Mention(at, end, Role.SOUGHT, index)
        if known := self.entities.table.longest(passage.words, at):
            end, entity = known
            if mention and not _is_longer(passage, mention.end, end):
                return mention
            if self._is_the_entity(passage, at, end, entity, title):
                is_given = self.question.words.issuperset(passage.words[at:end])
                return Mention(at, end, Role.GIVEN if is_given else Role.KNOWN, kinds=entity.kinds)
        return mention

    def _is_the_entity(self, passage: Passage, start: int, end: int, entity: Entity, title: Span | None) -> bool:
        if entity.is_name:
            if passage.has_case and passage.written[start][0].islower():
                return False
            is_whole = not title or fills_title(passage, start, end, title, self.question)
            return is_whole and not self._continues(passage, start, end, ())
        if title or not entity.kinds & self._kinds:
            return False
        endings = (tuple(passage.words[at:end]) for at in range(start + 1, end))
        # A marine biologist is a biologist.
        return OCCUPATION not in self._kinds or not any(ending in self._forms.entries for ending in endings)

    def _is_the_value(
        self, passage: Passage, start: int, end: int, value: Value, is_full: bool, title: Span | None
    ) -> bool:
        if not self.is_in_question and is_copied(passage, start, end, self.question):
            return False
        if title and not fills_title(passage, start, end, title, self.question):
            return False
        if is_number(passage.words[start]) and end == start + 1:
            return not is_in_compound(passage, start)
        following = passage.after(end)
        if value.is_name:
            is_name = is_full or _is_short_name(passage, start, end, title)
            return is_name and not self._continues(passage, start, end, value.phrase)
        if following in OCCUPATIONS and value.phrase[-1] in OCCUPATIONS:  # A doctor's assistant.
            return False
        return is_full or not following or following in GENERIC_ENDS or following in GRAMMAR

    def _continues(self, passage: Passage, start: int, end: int, own: Phrase) -> bool:
        """Whether the words are only part of a longer name. `own` is the name that they would be short for."""
        earlier = own
        while passage.before(start) in earlier:
            start -= 1
            earlier = earlier[: earlier.index(passage.words[start])]
        for at in neighbours(passage, start, end, self.question):
            word = passage.words[at]
            if not is_name_word(passage, at, _HARMLESS) or word in own or word in self.question.prose_words:
                continue
            edges = {value.phrase[-1 if at < start else 0] for value in self.values if value.phrase}
            if word not in edges:  # Two values may follow each other with no comma.
                return True
        return False

    def _with_rewordings(self, passage: Passage, mentions: list[Mention]) -> list[Mention]:
        found = {mention.index for mention in mentions}
        for index, value in enumerate(self.values):
            if index not in found and (span := find_rewording(passage, value, self.question)):
                before = [mention for mention in mentions if mention.end <= span.start]
                after = [mention for mention in mentions if mention.start >= span.stop]
                if all(mention.index < 0 for mention in mentions[len(before) : len(mentions) - len(after)]):
                    mentions = [*before, Mention(span.start, span.stop, Role.SOUGHT, index), *after]
        return mentions


def _is_short_name(passage: Passage, start: int, end: int, title: Span | None) -> bool:
    """A short form may be an everyday word, such as "Park" or "US", so it needs its capital."""
    word = passage.words[start]
    is_lower = passage.written[start][0].islower() and word not in PARTICLES
    if is_lower and end - start < len(passage.words) and (passage.has_case or len(word) <= 2):
        return False
    if passage.breaks[end] == COLON and title and end < title[1]:  # Another subtitle.
        return False
    return not (passage.after(end) == "of" and passage.after(end + 1) and passage.is_capital(end + 1))


def _is_longer(passage: Passage, value_end: int, entity_end: int) -> bool:
    if GENERIC_ENDS.issuperset(passage.words[value_end:entity_end]):
        return False
    return passage.breaks[value_end] < COMMA or passage.is_capital(value_end)
