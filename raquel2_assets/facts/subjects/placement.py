"""Each row's subject: the one that its question names, unless the source's subject column knows better."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from raquel2_assets.english.lexicon import ASSOCIATES, AUXILIARIES
from raquel2_assets.english.text import content_words, words
from raquel2_assets.english.tokens import SLOT
from raquel2_assets.facts.candidates import Row
from raquel2_assets.facts.questions.asked import Asked, read_asked
from raquel2_assets.facts.questions.forms import looks_like_person
from raquel2_assets.facts.subjects.compounds import find_compounds
from raquel2_assets.facts.subjects.slots import NameFinder, Placed, find_slots, place
from raquel2_assets.facts.subjects.topics import Topics

FOLLOWING_ON = "Following on from “"
_PRONOUN = re.compile(r"\b(?:(his|its|their|her(?= \w))|he|she|they|it|him|her|this (?:person|one))\b")
_BARE_ATTRIBUTE = re.compile(r"(?:(?:What|Who) (?:is|was|are|were) the )?(?:[\w-]+ ){0,2}[\w-]+\??")


@dataclass(slots=True)
class SourceQuestion:
    """A row's question, or one part of it."""

    row: Row
    text: str
    """Tidied, with the subject in it."""
    placed: Placed
    shape: str
    """As a direct question, with a slot for the subject and without the noun in `kind`."""
    kind: str | None
    """What the question calls its subject: "film"."""
    asked: Asked
    alone: bool
    """The row asks nothing else."""


def place_all(asking: list[tuple[Row, str]], topics: Topics) -> list[Placed | None]:
    """`asking` pairs each row with its tidied question."""
    answers = {question: row.answer for row, question in asking}
    finder = NameFinder(list(answers))
    guessed = find_compounds(answers, finder)
    compounds = set(guessed)
    guessed |= find_slots([question for question in answers if question not in guessed], finder)
    shapes, uses = Counter(found.shape for found in guessed.values()), Counter(topics.of_row.values())
    by_topic: dict[int, Placed] = {}
    for row, question in asking:
        topic, guess = topics.of_row.get(row.qa_index), guessed.get(question)
        is_one_off = guess is None or (shapes[guess.shape] == 1 and question not in compounds)
        if topic and not row.subject and uses[topic] > 1 and (found := _on_topic(question, topic, guess, is_one_off)):
            by_topic[row.qa_index] = found
    labels: dict[str, set[str]] = defaultdict(set)
    named: dict[str, Counter[str]] = defaultdict(Counter)
    for row, question in asking:
        if row.subject:
            labels[question].add(row.subject)
            if (guess := guessed.get(question)) and _is_named(question, guess) and row.subject not in question:
                named[row.subject][guess.subject] += 1
    names = _names_of_labels(named)
    return [
        _place_labelled(question, row.subject, names.get(row.subject), guessed.get(question), len(labels[question]) > 1)
        if row.subject
        else by_topic.get(row.qa_index) or guessed.get(question)
        for row, question in asking
    ]


def _on_topic(question: str, topic: str, guess: Placed | None, is_one_off: bool) -> Placed | None:
    """Where no other question shows the slot, it is the one whom many rows are about."""
    named = re.search(rf"(?<![\w-]){re.escape(topic)}(?![\w-]| [A-Z])", question)
    if named and is_one_off and not (guess and topic in guess.subject and not guess.subject.endswith("'s")):
        return place(question, *named.span())
    return None if named or _is_named(question, guess) or " it" in question else _at_pronoun(question, topic)


def _at_pronoun(question: str, subject: str) -> Placed | None:
    if not (pronoun := _PRONOUN.search(question)):
        return None
    before = re.sub(r"\b(do|are) $", lambda verb: "does " if verb[1] == "do" else "is ", question[: pronoun.start()])
    return Placed(before + (f"{SLOT}'s" if pronoun[1] else SLOT) + question[pronoun.end() :], subject)


def place_follow_up(question: str, first: Placed) -> Placed | None:
    """A later part of a question. Unless it surely asks about the same subject, it keeps the first part before it."""
    subject, earlier = first.subject, read_asked(first.shape)
    if (at := question.find(subject)) >= 0:
        return place(question, at, at + len(subject))
    if pronoun := _PRONOUN.search(question):
        of_thing = not looks_like_person(subject) and earlier.want in ("person", "time", "year", "number", "place")
        sure = of_thing if pronoun[0] in ("it", "its") else ASSOCIATES.isdisjoint(words(first.shape)) and not of_thing
        if (sure or pronoun[0] == "their") and (found := _at_pronoun(question.replace(" there?", "?"), subject)):
            return first._replace(shape=found.shape)
    elif _BARE_ATTRIBUTE.fullmatch(question) and read_asked(question).want == "identifier" == earlier.want:
        return first._replace(shape=f"{question.rstrip('?')} of {SLOT}?")
    if AUXILIARIES.isdisjoint(words(question)):
        return None
    return first._replace(shape=f"{FOLLOWING_ON}{first.shape}”, {question[0].lower()}{question[1:]}")


def _is_named(question: str, guess: Placed | None) -> bool:
    return guess is not None and not guess.subject.islower() and " " in question


def _names_of_labels(named: dict[str, Counter[str]]) -> dict[str, str]:
    """Where the column holds keys ("E17"), the name that each one's rows use, with the key if two share it."""
    usual = {}
    for label, counts in named.items():
        name, count = min(counts.items(), key=lambda item: (-item[1], -len(item[0]), item[0]))
        if count * 2 > counts.total() and content_words(name).isdisjoint(content_words(label)):
            usual[label] = name
    holders = Counter(usual.values())
    return {label: name if holders[name] == 1 else f"{name} ({label})" for label, name in usual.items()}


def _place_labelled(question: str, label: str, name: str | None, guess: Placed | None, shared: bool) -> Placed | None:
    """The label counts where the question names that subject or none; it may also be a mere topic."""
    subject, named = name or label, _is_named(question, guess)
    is_part = guess and named and label not in question and content_words(guess.subject) <= content_words(subject)
    if guess and (guess.subject.lower() == label.lower() or is_part):
        return guess._replace(subject=subject)
    at = question.lower().find(label.lower()) if len(question.lower()) == len(question) else -1
    end = at + len(label)
    if at >= 0 and not (question[at - 1 : at].isalnum() or question[end : end + 1].isalnum()):
        return place(question, at, end)._replace(subject=subject)
    if not named and (found := _at_pronoun(question, subject)):
        return found
    if named or not shared:
        return guess
    if _BARE_ATTRIBUTE.fullmatch(question):
        return Placed(f"{question.rstrip('?')} of {SLOT}?", subject)
    return Placed(f"For {SLOT}, {question[0].lower()}{question[1:]}", subject)
