"""Each row's subject: the one that its question names, unless the source's subject column knows better."""

import re
from collections import Counter, defaultdict

from raquel2_assets.english.text import content_words
from raquel2_assets.english.tokens import SLOT
from raquel2_assets.facts.candidates import Row
from raquel2_assets.facts.subjects.compounds import find_compounds
from raquel2_assets.facts.subjects.slots import NameFinder, Placed, find_subjects, place

_PRONOUN = re.compile(r"\b(?:(his|its|their|her(?= \w))|he|she|it|him|her|this (?:person|one))\b")
_BARE_ATTRIBUTE = re.compile(r"(?:(?:What|Who) (?:is|was|are|were) the )?(?:[\w-]+ ){0,2}[\w-]+\??")


def place_all(asking: list[tuple[Row, str]]) -> list[Placed | None]:
    """`asking` pairs each row with its tidied question."""
    answers = {question: row.answer for row, question in asking}
    finder = NameFinder(list(answers))
    guessed = find_compounds(answers, finder)
    guessed |= find_subjects([question for question in answers if question not in guessed], finder)
    labels: dict[str, set[str]] = defaultdict(set)
    named: dict[str, Counter[str]] = defaultdict(Counter)
    for row, question in asking:
        if row.subject:
            labels[question].add(row.subject)
            if (guess := guessed.get(question)) and _is_named(question, guess):
                named[row.subject][guess.subject] += 1
    names = _names_of_labels(named)
    return [
        _place_labelled(question, row.subject, names.get(row.subject), guessed.get(question), len(labels[question]) > 1)
        if row.subject
        else guessed.get(question)
        for row, question in asking
    ]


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
    if guess and (
        guess.subject.lower() == label.lower() or (named and content_words(guess.subject) <= content_words(subject))
    ):
        return guess._replace(subject=subject)
    at = question.lower().find(label.lower()) if len(question.lower()) == len(question) else -1
    end = at + len(label)
    if at >= 0 and not (question[at - 1 : at].isalnum() or question[end : end + 1].isalnum()):
        return place(question, at, end)._replace(subject=subject)
    if not named and (pronoun := _PRONOUN.search(question)):
        slot = f"{SLOT}'s" if pronoun[1] else SLOT
        return Placed(f"{question[: pronoun.start()]}{slot}{question[pronoun.end() :]}", subject)
    if named or not shared:
        return guess
    if _BARE_ATTRIBUTE.fullmatch(question):
        return Placed(f"{question.rstrip('?')} of {SLOT}?", subject)
    return Placed(f"For {SLOT}, {question[0].lower()}{question[1:]}", subject)
