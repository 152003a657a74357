"""Kinds of entity: subjects that are asked the same questions are of one kind."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from raquel2_assets.benchmarks.relations import DEFAULT_KIND, EntityKind
from raquel2_assets.english.lexicon import FUNCTION_WORDS, LISTS, listed, word_list
from raquel2_assets.english.morphology import can_be, is_only_verb, is_plural
from raquel2_assets.english.names import NameIndex
from raquel2_assets.english.text import match_key, words
from raquel2_assets.english.tokens import SLOT
from raquel2_assets.facts.questions.asked import Meaning, concept, meaning
from raquel2_assets.facts.questions.forms import are_plain_words, looks_like_person
from raquel2_assets.facts.subjects.placement import SourceQuestion

_PERSONAL = re.compile(r"(?:^|[.!,] )(?:[Hh]e|[Ss]he|[Hh]is|[Hh]er)\b")
_CALLED = re.compile(r"(?:^|[.!,] )(?:[Tt]he|[Tt]his) ([a-z]+)(?:['’]s| (?:is|was|has|had|[a-z]+(?:ed|s))\b)")
_MAJORITY = 0.8
_OPENING_CHARACTERS = 200

Questions = list[SourceQuestion]
_Item = TypeVar("_Item")


@dataclass
class Kind:
    groups: list[Questions] = field(default_factory=list)
    spellings: dict[str, str] = field(default_factory=dict)
    """Each subject's name, by its lower case."""
    name: str = DEFAULT_KIND
    impersonal: bool = False
    """Plainly not people."""
    entity: EntityKind = field(default_factory=EntityKind)

    def article(self, subject: str) -> str:
        return "the" if self.entity.definite else self.spellings.get(subject.lower(), subject)[: -len(subject)].strip()

    def fits(self, question: SourceQuestion) -> bool:
        """Whether the question has room for an article, if its subject takes one: "an adult X" has none."""
        before = question.shape.partition(SLOT)[0].lower().split()[-1:]
        if question.placed.article or question.kind or not before or not self.article(question.placed.subject):
            return True
        return before[0] in FUNCTION_WORDS - {"a", "an"} or is_only_verb(before[0])

    def suits(self, questions: Sequence[SourceQuestion]) -> bool:
        """A one-off question must stay as it was written: "UK rivers", though others have "the UK"."""
        if len(subjects_of(questions)) != 1:
            return any(map(self.fits, questions))
        first = questions[0]
        return bool(first.kind) or (
            first.placed.article == self.article(first.placed.subject) and first.shape[0] != SLOT
        )

    @property
    def questions(self) -> Questions:
        return [question for group in self.groups for question in group]


def subjects_of(questions: Iterable[SourceQuestion]) -> set[str]:
    return {question.placed.subject.lower() for question in questions}


def cluster_by_subjects(
    items: Iterable[_Item], subjects: Callable[[_Item], set[str]], min_share: float = 0
) -> list[list[_Item]]:
    """Each item joins the earlier cluster that has most of its subjects, if that has `min_share` of them."""
    clusters: list[list[_Item]] = []
    cluster_of: dict[str, int] = {}
    for item in items:
        own = subjects(item)
        shared = Counter(cluster_of[subject] for subject in own if subject in cluster_of)
        number = min(shared, key=lambda number: (-shared[number], number), default=None)
        if number is None or shared[number] < min_share * len(own):
            number = len(clusters)
            clusters.append([])
        clusters[number].append(item)
        for subject in own:
            cluster_of.setdefault(subject, number)
    return clusters


def find_kinds(questions: Questions) -> list[Kind]:
    """A subject that no repeated question has belongs to no kind."""
    alike: dict[Meaning, Questions] = defaultdict(list)
    for question in questions:
        # "What is X?" can be asked of anything.
        alike[meaning(question.shape) if question.asked.concepts else frozenset({question.text})].append(question)
    groups = sorted(alike.values(), key=lambda group: -len(subjects_of(group)))
    kinds = [Kind(own) for own in cluster_by_subjects(groups, subjects_of) if len(subjects_of(own[0])) > 1]
    # Kinds grow apart where each question is put to only some subjects, and may turn out to share many.
    joined = cluster_by_subjects(kinds, lambda kind: subjects_of(kind.questions), min_share=1 / 3)
    kinds = [Kind([group for kind in parts for group in kind.groups]) for parts in joined]
    known = subjects_of(question for kind in kinds for question in kind.questions)
    heads: dict[str, list[str]] = defaultdict(list)
    index = NameIndex({question.placed.subject for question in questions if question.placed.subject.lower() in known})
    for question in questions:
        for mention in index.mentions(question.row.answer[:_OPENING_CHARACTERS]):
            if mention.name not in question.row.question and mention.name != question.placed.subject:
                heads[mention.name.lower()].append(question.asked.head or question.asked.want)
    for kind in kinds:
        _describe(kind, heads)
    return kinds


