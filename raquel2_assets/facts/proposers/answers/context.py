"""The part of an answer that can hold its value, and what in it is new."""

import re
from functools import cached_property

from raquel2_assets.english.entities import Entity, find_entities
from raquel2_assets.english.lexicon import listed
from raquel2_assets.english.morphology import is_adverb
from raquel2_assets.english.sentences import LIST_MARKER, sentence_spans
from raquel2_assets.english.text import words
from raquel2_assets.english.tokens import Token, tokenize
from raquel2_assets.facts.questions.asked import concept
from raquel2_assets.facts.questions.tidying import PATTERNS, NoFactError
from raquel2_assets.facts.subjects.placement import SourceQuestion

MAX_CONTEXT_CHARACTERS = 900
_SENTENCES_READ = 2
"""An answer gives its value first and then digresses. Twice as many where a row asks several things."""
_REFERRING = frozenset({"he", "she", "it", "they", "his", "her", "its", "their", "him", "them"})
_NO_VALUE = {
    "yes_or_no": "the answer is Yes or No",
    "nothing": "the answer says that there is none",
    "unknown": "the answer says that it is unknown",
    "points_at_options": "the answer points at options that are gone",
}


class Context:
    """All positions are those of the whole answer."""

    def __init__(self, question: SourceQuestion) -> None:
        self.question, self.asked, self.text = question, question.asked, question.row.answer
        # "What is her role?" reads like a request for an explanation, and a short phrase answers it.
        self.wants_explanation = self.asked.want == "explanation" and self.asked.head not in listed("role_nouns")
        self.sentences = self._opening_sentences()
        if not self.sentences:
            raise NoFactError("the answer is empty")
        self.start, self.end = self.sentences[0][0], self.sentences[-1][1]
        first = self.text[: self.sentences[0][1]].strip()
        for name, reason in _NO_VALUE.items():
            if (re.search if name in ("unknown", "points_at_options") else re.fullmatch)(PATTERNS[name], first):
                raise NoFactError(reason)

    def _opening_sentences(self) -> list[tuple[int, int]]:
        text, start = self.text[:MAX_CONTEXT_CHARACTERS], len(self.text) - len(self.text.lstrip())
        if self.asked.completion and "\n" not in text.strip():
            return [(start, len(text.rstrip()))] if any(map(str.isalnum, text)) else []
        for name in ("answer_opening", "pointer"):
            if (found := PATTERNS[name].match(text, start)) and any(map(str.isalnum, text[found.end() :])):
                start = found.end()
        spans = [(low, high) for low, high in sentence_spans(text, start) if any(map(str.isalnum, text[low:high]))]
        # "What a lovely question!"
        while spans[1:] and text[spans[0][1] - 1] == "!" and text[spans[0][0] + 1 : spans[0][1]].islower():
            spans.pop(0)
        kept = spans[:1]
        for low, high in spans[1 : _SENTENCES_READ if self.question.alone else 2 * _SENTENCES_READ]:
            if "\n" in text[kept[-1][1] : low] or LIST_MARKER.match(text, low):
                break
            kept.append((low, high))
        return kept

    @cached_property
    def tokens(self) -> list[Token]:
        return tokenize(self.text, self.start, self.end)

    @cached_property
    def all_entities(self) -> list[Entity]:
        return [entity for span in self.sentences for entity in find_entities(self.text, self.within(*span))]

    @cached_property
    def entities(self) -> list[Entity]:
        """Those that the question does not already have."""
        return [entity for entity in self.all_entities if not self._is_given(entity)]

    def _is_given(self, entity: Entity) -> bool:
        if entity.type == "identifier":
            return self.text[entity.start : entity.end] in self.question.row.question
        own = set(words(self.text[entity.start : entity.end])) - {"the", "of", "s"}
        if entity.type == "name" and self._subject_words <= own and self._subject_words != own:
            # "Ana Maria Ruiz" is the subject. "Mexico City" is not Mexico.
            return entity.start == self.start and not self.asked.head.endswith("name")
        return own <= self._given_words

    @cached_property
    def _subject_words(self) -> set[str]:
        return set(words(self.question.placed.subject)) - {"the", "of", "s"}

    @cached_property
    def _given_words(self) -> set[str]:
        return self._subject_words.union(words(self.question.row.question))

    @cached_property
    def _given_concepts(self) -> set[str]:
        return set(map(concept, self._given_words))

    def within(self, start: int, end: int) -> list[Token]:
        return [token for token in self.tokens if token.end > start and token.start < end]

    def sentence_at(self, position: int) -> tuple[int, int]:
        return next((span for span in self.sentences if position < span[1]), self.sentences[-1])

    def is_new(self, token: Token) -> bool:
        """A word that says something, and that the question lacks in any form."""
        if not token.is_content or is_adverb(token.low) or token.text in listed("padding", "approximators"):
            return False
        return not (set(words(token.low)) <= self._given_words or concept(token.low) in self._given_concepts)

    def names_subject(self, tokens: list[Token]) -> bool:
        return any(token.is_content and not self._subject_words.isdisjoint(words(token.low)) for token in tokens)

    def refers_to_subject(self, tokens: list[Token]) -> bool:
        return self.names_subject(tokens) or any(token.low in _REFERRING for token in tokens)

    def echo(self, tokens: list[Token]) -> float:
        """The share of the question's own words that these repeat."""
        asked = self.asked.concepts - listed("padding", "light_nouns") - {"many", "much", "year", "date"}
        return len(asked & {concept(token.low) for token in tokens}) / len(asked) if asked else 1.0

    @property
    def is_brief(self) -> bool:
        """One sentence, with nothing after it."""
        return len(self.sentences) == 1 and not any(map(str.isalnum, self.text[self.end :]))
