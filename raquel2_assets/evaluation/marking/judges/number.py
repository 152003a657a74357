"""A count or an amount: which of a reply's numbers is its answer?"""

from raquel2_assets.evaluation.marking.mentions import Mention, Role
from raquel2_assets.evaluation.marking.passage import LINE
from raquel2_assets.evaluation.marking.reading import Reading
from raquel2_assets.evaluation.marking.words import AUXILIARIES, GRAMMAR, SCALES, UNITS, cue, is_number, is_year

_BOUNDS = cue("bounds")
_CONCLUSIONS = cue("conclusions")
_SET_MARKERS = cue("set_markers")
_MAX_NUMBERS = 50


def stated_number(reading: Reading, unit: str | None) -> Mention | None:
    """The number that the reply gives as its answer, among all those in its working."""
    numbers = [mention for mention in reading.mentions if mention.role in (Role.SOUGHT, Role.NUMBER)][:_MAX_NUMBERS]
    offered = [mention for mention in numbers if _is_amount(reading, mention) and not reading.is_denied(mention)]
    return max(offered, key=lambda mention: _weight(reading, mention, unit, mention is offered[0]), default=None)


def is_the_number(reading: Reading, mention: Mention | None, unit: str | None) -> bool:
    if mention is None or mention.role is not Role.SOUGHT:
        return False
    numbers = [item for item in reading.series(mention).items if item.role is Role.NUMBER]
    return len(numbers) < 2 and is_exact(reading, mention, unit)


def _is_amount(reading: Reading, mention: Mention) -> bool:
    """Not a year, the "one" of "one of the finest", or the 3 of "2 of these 3"."""
    passage, question, at = reading.passage, reading.question, mention.start
    word, before, after = reading.words[at], passage.before(at), passage.after(at + 1)
    if mention.role is not Role.SOUGHT and is_year(word) and "," not in passage.written[at] and after not in UNITS:
        wanted = reading.search.values[0].number or ""
        return len(wanted) == 4 and before not in ("in", "since") and word not in question.words
    earlier = passage.before(at - 1) if before in ("the", "all", "her", "his", "their") else before
    if earlier in _SET_MARKERS and (word in question.words or earlier != "of" or _follows_number(reading, at)):
        return False
    if earlier == "of" and reading.breaks[at - 1 - (earlier != before)] >= LINE:
        return False
    if before == "the" and after not in UNITS and "-" not in passage.gaps[at + 1]:
        return False
    if passage.gaps[at] == "/":
        return False
    if word in question.words and before in SCALES:
        return False
    if passage.written[at].lower() != "one":
        return True
    if before in ("no", "the", "each", "every", "which", "this", "that", "any") or after == "another":
        return False
    if not after and before not in GRAMMAR and passage.before(at - 1) in ("a", "an") and before != "single":
        return False  # "The prize is a famous one."
    if after != "of" or before in ("only", "just", "exactly"):
        return True
    described = reading.words[at + 2 : at + 5]
    is_praise = any(word == "most" or (word.endswith("est") and len(word) > 3) for word in described)
    is_example = (
        "is" in described[1:] and reading.words[at + 5 : at + 6] != ["named"] and reading.mention_at(at + 6) is not None
    )
    return not is_praise and not is_example and before not in AUXILIARIES and before != "as"


def _follows_number(reading: Reading, at: int) -> bool:
    return any(is_number(word) or word == "none" for word in reading.words[max(at - 4, 0) : at])


def _weight(reading: Reading, mention: Mention, unit: str | None, is_first: bool) -> int:
    """Of equal weights the first counts."""
    at = mention.start
    opens = at == 0 and reading.breaks[mention.end] and not is_number("".join(reading.words[1:2]))
    if is_first and (opens or reading.is_bare(mention) or (at == 0 and ":" in reading.passage.gaps[1])):
        return 4
    clause = reading.clause(at, mention.end)
    following = reading.words[at + 1 : min(at + 4, clause.stop)]
    lead = reading.words[max(clause.start - 1, 0) : at]
    if "=" in reading.passage.gaps[at] or not _CONCLUSIONS.isdisjoint([*lead, *following]):
        is_operand = (
            any(sign in reading.passage.gaps[mention.end] for sign in "+-−=×")
            and not reading.breaks[mention.end] >= LINE
        )
        is_operand = is_operand or any(sign in reading.passage.gaps[at].strip() for sign in ("+", "×", "- "))
        return 1 if is_operand and is_number("".join(reading.words[mention.end : mention.end + 1])) else 3
    if reading.is_off_topic(mention) or following[1:2] == ["old"]:
        return 0
    if unit in following[:1] or any(reading.question.is_cue(word) for word in following):
        return 2
    return 0 if following and following[0] not in GRAMMAR else 1


def is_exact(reading: Reading, mention: Mention, unit: str | None) -> bool:
    """Not "2 or 3", "more than 2", or 2 of another unit."""
    value, words = reading.search.values[mention.index], reading.words
    after = reading.passage.after(mention.end)
    if unit and after in UNITS and after != unit:
        return False
    before = reading.passage.before(mention.start)
    is_bound = before in _BOUNDS or words[max(mention.start - 2, 0) : mention.start] == ["up", "to"]
    if is_bound and value.phrase == value.forms[0] and before not in reading.question.words:
        return False
    following = words[mention.end + (after in UNITS or after in reading.question.prose_words - GRAMMAR) :][:3]
    if following[:1] in (["or"], ["to"]) and any(is_number(word) or word in SCALES for word in following[1:]):
        return False
    earlier = words[max(mention.start - 3, 0) : mention.start]
    return not (before in ("or", "to") and any(map(is_number, earlier)) and not any(map(is_year, earlier)))
