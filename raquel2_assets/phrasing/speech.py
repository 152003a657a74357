"""How one relation reads: what its definition says, and defaults made from its noun for the rest."""

import re
from collections.abc import Sequence
from functools import cached_property

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.benchmarks.english import Ordering, escape
from raquel2_assets.benchmarks.relations import DEFAULT_KIND, EntityKind
from raquel2_assets.phrasing.grammar import plural, plural_predicate, with_article
from raquel2_assets.phrasing.patterns import compose
from raquel2_assets.phrasing.styles import unit_style

_NO_KIND = re.compile(rf"{DEFAULT_KIND}|entity(?: \d+)?")
_POSSESSIVE = re.compile(r"\{subject\}['’]")
_RELATIVE_CLAUSE = re.compile(r"\b(?:that|who|whom|whose|which|where)\b")
_SUBJECT_LAST = re.compile(r"\{subject\}\??$")
_TWO_OFS = re.compile(r"of the \w+ of \{subject\}")
_ABOUT_AN_ATTRIBUTE = re.compile(r"\{subject\}['’]s (.+)|the (.+?) (?:of|for|at) \{subject\}((?: is| was) .+)")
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
        self.noun = escape(self.english.noun or name.replace("_", " "))
        self._kind = vocabulary.kind(self.relation.subject)
        self._value_kind = vocabulary.kind(self.relation.entity) if self.relation.entity else None
        self.single = self.relation.values in ("one", "usually one")

        noun = self._kind.noun or self.relation.subject.replace("_", " ")
        unknown_kind = bool(_NO_KIND.fullmatch(noun))
        self.kind = ("person" if self._kind.person else "entity") if unknown_kind else escape(noun)
        self.that = "who" if self._kind.person else "that"
        self.which = "who" if self._kind.person else "which" if unknown_kind else f"which {self.kind}"
        """Asks for one of several subjects that the question names."""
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
        defaults = [f"the {self.noun} of {{subject}}"] if self.named else []
        if self.named and self._kind.person and "'" not in self.noun:
            defaults.insert(0, f"{{subject}}'s {self.noun}")
        return self._about(subject, self.english.phrases) or self._about(subject, defaults)

    def entity_phrase(self, subject: str) -> str:
        """A phrase for the value itself, not for its name, that can stand as the subject of another relation."""
        phrases = [phrase for phrase in self.phrases(subject) if "name" not in phrase.split()]
        return next((phrase for phrase in phrases if phrase.startswith("the ")), f"the {self.noun} of {subject}")

    def plural_phrases(self, subject: str) -> list[str]:
        """the books by {subject}"""
        if given := self._about(subject, self.english.plural_phrases):
            return given
        return self._about(subject, [f"the {plural(self.noun)} of {{subject}}"] if self.named else [])

    def questions(self, subject: str) -> list[str]:
        """In which city was {subject} born?"""
        if not self.named:
            return [compose(_as_question(question), subject=subject) for question in self.english.questions]
        given = self._about(subject, self.english.questions)
        # "What is the city where she was born?" is a last resort.
        phrases = [
            phrase
            for phrase in self.phrases(subject)
            if not (given and _RELATIVE_CLAUSE.search(phrase.replace(subject, "")))
        ]
        return given + [f"{self._asking_word(phrase)} is {phrase}?" for phrase in phrases]

    def requests(self, subject: str) -> list[str]:
        """At least five ways to ask for the subject's value, if there is any."""
        asked, phrases = self.questions(subject), self.phrases(subject)
        if not asked:
            return []
        extra = [f"Answer briefly: {asked[0]}", f"{asked[-1]} Give only the answer."]
        if phrases:
            verb = self._telling_verb(phrases[-1])
            return [
                *asked,
                f"{verb} {phrases[-1]}.",
                f"Can you tell me {phrases[0]}?",
                f"Tell me {phrases[-1]}.",
                *extra,
            ]
        return [*asked, *extra, f"{asked[0]} Keep your answer short.", f"Answer this question from memory: {asked[-1]}"]

    def answer(self, subject: str, value: str) -> str:
        """A whole sentence that gives the subject's value."""
        default = f"The answer is {value}." if self.single else f"One answer is {value}."
        return next((f"{statement}." for statement in self.statements(subject, value)), default)

    def all_that(self, clauses: list[str], others: bool = False) -> list[str]:
        """Ways to ask for every subject that the clauses fit, none of which tells how many there are.

        The world has more of them than the corpus, so each says what it ranges over.
        """
        first, last, corpus = clauses[0], clauses[-1], self.collection
        if others:
            # "Every other author" could mean every second one.
            every = each = f"all the other {plural(self.kind)}"
            ones, (pronoun, _, predicate) = "all the others", first.partition(" ")
            first = last = first if pronoun == "whose" else f"{pronoun} {plural_predicate(predicate)}"
        else:
            every, each, ones = f"every {self.kind}", f"each {self.kind}", "each one"
        return [
            f"From {corpus}, name {every} {first}.",
            f"Think of the {plural(self.kind)} in {corpus}. List {ones} {last}.",
            f"Based on {corpus}, list {each} {first}.",
            f"Going by {corpus}, identify {every} {last}.",
            f"Using only {corpus}, can you name {every} {first}?",
        ]

    def asking(self, clause: str, others: bool = False) -> str:
        """A relative clause as a question: "which ship was built by {value}"."""
        predicate = clause.removeprefix(f"{self.that} ")
        if self._kind.person:
            return f"who else {predicate}" if others and predicate != clause else clause
        kind = f"other {self.kind}" if others else self.kind
        return f"which {kind} {predicate}" if predicate != clause else f"which is the {kind} {clause}"

    def clauses(self, value: str) -> list[str]:
        """who was born in {value}; whose father was {a value}"""
        patterns = [self._relative(predicate) for predicate in self.english.predicates]
        if not patterns:
            stated = filter(None, map(_ABOUT_AN_ATTRIBUTE.fullmatch, self.english.statements))
            patterns = [f"whose {found[1] or found[2] + found[3]}" for found in stated][:1]
        if not patterns and self.named:
            patterns = [
                f"whose {self.noun} is {{value}}" if self.single else f"whose {plural(self.noun)} include {{value}}"
            ]
        return [compose(pattern, value=value) for pattern in patterns]

    def statements(self, subject: str, value: str) -> list[str]:
        """{subject} was born in {value}"""
        predicates = [predicate for predicate in self.english.predicates if not predicate.startswith("whose ")]
        given = self.english.statements or [f"{{subject}} {predicate}" for predicate in predicates]
        if found := self._about(subject, given, value):
            return found
        if self.single:
            return [f"{phrase} is {value}" for phrase in self.phrases(subject)]
        return [f"{phrase} include {value}" for phrase in self.plural_phrases(subject)]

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
        return next((f"the {self.kind} {clause}" for clause in self.clauses(value)), None)

    def same(self, subject: str) -> str | None:
        """who was born in the same city as {subject}"""
        pattern = self.english.same or (f"has the same {self.noun} as {{subject}}" if self.named else None)
        return pattern and self._relative(compose(pattern, subject=subject))

    @property
    def is_ordered(self) -> bool:
        """There are words for lower and higher values."""
        return self.named or bool(self.english.low and self.english.high)

    def comparative(self, direction: str) -> str:
        """earlier"""
        return _ORDER_WORDS[direction, self.relation.type != "number"][0]

    def two_questions(self, one: str, other: str) -> str:
        """The lead-in to a question about both answers."""
        return f"{self.questions(one)[0]} Now ask the same about {other}."

    def ordering(self, direction: str) -> Ordering:
        """Predicates for "low" or "high"."""
        if given := self.english.low if direction == "low" else self.english.high:
            return given
        more, most, beyond = _ORDER_WORDS[direction, self.relation.type != "number"]
        return Ordering(
            comparative=f"has the {more} {self.noun}",
            superlative=f"has the {most} {self.noun}",
            beyond=f"has {with_article(self.noun)} {beyond} {{value}}",
        )

    def _relative(self, predicate: str) -> str:
        return predicate if predicate.startswith("whose ") else f"{self.that} {predicate}"

    def _asking_word(self, phrase: str) -> str:
        return "Who" if self.values_are_people and "name" not in phrase.split() else "What"

    def _telling_verb(self, phrase: str) -> str:
        return "Name" if self.relation.type in ("name", "person", "title") and "name" not in phrase.split() else "State"

    def _about(self, subject: str, patterns: Sequence[str], value: str = "{value}") -> list[str]:
        """A title or a description takes no "'s", and a subject with a clause of its own must come last."""
        described = not subject.startswith("{")
        if described or self._kind.titled:
            patterns = [pattern for pattern in patterns if not _POSSESSIVE.search(pattern)]
        else:
            patterns = [pattern for pattern in patterns if not _TWO_OFS.search(pattern)] or patterns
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
