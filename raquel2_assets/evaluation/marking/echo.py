"""A reply that repeats the question, or goes on to ask another."""

from raquel2_assets.evaluation.marking.passage import Passage
from raquel2_assets.evaluation.marking.question import Question
from raquel2_assets.evaluation.marking.words import AUXILIARIES, COMMON


def without_echo(answer: Passage, question: Question) -> Passage:
    """Less the question said again, and all from the first new question on."""
    asked, words = question.passage.words, answer.words
    if "?" not in answer.text and not any(words[:3] == sentence[:3] for sentence in question.sentences):
        return answer
    start = len(asked) if words[: len(asked)] == asked else 0
    kept: list[str] = []
    for span in answer.sentences():
        span = range(max(span.start, start), span.stop)
        said = words[span.start : span.stop]
        if not said or any(said == sentence[: max(len(said), 4)] for sentence in question.sentences):
            continue
        if "?" in answer.gaps[span.stop] and len(said) > 4 and not _is_title(answer, span.stop):
            if kept:
                break
            if said[0] in COMMON and (said[0] not in AUXILIARIES or question.words.issuperset(said[3:])):
                continue
        kept.append(
            answer.gaps[span.start][-1:].strip(".?!") + answer.quote(span.start, span.stop) + answer.gaps[span.stop]
        )
    return Passage("".join(kept))


def _is_title(passage: Passage, end: int) -> bool:
    return passage.gaps[end].startswith(('?"', "?*", "?'", "?,"))
