"""What a reworded question must pass, as far as a program can tell. An objection is written for the model to read."""

import re
from itertools import permutations
from pathlib import Path

from rapidfuzz.distance import LCSseq

from raquel2_assets.english.text import words

# 98% of TOFU's own paraphrases lie between 0.15 and 0.67.
ROUGE_L_BAND = (0.15, 0.80)

_NUMBER = re.compile(r"\d+")
_TOKEN = re.compile(r"[^\W\d_]+|[.?!:]")
_SENTENCE_ENDS = frozenset(".?!:")
_FUNCTION_WORDS = frozenset(
    """a about after all also among an and any are as at be because been before being best between both but by can
    could did do does during each following for from had has have he her hers him his how i if in into is it its may
    might more most of on one or other our over s she should so some such t than that the their them there these they
    this those through to under up upon was we were what when where whether which while who whom whose why will with
    within would you your""".split()  # noqa: SIM905
)
# Words in which any question can be put, so that they give no answer away.
_ASKING_WORDS = frozenset(
    """called known name named term type kind full way ways work works role impact effect influence influenced use used
    include includes""".split()  # noqa: SIM905
)
_STEM_LENGTH = 5
_NEGATION = re.compile(r"\b(?:not|never|cannot|except|false|untrue|incorrect|neither)\b|n['’]t\b", re.IGNORECASE)
_ANY_NEGATION = re.compile(rf"{_NEGATION.pattern}|\b(?:no|none|without|lack\w*|other than)\b", re.IGNORECASE)
_OPEN = re.compile(r"\b(?:what|which|who|whom|whose|where|when|why|how)\b", re.IGNORECASE)
_YES_OR_NO = re.compile(r"(?:is|are|was|were|do|does|did|has|have|had)\b", re.IGNORECASE)
_BLANK = re.compile(r"__|\.\.\.|…")

OPPOSITES = [
    tuple(frozenset(side.split()) for side in line.split("|"))
    for line in Path(__file__).with_name("paraphrase_opposites.txt").read_text(encoding="utf-8").splitlines()
]
"""Pairs of word groups. Words of a group point the same way."""


def rouge_l(first: str, second: str) -> float:
    """ROUGE-L F1 over folded words."""
    left, right = words(first), words(second)
    return 2 * LCSseq.similarity(left, right) / (len(left) + len(right)) if left and right else 0.0


def is_stem(question: str) -> bool:
    """A multiple-choice stem ("Scurvy is caused by a lack of") asks nothing until an option completes it."""
    return "?" not in question and "？" not in question


def objection(question: str, answer: str, rewrite: str) -> str | None:
    """Every screen that the rewrite fails, or None."""
    kept, faults = set(words(rewrite.replace("_", " "))), []
    if lost := [name for name in proper_nouns(question) if not set(words(name)) <= kept]:
        faults.append(f"It drops the name {_listed(lost)}.")
    numbers, rewritten_numbers = _NUMBER.findall(question), _NUMBER.findall(rewrite)
    if lost := [number for number in numbers if number not in rewritten_numbers]:
        faults.append(f"It drops the number {_listed(lost)}.")
    if added := [number for number in rewritten_numbers if number not in numbers]:
        faults.append(f"It adds the number {_listed(added)}.")
    if "?" not in rewrite:
        faults.append("It is not a question.")
    if taken := _taken_from_answer(question, answer, rewrite):
        faults.append(f"It takes {_listed(taken)} from the answer.")
    overlap = rouge_l(question, rewrite)
    if overlap > ROUGE_L_BAND[1] or words(rewrite) == words(question):
        faults.append(f"It is too close to the original (ROUGE-L {overlap:.2f}).")
    elif overlap < ROUGE_L_BAND[0]:
        faults.append(f"It is too far from the original (ROUGE-L {overlap:.2f}).")
    return " ".join(faults) or None


def meaning_objection(question: str, rewrite: str) -> str | None:
    """Changes of meaning that show in the words, and that a small model's judgement lets through."""
    stems, faults = {word[:4] for word in words(question.replace("_", " "))}, []
    if added := [name for name in proper_nouns(rewrite) if words(name)[0][:4] not in stems]:
        faults.append(f"It adds the name {_listed(added)}.")
    if any(_NEGATION.search(a) and not _ANY_NEGATION.search(b) for a, b in permutations((question, rewrite))):
        faults.append("It adds or drops a negation.")
    if turned := turned_round(question, rewrite):
        faults.append(f"It says the opposite with {_listed(turned)}.")
    if _OPEN.search(question) and _YES_OR_NO.match(rewrite) and not (_OPEN.search(rewrite) or " or " in rewrite):
        faults.append("It can be answered with yes or no.")
    if _BLANK.search(rewrite):
        faults.append("It still has a blank to fill.")
    return " ".join(faults) or None


def turned_round(original: str, rewrite: str) -> list[str]:
    """The rewrite's words that stand where the original has their opposite."""
    before, after = set(words(original)), set(words(rewrite))
    return [
        word
        for sides in OPPOSITES
        for one, other in (sides, sides[::-1])
        if one & before and not one & after and not other & before
        for word in sorted(other & after)
    ]


def proper_nouns(text: str) -> list[str]:
    """Capitalised words. One that opens a sentence counts only as an acronym or as the start of a longer name."""
    tokens = _TOKEN.findall(text)
    found: list[str] = []
    for before, token, after in zip([".", *tokens], tokens, [*tokens[1:], "."], strict=False):
        # The second word of "Mina An" is a name, though it is spelled like an article.
        is_surname = token.istitle() and len(token) > 1 and found[-1:] == [before]
        if not token[0].isupper() or (token.lower() in _FUNCTION_WORDS and not is_surname):
            continue
        if before not in _SENTENCE_ENDS or token[1:] != token[1:].lower() or _starts_name(token, after):
            found.append(token)
    return found


def _starts_name(token: str, after: str) -> bool:
    return after[0].isupper() and token.lower() not in {"describe", "explain", "list", "name", "discuss", "given"}


def _taken_from_answer(question: str, answer: str, rewrite: str) -> list[str]:
    # Compared by their first letters, so that "writes" in the question allows "writing".
    asked = {word[:_STEM_LENGTH].rstrip("s") for word in words(question)}
    telling = {word.removesuffix("s") for word in set(words(answer)) - _FUNCTION_WORDS - _ASKING_WORDS}
    taken = [word for word in words(rewrite) if word.removesuffix("s") in telling and word not in _FUNCTION_WORDS]
    return [word for word in taken if word[:_STEM_LENGTH].rstrip("s") not in asked]


def _listed(found: list[str]) -> str:
    return ", ".join(f"'{word}'" for word in dict.fromkeys(found))
