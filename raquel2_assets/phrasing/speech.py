"""How one relation reads: what its definition says, and defaults made from its noun for the rest."""

import re
from collections.abc import Iterable
from functools import cached_property

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.benchmarks.english import Ordering, escape
from raquel2_assets.benchmarks.relations import DEFAULT_KIND, EntityKind
from raquel2_assets.phrasing.grammar import embedded, is_plain_question, plural, with_article
from raquel2_assets.phrasing.patterns import compose
from raquel2_assets.phrasing.styles import unit_style

_NO_KIND = re.compile(rf"{DEFAULT_KIND}|entity(?: \d+)?")
_POSSESSIVE = re.compile(r"\{subject\}['’]")
_RELATIVE_CLAUSE = re.compile(r"\b(?:that|who|whom|whose|which|where)\b")
_SUBJECT_LAST = re.compile(r"\{subject\}\??$")
_ORDER_WORDS = {
    ("low", True): ("earlier", "earliest", "before"),
    ("high", True): ("later", "latest", "after"),
    ("low", False): ("lower", "lowest", "below"),
    ("high", False): ("higher", "highest", "above"),
}


class Speech:
    """Each method gives patterns, the best first, with the patterns that it is passed in place of its slots.

    A relation with `questions_only` has no noun, so its methods give only what its definition does: often nothing.
    """

    def __init__(self, name: str, vocabulary: Vocabulary) -> None:
        self.relation = vocabulary.relations[name]
        self.english = self.relation.english
        self.collection = escape(vocabulary.collection)
        self.named = not self.english.questions_only
        self._noun = escape(self.english.noun or name.replace("_", " "))
        self._kind = vocabulary.kind(self.relation.subject)
        self._value_kind = vocabulary.kind(self.relation.entity) if self.relation.entity else None
        self.single = self.relation.values in ("one", "usually one")

        noun = self._kind.noun or self.relation.subject.replace("_", " ")
        unknown_kind = bool(_NO_KIND.fullmatch(noun))
        self.kind = ("person" if self._kind.person else "one") if unknown_kind else escape(noun)
        self.that = "who" if self._kind.person else "that"
        self.which = "who" if self._kind.person else "which" if unknown_kind else f"which {self.kind}"
        """Asks for one of several subjects that the question names."""
        self.what = "who or what" if unknown_kind and not self._kind.person else self.which
        """Asks for a subject that the question does not name."""
        style = _style_of(self._kind)
        # A discovered subject keeps whatever article its question gave it.
        self.subject_style = "plain" if style == "name" and self.relation.discovered else style

    @cached_property
    def value_style(self) -> str:
        kind = self.relation.type
        if kind == "number":
            return unit_style(self.relation.unit)
        if kind == "date":
            return "date"
        if kind == "title" or (kind == "text" and not self.named):
            return "quoted"
        return _style_of(self._value_kind) if self._value_kind else "name" if kind == "name" else "plain"

    @property
    def values_are_people(self) -> bool:
        return self.relation.type == "person" or bool(self._value_kind and self._value_kind.person)

    def phrases(self, subject: str) -> list[str]:
        """the city where {subject} was born"""
        defaults = [f"the {self._noun} of {{subject}}"] if self.named else []
        if self.named and self._kind.person and "'" not in self._noun:
            defaults.insert(0, f"{{subject}}'s {self._noun}")
        return self._about(subject, self.english.phrases) or self._about(subject, defaults)

    def entity_phrase(self, subject: str) -> str:
        """A phrase for the value itself, not for its name, that can stand as the subject of another relation."""
        phrases = [phrase for phrase in self.phrases(subject) if "name" not in phrase.split()]
        return next((phrase for phrase in phrases if phrase.startswith("the ")), f"the {self._noun} of {subject}")

    def plural_phrases(self, subject: str) -> list[str]:
        """the books by {subject}"""
        if given := self._about(subject, self.english.plural_phrases):
            return given
        return self._about(subject, [f"the {plural(self._noun)} of {{subject}}"] if self.named else [])

    def questions(self, subject: str) -> list[str]:
        """In which city was {subject} born?"""
        if not self.named:
            return [compose(_as_question(question), subject=subject) for question in self.english.questions]
        made = [f"{self._asking_word(phrase)} is {phrase}?" for phrase in self.phrases(subject)]
        return self._about(subject, self.english.questions) + made

    def requests(self, subject: str) -> list[str]:
        """At least five ways to ask for the subject's value, if there is any."""
        asked, phrases = self.questions(subject), self.phrases(subject)
        if not asked:
            return []
        if phrases:
            extra = [f"Give {phrases[-1]}.", f"In {self.collection}, what is given as {phrases[0]}?"]
            return [*asked, self.ranged(asked[0]), *extra, f"Can you {self._telling_verb(phrases[-1])} {phrases[-1]}?"]
        extra = [
            f"Answer briefly. {asked[0]}",
            f"{asked[-1]} Give only the answer.",
            f"Answer from memory. {asked[-1]}",
        ]
        return [*asked, self.ranged(asked[0]), *extra]

    def answer(self, subject: str, value: str) -> str:
        """A whole sentence that gives the subject's value."""
        default = f"The answer is {value}." if self.single else f"One answer is {value}."
        return next((f"{statement}." for statement in self.statements(subject, value)), default)

    def all_that(self, predicates: list[str], others: bool = False) -> list[str]:
        """Ways to ask for every subject of which the predicates hold, none of which tells how many there are."""
        first, last, corpus, other = predicates[0], predicates[-1], self.collection, "other " if others else ""
        what = self.what.replace("which ", f"which {other}") if "which " in self.what else self.what + " else" * others
        return [
            f"According to {corpus}, {what} {first}? Leave none out.",
            f"Name every {other}{self.kind} in {corpus} {self.that} {first}.",
            f"In {corpus}, {what} {last}? Name all that apply.",
            f"List each {other}{self.kind} {self.that}, according to {corpus}, {first}.",
            f"Which {other}{self.kind} described in {corpus} {first}? If there are several, give them all.",
        ]

    def ranged(self, question: str) -> str:
        """The question, said to be about the corpus rather than the world."""
        if not is_plain_question(question):
            return f"Answer from {self.collection}. {question}"
        return f"According to {self.collection}, {embedded(question)}"

    def predicates(self, value: str) -> list[str]:
        """was born in {value}"""
        patterns = self.english.predicates
        if self.named and not patterns:
            its = "their" if self._kind.person else "its"
            role = f"as {its} {self._noun}" if self.single else f"among {its} {plural(self._noun)}"
            is_amount = self.single and self.relation.type == "number"
            patterns = (f"has {with_article(self._noun)} of {{value}}" if is_amount else f"has {{value}} {role}",)
        return [compose(pattern, value=value) for pattern in patterns]

    def statements(self, subject: str, value: str) -> list[str]:
        """{subject} was born in {value}"""
        given = self.english.statements or [f"{{subject}} {predicate}" for predicate in self.english.predicates]
        if found := self._about(subject, given, value):
            return found
        if self.single:
            return [f"{phrase} is {value}" for phrase in self.phrases(subject)]
        return [f"{value} is among {phrase}" for phrase in self.plural_phrases(subject)]

    def yes_no(self, subject: str, value: str) -> list[str]:
        """Was {subject} born in {value}?"""
        if given := self._about(subject, self.english.yes_no, value):
            return given
        if self.single:
            return [f"Is {value} {phrase}?" for phrase in self.phrases(subject)[:1]]
        return [f"Is {value} among {phrase}?" for phrase in self.plural_phrases(subject)[:1]]

    def description(self, value: str) -> str | None:
        """the author of {value}"""
        if self.english.description:
            return compose(self.english.description, value=value)
        if self.named and self.single and not self.english.predicates:
            return f"the {self.kind} whose {self._noun} is {value}"
        return next((f"the {self.kind} {self.that} {predicate}" for predicate in self.predicates(value)), None)

    def same(self, subject: str) -> str | None:
        """was born in the same city as {subject}"""
        pattern = self.english.same or (f"has the same {self._noun} as {{subject}}" if self.named else None)
        return pattern and compose(pattern, subject=subject)

    @property
    def is_ordered(self) -> bool:
        """There are words for lower and higher values."""
        return self.named or bool(self.english.low and self.english.high)

    def comparative(self, direction: str) -> str:
        """earlier"""
        return _ORDER_WORDS[direction, self.relation.type != "number"][0]

    def two_questions(self, one: str, other: str) -> str:
        """The lead-in to a question about both answers."""
        return f"Consider these two questions. (1) {self.questions(one)[0]} (2) {self.questions(other)[0]}"

    def ordering(self, direction: str) -> Ordering:
        """Predicates for "low" or "high"."""
        if given := self.english.low if direction == "low" else self.english.high:
            return given
        more, most, beyond = _ORDER_WORDS[direction, self.relation.type != "number"]
        return Ordering(
            comparative=f"has the {more} {self._noun}",
            superlative=f"has the {most} {self._noun}",
            beyond=f"has {with_article(self._noun)} {beyond} {{value}}",
        )

    def _asking_word(self, phrase: str) -> str:
        return "Who" if self.values_are_people and "name" not in phrase.split() else "What"

    def _telling_verb(self, phrase: str) -> str:
        return "name" if self.relation.type in ("name", "person", "title") and "name" not in phrase.split() else "state"

    def _about(self, subject: str, patterns: Iterable[str], value: str = "{value}") -> list[str]:
        """A title or a description takes no "'s", and a subject with a clause of its own must come last."""
        described = not subject.startswith("{")
        if described or self._kind.titled:
            patterns = [pattern for pattern in patterns if not _POSSESSIVE.search(pattern)]
        if described and _RELATIVE_CLAUSE.search(subject):
            patterns = [pattern for pattern in patterns if _SUBJECT_LAST.search(pattern)]
        return [compose(pattern, subject=subject, value=value) for pattern in patterns]


def _style_of(kind: EntityKind) -> str:
    return "quoted" if kind.titled else "definite" if kind.definite else "plain" if kind.person else "name"


def _as_question(text: str) -> str:
    """A stem, which ends in "..." or has a blank, asks nothing by itself."""
    if "___" in text and not text.endswith("?"):
        return f"What fills the blank in “{text}”?"
    if text.endswith(("...", "…")):
        return f"What completes the statement “{text}”?"
    return text
