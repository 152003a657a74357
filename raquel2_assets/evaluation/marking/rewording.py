"""A phrase in other forms and another order: "a fall down the stairs", "had fallen down some stairs"."""

from raquel2_assets.evaluation.marking.passage import LINE, Passage
from raquel2_assets.evaluation.marking.question import Question
from raquel2_assets.evaluation.marking.values import Value
from raquel2_assets.evaluation.marking.words import GRAMMAR, OCCUPATIONS, cue, stem

_FILLER = GRAMMAR | cue("qualifiers")
_MIN_SHARE = 0.75
_MAX_EXTRA_WORDS = 2


def find_rewording(passage: Passage, value: Value, question: Question) -> range | None:
    """A short stretch of one sentence with most of the phrase's own words, and all its numbers in order."""
    if value.is_name or value.is_date or len(value.phrase) < 2 or value.phrase[-1] in OCCUPATIONS:
        return None
    needed = {stem(word) for word in value.phrase if word not in _FILLER and word not in question.words}
    if len(needed) < 2:
        return None
    numbers = [word for word in value.phrase if word in needed and word[0].isdigit()]
    width = len(value.phrase) + _MAX_EXTRA_WORDS + len(needed) // 2
    hits = [(at, root) for at, root in enumerate(map(stem, passage.words)) if root in needed]
    for first, (start, _) in enumerate(hits):
        near = [(at, root) for at, root in hits[first : first + width] if at < start + width]
        roots, end = [root for _, root in near], near[-1][0] + 1
        if len(set(roots)) < _MIN_SHARE * len(needed) or [root for root in roots if root in numbers] != numbers:
            continue
        is_opposite = "non" in passage.words[start:end] and "non" not in value.phrase
        if not is_opposite and max(passage.breaks[start + 1 : end]) < LINE:
            return range(start, end)
    return None
