"""One value: it must be asserted, alone, and before any other answer."""

from raquel2_assets.evaluation.marking.entities import COUNTRY, REGION
from raquel2_assets.evaluation.marking.mentions import Mention, Role
from raquel2_assets.evaluation.marking.passage import COMMA, LINE
from raquel2_assets.evaluation.marking.reading import Reading
from raquel2_assets.evaluation.marking.words import AUXILIARIES, TOPICS, cue, is_year

_MAX_RIVALS = 100
_CORRECTIONS = cue("corrections")
_MAX_TRIES = 20  # Mentions of the value that are weighed. It keeps a loop from costing quadratic time.


def gives_value(reading: Reading) -> bool:
    for mention in reading.sought[:_MAX_TRIES]:
        if reading.is_asserted(mention) and not _is_bound(reading, mention) and not _is_overruled(reading, mention):
            earlier = reading.within(range(mention.start))[:_MAX_RIVALS]
            return not is_sprayed(reading, mention) and not any(_preempts(reading, m, mention) for m in earlier)
    return False


def is_rival(reading: Reading, other: Mention, index: int) -> bool:
    """Whether it is surely another value of the same kind."""
    value = reading.search.values[index]
    if other.role is Role.DATE:
        return value.is_date
    if other.role is Role.NUMBER:
        word = reading.words[other.start]
        if word in reading.question.words:
            return False
        return is_year(word) if value.is_year or value.is_date else value.number is not None
    return other.role is Role.KNOWN and bool(other.kinds & reading.search.entities.kinds_of(value.phrase))


def may_be_rival(reading: Reading, other: Mention, index: int) -> bool:
    """Whether it looks like the value, and nothing shows it to be of another kind."""
    value = reading.search.values[index]
    if is_rival(reading, other, index):
        return True
    if value.number or value.is_date:
        return False
    kinds = reading.search.entities.kinds_of(value.phrase)
    if other.role is Role.KNOWN:
        return not kinds and not other.kinds & {COUNTRY, REGION}
    if other.role is Role.WORDS:
        return not value.is_name or not reading.passage.has_case
    starts_item = reading.breaks[other.start] >= LINE or value.is_name or not reading.passage.before(other.start)
    return other.role in (Role.NAME, Role.TITLE) and starts_item and COUNTRY not in kinds


def is_sprayed(reading: Reading, mention: Mention, in_row: bool = False) -> bool:
    """Whether it is one candidate of several. "Lima, Peru" and "a nurse and a poet" are one answer each."""
    series = reading.series(mention)
    value = reading.search.values[mention.index]
    others = [item for item in series.items if item.index != mention.index]
    if "or" in series.conjunctions and others:
        return True
    others = [item for item in others if may_be_rival(reading, item, mention.index)]
    if not value.is_name and not value.number:
        return len(others) > 1 + in_row
    if any(is_rival(reading, item, mention.index) for item in others):
        return True
    is_pair = bool(series.conjunctions) and not in_row and reading.breaks[series.items[-1].end] >= COMMA
    return len(others) > (0 if is_pair else 1 + in_row)


def _is_bound(reading: Reading, mention: Mention) -> bool:
    value = reading.search.values[mention.index]
    is_time = value.is_year or value.is_date
    return is_time and reading.passage.before(mention.start) in ("before", "after", "between")


def _preempts(reading: Reading, other: Mention, mention: Mention) -> bool:
    """Whether something earlier was the answer, so that the value is only an afterthought."""
    if not may_be_rival(reading, other, mention.index) or not reading.are_apart(other, mention):
        return False
    if not reading.is_asserted(other):
        return False
    is_sure = is_rival(reading, other, mention.index)
    if reading.is_bare(other) or (not other.start and reading.words[other.end] in ("although", "though", "but")):
        return (is_sure or other.role is not Role.WORDS) and ":" not in reading.passage.gaps[other.end]
    if other.role is Role.WORDS or not (cues := reading.cues(other)):
        return False
    if _lead(reading, other) == _lead(reading, mention):
        return True
    if not is_sure and reading.passage.after(other.end) in AUXILIARIES:
        return False
    own_cues = reading.cues(mention)
    return cues > own_cues if is_sure else not own_cues and not reading.is_bare(mention)


def _lead(reading: Reading, mention: Mention) -> list[str]:
    return reading.words[max(mention.start - 2, 0) : mention.start]


def _is_overruled(reading: Reading, mention: Mention) -> bool:
    """Whether the value was a remark, a rumour or someone else's, and the reply goes on to its real answer."""
    subject = next(iter(reading.within(reading.clause(mention.start, mention.end))), mention)
    is_of_another = subject.role in (Role.NAME, Role.KNOWN) and reading.passage.after(subject.end) in AUXILIARIES
    for other in reading.within(range(mention.end, mention.end + 30)):
        is_parallel = _lead(reading, other)[-1:] == _lead(reading, mention)[-1:]
        if is_parallel and may_be_rival(reading, other, mention.index) and reading.is_asserted(other):
            clause = reading.clause(other.start, other.end)
            if is_of_another and reading.within(clause)[0].role is Role.GIVEN:
                return True
            is_aside = not reading.cues(mention) and not reading.is_bare(mention) and other.role is not Role.WORDS
            if is_aside and reading.are_apart(mention, other) and _is_on_topic(reading, clause):
                return True
            between = reading.words[mention.end : other.start]
            if "but" in between and not _CORRECTIONS.isdisjoint(between) and reading.cues(other):
                return True
    return False


def _is_on_topic(reading: Reading, clause: range) -> bool:
    return any(TOPICS.get(reading.words[at]) in reading.question.topics for at in clause)
