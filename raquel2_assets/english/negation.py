"""Whether a row asserts what it mentions."""

import re
from collections.abc import Container
from typing import Literal

from raquel2_assets.english import lexicon, morphology
from raquel2_assets.english.sentences import SUBJECT, TITLE, Sentence, Span, split_sentences, tokens_at
from raquel2_assets.english.text import words as words_of

Factuality = Literal["stated", "denied", "hedged"]

_NOT_DENIALS = frozenset({"only", "just", "merely", "doubt", "surprisingly", "limited", "wonder", "stranger", "until"})
_CLAUSE_OPENERS = lexicon.PRONOUNS | lexicon.POSSESSIVES | {SUBJECT, TITLE, "there", "the", "and", "yet", "some", "one"}
_CONTRASTS = (("instead", "of"), ("rather", "than"), ("yet", "to"), ("far", "from"))
_HEARSAY = frozenset(
    {("some", "say"), ("some", "believe"), ("claimed", "that"), ("claims", "that")}
    | {(verb, "to") for verb in ("claimed", "claims", "believed", "thought", "reputed")}
)
_REQUESTS = frozenset({"you", "we", "one"})
_AFTER_VALUE = 5
_CORRECTS = re.compile(r", not (?!only|just)|\b(?:correct you|be (?:a|some) (?:mistake|confusion|misunderstanding))")


def is_negator(word: str) -> bool:
    """Of a token in lower case."""
    return word in lexicon.listed("negators") or word.endswith("n't")


def _denies(sentence: Sentence, at: int) -> bool:
    word = sentence.words[at]
    if is_negator(word) or word in lexicon.listed("denials"):
        return sentence.word(at + 1) not in _NOT_DENIALS and not (at and sentence.is_capitalized(at))
    return False


def _hedges(sentence: Sentence, at: int) -> bool:
    if sentence.words[at] == "would" and sentence.word(at - 1) in ("that", "it") and sentence.word(at + 1) == "be":
        return False
    if (sentence.words[at], sentence.word(at + 1)) in _HEARSAY:
        return True
    if sentence.words[at] not in lexicon.listed("hedges") or (at and sentence.is_capitalized(at)):
        return False
    # "Could you name..." asks, and "would go on to win" tells.
    return sentence.word(at + 1) not in _REQUESTS | {"later", "go", "eventually", "so", ","}


def factuality_at(sentence: Sentence, start: int, end: int, asked: Container[str] = ()) -> Factuality:
    """How the clause around these tokens treats them. A hedge that the question `asked` in does not count."""
    words = sentence.words
    if words[0] in ("if", "suppose", "imagine", "supposing", "assuming") or (
        sentence.word(end) == "or" and sentence.word(end + 1) not in lexicon.PREPOSITIONS
    ):
        return "hedged"
    for at in range(start - 1, -1, -1):
        word = words[at]
        if (word, sentence.word(at + 1)) in _CONTRASTS or (_denies(sentence, at) and (at or words[1] != ",")):
            return "denied"
        # 'Her best would be "Tides"' is polite, not unsure.
        polite = word in ("would", "should") and words[start] == TITLE and sentence.word(at + 1) != "have"
        if (_hedges(sentence, at) and not polite and word not in asked) or (word == "or" and at == start - 1):
            return "hedged"
        # A denial reaches into "it is not true that..." and "no one knows where...".
        if word in lexicon.CLAUSE_BREAKS and word not in ("that", "where", "when"):
            break
        if word in (",", "and", ":") and _opens_clause(sentence, at):
            break
    for at in range(end, min(len(words), end + _AFTER_VALUE)):
        if words[at] in (",", "and") or words[at] in lexicon.CLAUSE_BREAKS or words[at] in lexicon.PREPOSITIONS:
            break
        if _denies(sentence, at) and words[at] != "no":
            return "denied"
    return "stated"


def _opens_clause(sentence: Sentence, at: int) -> bool:
    following = sentence.word(at + 1)
    if sentence.words[at] == "and":
        return following in ("he", "she", "they", SUBJECT) or following in lexicon.AUXILIARIES
    if sentence.word(at - 1) in ("not", "never", "however"):
        return False
    return following in _CLAUSE_OPENERS or following in lexicon.PREPOSITIONS or morphology.is_verb(following)


def rejects_question(answer: list[Sentence]) -> bool:
    """The answer denies, corrects or cannot confirm what its question took for granted."""
    if not answer:
        return True
    first = answer[0]
    if (
        first.words[0] in lexicon.listed("corrections")
        or first.words[:2] == ["in", "fact"]
        or "actually" in first.words
    ):
        return True
    for at, word in enumerate(first.words):
        if _denies(first, at):
            return True
        if at > 2 and word in lexicon.CLAUSE_BREAKS:
            break
    return False


def asks_whether(question: Sentence) -> bool:
    """A yes/no question states nothing until it is answered. "Can you name..." is none."""
    return question.words[0] in lexicon.AUXILIARIES and question.word(1) not in _REQUESTS


def asks_sidelong(question: list[Sentence], telling: frozenset[str]) -> bool:
    """ "Which prize does she hope for?" has a prize as its answer, and she has not won it."""
    for sentence in question:
        words = sentence.words[: sentence.words.index(",", 3)] if "," in sentence.words[3:] else sentence.words
        if not telling.isdisjoint(words):
            return True
        if words[-2:] == ["like", "?"] and "does" in words:
            return True
    return False


def confirms(answer: list[Sentence]) -> bool:
    return bool(answer) and answer[0].words[0] in ("yes", "indeed", "absolutely", "certainly", "correct", "true")


_MAY_DOUBT = (
    lexicon.listed("negators", "denials", "hedges", "corrections")
    | {first for first, _ in (*_CONTRASTS, *_HEARSAY)}
    | {"or", "t", "fact", "supposing"}
)


def why_not_asserted(question: str, answer: str, span: Span, answers_it: bool = False) -> str | None:
    """The one test of whether a row states what stands in the span.

    `answers_it` says that the value means something only as the answer to this question, and so falls with its premise.
    """
    if span.field == "answer":
        around = words_of(f"{answer[: span.start]} {answer[span.end :]}")
        if _MAY_DOUBT.isdisjoint(around):
            return None
    asking, answering = split_sentences(question, "question"), split_sentences(answer, "answer")
    sentence, start, end = tokens_at(asking if span.field == "question" else answering, span)
    if span.field == "question" and (
        rejects_question(answering) or (asks_whether(sentence) and not confirms(answering))
    ):
        return "only the question has the value, and the answer does not grant it"
    if answers_it and (rejects_question(answering) or _CORRECTS.search(answer, 0, sentence.spans[-1][1])):
        return "the answer denies what the question takes for granted"
    factuality = factuality_at(sentence, start, end, set(words_of(question)) if answers_it else ())
    # Naming it again does not restore what the answer first denied.
    first = answer.find(answer[span.start : span.end]) if span.field == "answer" and span.end - span.start > 3 else -1
    if (
        0 <= first < span.start
        and factuality_at(*tokens_at(answering, Span("answer", first, first + span.end - span.start))) == "denied"
    ):
        factuality = "denied"
    return {"denied": "the row denies the value", "hedged": "the row supposes the value and does not state it"}.get(
        factuality
    )
