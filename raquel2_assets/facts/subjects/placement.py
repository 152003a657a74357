"""Each row's subject: the one that its question names, unless the source's subject column knows better."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from raquel2_assets.english.lexicon import ASSOCIATES, AUXILIARIES, FUNCTION_WORDS
from raquel2_assets.english.morphology import verb_tags
from raquel2_assets.english.text import content_words, match_key, words
from raquel2_assets.english.tokens import SLOT, tokenize
from raquel2_assets.facts.candidates import Row
from raquel2_assets.facts.questions.asked import Asked, read_asked
from raquel2_assets.facts.questions.forms import looks_like_person
from raquel2_assets.facts.subjects.slots import NameFinder, Placed, find_slots, place
from raquel2_assets.facts.subjects.topics import Topics

FOLLOWING_ON = "Following on from “"
_PRONOUN = re.compile(r"\b(?:(his|its|their|her(?= \w))|he|she|they|it|him|her|this (?:person|one))\b")
_BARE_ATTRIBUTE = re.compile(r"(?:(?:What|Who) (?:is|was|are|were) the )?(?:[\w-]+ ){0,2}[\w-]+\??")
RELATIONSHIP = f"What is the relationship of {SLOT}?"
"""The shape of every question on how one person is related to another. Its subject is "A to B"."""
_MIN_ROWS = 3
_Spans = list[tuple[int, int]]
_NUMERIC_DATE = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{2,4}")
_HEAD = re.compile(r"\bthe ((?:[a-z-]+ ){1,2})(between|with|from) $")
_LINK = re.compile(r" (?:and|to|vs?\.?|versus|against|as of|on|dated) |, which [a-z]+ (?:from|on|in) ")
_OWNED = re.compile(r"(?:What|Who) (?:is|was|are|were) the [a-z -]+ of $")
_SETTING = re.compile(r" (?:in|based on|under|according to|as per|on|for) the [a-z]")
_PERSON = r"([A-Z][\w.-]*(?:['’][A-Z]\w+)?(?: (?:[a-z]{2,3} )?[A-Z][\w.'’-]*?){0,3})"
_KINSHIP = r"(?:family )?(?:relation(?:ship)?|kinship)"
_HOW_RELATED = re.compile(
    rf"(?:Who|How|What(?: {_KINSHIP})?) (?:is|was) (?:the {_KINSHIP} of )?{_PERSON}"
    rf"(?: related|['’]s {_KINSHIP})? to {_PERSON}\?"
    rf"|{_PERSON} (?:is|was) {_PERSON}['’]s\W*_*\W*"
)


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
    guessed = _find_compounds(answers, finder)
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


def _find_compounds(answers: dict[str, str], finder: NameFinder) -> dict[str, Placed]:
    """Subjects where several names vary, as in "the contract between A and B". `answers` has each question's."""
    by_skeleton: dict[tuple[str, ...], dict[str, _Spans]] = defaultdict(dict)
    for question in answers:
        if re.search(r" (?:between|with|from|vs?\.?|versus|against) ", question):
            tokens = tokenize(question)
            spans = [(tokens[name.first].start, tokens[name.stop - 1].end) for name in finder.names(question, tokens)]
            spans = sorted(spans + [token[2:] for token in tokens if _NUMERIC_DATE.fullmatch(token.text)])
            if len(spans) > 1:
                edges = [0, *(edge for span in spans for edge in span), len(question)]
                rest = tuple(question[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
                by_skeleton[rest][question] = spans
    placed: dict[str, Placed] = {}
    for group in by_skeleton.values():
        if len(group) >= _MIN_ROWS:
            placed |= _place_group(group, answers)
    # "Who is A to B?" is about the pair, in that order.
    pairs = {q: " to ".join(filter(None, found.groups())) for q in answers if (found := _HOW_RELATED.fullmatch(q))}
    if len(pairs) >= _MIN_ROWS:
        placed |= {question: Placed(RELATIONSHIP, pair) for question, pair in pairs.items()}
    return placed


def _place_group(group: dict[str, _Spans], answers: dict[str, str]) -> dict[str, Placed]:
    fillers = {question: [question[start:end] for start, end in spans] for question, spans in group.items()}
    sample, spans = min(group.items())
    varying = [slot for slot in range(len(spans)) if len({names[slot] for names in fillers.values()}) > 1]
    if not varying:
        return {}
    first = varying[0]
    start, end = spans[first]
    owned = _OWNED.fullmatch(sample[:start]) and _SETTING.match(sample[end:])
    if owned and len(varying) > 1 and _first_name_decides(fillers, first, answers):
        return {q: place(f"{q[: own[first][1]]}?", *own[first]) for q, own in group.items()}
    # One party may be the same throughout, and is still part of the subject.
    linked = [n for n in range(len(spans) - 1) if _LINK.fullmatch(sample[spans[n][1] : spans[n + 1][0]])]
    pair = next((n for n in linked if n in varying or n + 1 in varying), None)
    if pair is None or any(slot not in (pair, pair + 1) for slot in varying):
        return {}
    lead = _head_length(sample[: spans[pair][0]])
    if not lead and sample[spans[pair][1] : spans[pair + 1][0]].strip(" .") not in ("and", "v", "vs", "versus"):
        return {}
    placed = {q: place(q, own[pair][0] - lead, own[pair + 1][1]) for q, own in group.items()}
    return {q: found._replace(subject=found.subject.replace(", which ", " that ")) for q, found in placed.items()}


def _head_length(before: str) -> int:
    """The length of "contract between ", unless that noun is the very thing asked for ("the distance between")."""
    head = _HEAD.search(before)
    if not head or re.fullmatch(r"(?:What|Who) (?:is|was|are|were) ", before[: head.start()]):
        return 0
    words = head[1].split()
    if FUNCTION_WORDS.intersection(words) or "VBN" in verb_tags(words[-1]):
        return 0
    return len(before) - head.start(1)


def _first_name_decides(fillers: dict[str, list[str]], slot: int, answers: dict[str, str]) -> bool:
    """Whether the other names are only a setting: a party has one address, whichever contract is named."""
    values: dict[str, list[str]] = defaultdict(list)
    for question, names in fillers.items():
        answer = answers[question]
        for other in names:
            answer = answer.replace(other, SLOT)
        values[names[slot]].append(match_key(answer))
    if any(len(set(stated)) > 1 for stated in values.values()):
        return False
    named_twice = all(names[slot] in names[slot + 1 :] for names in fillers.values())
    return named_twice or any(len(stated) > 1 for stated in values.values())