def _describe(kind: Kind, heads: dict[str, list[str]]) -> None:
    questions = kind.questions
    written: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for question in questions:
        placed = question.placed
        # An article before "the film X" says nothing of X, nor does a capital at the start of a question.
        weight = 0.01 if question.kind or placed.shape[0] == SLOT or _is_modified(placed.shape) else 1
        written[placed.subject.lower()][placed.article, placed.subject] += weight  # type: ignore[assignment]
    usual = {key: min(seen, key=lambda form: (-seen[form], form)) for key, seen in written.items()}
    definite = all(article == "the" for article, _ in usual.values())
    kind.spellings = {key: name if definite else f"{article} {name}".strip() for key, (article, name) in usual.items()}

    nouns: dict[str, set[str]] = defaultdict(set)
    personal = set()
    for question in questions:
        key = question.placed.subject.lower()
        called = _CALLED.search(question.row.answer)
        if question.kind:
            nouns[question.kind].add(key)
        elif called and called[1] in listed("kind_nouns") and called[1] not in question.shape:
            nouns[called[1]].add(key)
        if _PERSONAL.search(question.row.answer) or listed("personal_words").intersection(words(question.shape)):
            personal.add(key)
    for key, (_, name) in usual.items():
        personal |= {key} if "person" in heads.get(key, ()) and looks_like_person(name) else set()
        for noun in (*heads.get(key, ()), _own_noun(name)):
            if noun in listed("kind_nouns"):
                nouns[noun].add(key)
    noun = _agreed_noun(nouns, len(usual)) or _shared_word(list(usual))
    people = sum(looks_like_person(name) for _, name in usual.values()) >= 0.6 * len(usual)
    # Animals are born, and ships are "she", as people are.
    asked = {word for question in questions for word in question.asked.concepts}
    animal_words = len(asked & set(map(concept, LISTS["kinds"]["animal"].split())))
    if definite or are_plain_words([name for _, name in usual.values()]) or animal_words > people:
        people, personal = False, set()
    person = noun in listed("person_nouns") or (noun is None and people and len(personal) * 3 >= len(usual))
    if noun is None and not person:
        noun = _noun_by_questions(kind)
    kind.impersonal = not person and not personal and (noun is not None or not people)
    quoted = {question.placed.subject.lower() for question in questions if question.placed.quoted}
    titled = not person and not definite and (len(quoted) * 2 >= len(usual) or noun in listed("titled_nouns"))
    kind.entity = EntityKind(
        noun=noun or ("person" if person else None), person=person, titled=titled, definite=definite
    )


def _is_modified(shape: str) -> bool:
    return bool(re.search(rf"\b(?:[Tt]he|an?) (?:\w+ )?{SLOT}", shape)) and f" of {SLOT}" not in shape


def _shared_word(names: list[str]) -> str | None:
    """ "order", of "order 1001" and "order 1002"; "river", where most names hold it."""
    counts = Counter(word for name in names for word in {name.split()[0], name.split()[-1]} if " " in name)
    for word in sorted(word for word, count in counts.items() if count >= max(0.7 * len(names), 2)):
        numbered = all(name.removeprefix(word)[1:2].isdigit() for name in names)
        if word in listed("kind_nouns") or (numbered and can_be(word, "NOUN")):
            return word
    return None


def _noun_by_questions(kind: Kind) -> str | None:
    """What has a director and a running time is a film."""
    groups = [group for group in kind.groups if len(subjects_of(group)) > 1]
    asked = {word for group in groups for question in group for word in question.asked.concepts}
    hits = {noun: len(asked & set(map(concept, cues.split()))) for noun, cues in LISTS["kinds"].items()}
    first, second = sorted(hits, key=lambda noun: -hits[noun])[:2]
    return first if hits[first] >= 2 and hits[first] > hits[second] else None


def _own_noun(name: str) -> str:
    if match_key(name) in word_list("countries"):
        return "country"
    if name.split()[-1].lower().strip(".") in ("inc", "ltd", "llc", "plc", "corp", "gmbh"):
        return "company"
    found = re.match(r"(?:[a-z]+ )?([a-z]+) (?:between|with) ", name)
    return found[1] if found else ""


def _agreed_noun(nouns: dict[str, set[str]], subject_count: int) -> str | None:
    """A noun that a fair share of the subjects get, with none of them better described by a rival."""
    if not nouns:
        return None
    noun = min(nouns, key=lambda noun: (-len(nouns[noun]), noun))
    rivals = {subject for other, subjects in nouns.items() if other != noun for subject in subjects} - nouns[noun]
    fair = len(nouns[noun]) * 4 >= subject_count and not is_plural(noun)
    same = set(nouns) <= {"film", "movie"} or set(nouns) <= {"team", "club"} or set(nouns) <= {"company", "firm"}
    return noun if fair and (same or len(nouns[noun]) >= _MAJORITY * (len(nouns[noun]) + len(rivals))) else None
