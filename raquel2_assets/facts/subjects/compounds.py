"""Questions in which several names vary: "... the contract between A and B"."""

import re
from collections import defaultdict

from raquel2_assets.english.lexicon import FUNCTION_WORDS
from raquel2_assets.english.morphology import verb_tags
from raquel2_assets.english.text import match_key
from raquel2_assets.english.tokens import SLOT, tokenize
from raquel2_assets.facts.subjects.slots import NameFinder, Placed, place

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


def find_compounds(answers: dict[str, str], finder: NameFinder) -> dict[str, Placed]:
    """The subjects of those questions, given with an answer each, whose wording returns with several other names."""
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
