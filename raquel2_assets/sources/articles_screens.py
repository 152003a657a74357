"""What a question that a model wrote from a passage must pass, as far as a program can tell."""

import re
from collections.abc import Iterable

from raquel2_assets.english.text import content_words, match_key, words
from raquel2_assets.sources.articles_cleaning import CUES, sentences

MOST_ANSWER_WORDS = 8
MOST_UNSUPPORTED = 1 / 3
"""The share of a question's words that may be missing from the answer's sentences and the opening one."""
_MOST_COUNT_WORDS = 4
_NAME = re.compile(r"(?<=[\s\"“‘'(])[^\W\d_][\w-]*")
_PRONOUN = re.compile(r"\b(?:he|she|they|his|her|their|him|them)\b")
_NUMBER = re.compile(r"\d+")


def evidence(answer: str, question: str, passage: str) -> str | None:
    """The sentence that holds the answer, after the one before it. Of several, the one most like the question."""
    found = [sentence for line in passage.splitlines() for sentence in sentences(line)]
    wanted, asked = match_key(answer), content_words(question)
    holding = [at for at, sentence in enumerate(found) if wanted and f" {wanted} " in f" {match_key(sentence)} "]
    if not holding:
        return None
    best = max(holding, key=lambda at: len(asked & content_words(found[at])))
    return " ".join(found[max(0, best - 1) : best + 1])


def with_symbols(answer: str, passage: str) -> str:
    """A model drops the sign from "$225m" and "40%"."""
    found = re.findall(rf"[$£€¥]?(?<![\w.]){re.escape(answer)}(?!\w|\.\d)%?", passage)
    return found[0] if len(set(found)) == 1 else answer


def fault(question: str, answer: str, passage: str) -> str | None:
    """Why the pair cannot stand as a QA row, or None."""
    names = [name for name in _NAME.finditer(question) if not name[0].islower() and name[0] != "I"]
    around, pronoun = evidence(answer, question, passage), _PRONOUN.search(question)
    if not question.endswith("?"):
        return "it is not a question"
    if around is None:
        return "the document does not contain the answer"
    if len(answer.split()) > MOST_ANSWER_WORDS:
        return f"the answer has more than {MOST_ANSWER_WORDS} words"
    if question.startswith("How many") and len(answer.split()) > _MOST_COUNT_WORDS:
        return "the answer is more than the number that the question asks for"
    if CUES["open_ended"].search(question) and not re.search(r"\d|^[A-Z]\S*(?: \S+){0,3}$", answer):
        return "the question could be answered in many ways"
    if CUES["negative"].search(question):
        return "a question about what is not so has no one answer"
    if content_words(answer) <= set(words(question)):
        return "the question holds its answer"
    if CUES["vague"].search(answer) and not (answer.istitle() and len(answer.split()) > 2) and answer != "US":
        return "the answer means nothing away from the document"
    if CUES["leaning"].search(question) or (pronoun and names and pronoun.start() < names[0].start()):
        return "the question leans on the document or its date"
    if not names:
        return "the question names nothing, so it has no one answer"
    named = {word for name in names for word in words(name[0])}
    if _stems(named) - _stems(words(passage)) or set(_NUMBER.findall(question)) - set(_NUMBER.findall(passage)):
        return "the question has a name or number that the document lacks"
    # A wrong pair mostly joins an answer from one sentence to a question from another.
    told = _stems(w for w in words(question) if len(w) > 3 and w not in named and not CUES["asking"].search(w))
    if len(told - _stems(words(f"{sentences(passage.splitlines()[0])[0]} {around}"))) > MOST_UNSUPPORTED * len(told):
        return "the sentences around the answer do not say what the question says"
    return None


def _stems(found: Iterable[str]) -> set[str]:
    return {word.removesuffix("ed").removesuffix("s")[:4] for word in found}


def agree(answer: str, second: str) -> bool:
    """One answer is the other with a few words more: "Brandvold" and "Ilsa Brandvold"."""
    shorter, longer = sorted((content_words(answer), content_words(second)), key=len)
    return bool(shorter) and shorter <= longer and len(longer) <= 2 * len(shorter) + 2
