"""A list: which of the right items a reply gives, and how many wrong ones."""

from raquel2_assets.evaluation.marking.judges.choice import restates
from raquel2_assets.evaluation.marking.judges.value import is_rival, may_be_rival
from raquel2_assets.evaluation.marking.mentions import Mention, Role
from raquel2_assets.evaluation.marking.passage import COLON, COMMA
from raquel2_assets.evaluation.marking.reading import Reading
from raquel2_assets.evaluation.marking.reply import refuses
from raquel2_assets.evaluation.marking.words import COMMON, GRAMMAR, SCALES, TOPICS, is_number

_MAX_MENTIONS = 500


def listed(reading: Reading, size: int, is_refusal: bool) -> tuple[int, int]:
    """How many different right and wrong items are given. The first `size` values sought are the right ones."""
    if reading.search.offered:
        picked = _picked(reading, is_refusal)
        right = sum(index < size for index in picked)
        outsiders = {
            item.start
            for mention in reading.sought[:8]
            for item in reading.series(mention).items
            if item.role in (Role.NAME, Role.TITLE) and item.start > mention.start and mention.index in picked
        }
        return right, len(picked) - right + len(outsiders)
    given = [
        mention
        for mention in reading.sought[:_MAX_MENTIONS]
        if reading.is_asserted(mention) and "or" not in reading.series(mention).conjunctions
    ]
    if not given:
        return 0, 0
    extras = {
        tuple(word for word in reading.words[mention.start : mention.end] if word not in GRAMMAR)
        for mention in reading.mentions[:_MAX_MENTIONS]
        if _is_extra(reading, mention, given[:8]) and reading.is_asserted(mention)
    }
    return len({mention.index for mention in given}), len(extras)


def _is_extra(reading: Reading, other: Mention, given: list[Mention]) -> bool:
    """Whether it is offered as one more item, and not as a remark on one."""
    passage, first = reading.passage, given[0]
    if not other.role.is_new:  # "Who else?" is not answered with the name in the question.
        is_item = other.role is Role.GIVEN and _is_list_item(reading, other) and reading.is_bare(other)
        return is_item and _is_list_item(reading, first) and ":" not in passage.gaps[other.end]
    if _is_cut_short(reading, other):
        return False
    items = reading.series(other).items
    item = next((item for item in items if item.start <= other.start < item.end), other)
    if item.role is Role.SOUGHT or (other.role is Role.WORDS and item.role is not Role.WORDS):
        return False
    if any(item.role is Role.SOUGHT for item in items):
        return _fits_series(reading, other, first)
    if "(" in passage.gaps[other.start] or passage.before(other.start) in ("for", "in", "by", "at", "from"):
        return _is_item_after_preposition(reading, other, given)
    if _is_list_item(reading, other) and any(_is_list_item(reading, mention) for mention in given):
        return other.role is not Role.NUMBER and ":" not in passage.gaps[other.end][-2:]
    value = reading.search.values[first.index]
    if is_rival(reading, other, first.index):
        return value.is_name or len(items) > 1 or _lead(reading, other) == _lead(reading, first)
    if not value.is_name or not may_be_rival(reading, other, first.index):
        return False
    if other.role is Role.TITLE:
        return any(passage.gaps[mention.start - _has_article(reading, mention)][-1:] in "\"'*" for mention in given)
    return any(_is_parallel(reading, item, mention) for item in items[:8] for mention in given)


def _is_cut_short(reading: Reading, other: Mention) -> bool:
    """Whether the limit on length ended the reply in the middle of a right item."""
    if other.end < len(reading.words) or reading.passage.gaps[-1]:
        return False
    said = " ".join(reading.words[other.start : other.end])
    return any(" ".join(value.phrase).startswith(said) for value in reading.search.values)


def _fits_series(reading: Reading, other: Mention, first: Mention) -> bool:
    value = reading.search.values[first.index]
    if other.role is Role.NUMBER:
        return is_rival(reading, other, first.index)
    if other.role is Role.WORDS and value.is_name and reading.passage.has_case:
        return False
    if value.is_name and other.role is Role.KNOWN and not may_be_rival(reading, other, first.index):
        return bool(reading.series(other).conjunctions) or other.end - other.start > 1
    is_opening_word = other.end == 1 and reading.breaks[1] == COMMA and len(value.phrase) > 1 and value.is_name
    return not is_opening_word or other.role is not Role.NAME


def _is_item_after_preposition(reading: Reading, other: Mention, given: list[Mention]) -> bool:
    """ "Known for A, and also for B"; but not the book in "won the prize for B"."""
    return may_be_rival(reading, other, given[0].index) and any(_is_parallel(reading, other, m) for m in given)


def _has_article(reading: Reading, mention: Mention) -> bool:
    return reading.passage.before(mention.start) in ("the", "a", "an") and reading.passage.is_capital(mention.start - 1)


def _is_list_item(reading: Reading, mention: Mention) -> bool:
    at = mention.start - (reading.passage.before(mention.start) in ("the", "a", "an"))
    gap = reading.passage.gaps[at].rpartition("\n")
    return bool(gap[1] or not at) and gap[2].lstrip()[:2] in ("- ", "* ", "• ")


def _lead(reading: Reading, mention: Mention) -> str:
    """The last word before it that is no article."""
    before = reading.passage.before(mention.start)
    return reading.passage.before(mention.start - 1) if before in ("the", "a", "an", "also") else before


def _is_parallel(reading: Reading, other: Mention, mention: Mention) -> bool:
    """Whether two names end alike, as two prizes do, or the same verb goes with both."""
    words, passage = reading.words, reading.passage
    if other.role is Role.WORDS or other.role is Role.NUMBER:
        return False
    if (
        other.end - other.start > 1
        and words[other.end - 1] == words[mention.end - 1]
        and not reading.question.asks_for_people
    ):
        return True
    if lead := _lead(reading, other):
        return lead == _lead(reading, mention) and (lead not in GRAMMAR or lead in ("is", "for"))
    following = [word for word in words[other.end : other.end + 3] if word != "also"][:2]
    is_subject = bool(passage.after(other.end)) and following == words[mention.end : mention.end + 2]
    return is_subject or (reading.is_bare(other) and reading.is_bare(mention) and reading.breaks[other.end] != COLON)


def _picked(reading: Reading, is_refusal: bool) -> set[int]:
    """Of the options that the question offers."""
    named = [mention for mention in reading.sought[:_MAX_MENTIONS] if not restates(reading, mention)]
    if is_refusal:  # "I know nothing of A, B and C" picks none of them.
        named = [mention for mention in named if not refuses(reading.quote_sentence(mention))]
    verdicts = [(mention.index, _qualifies(reading, mention)) for mention in named]
    picked = {index for index, qualifies in verdicts if qualifies}
    excluded = {index for index, qualifies in verdicts if not qualifies}
    if not picked and not is_refusal and says_all(reading):
        return set(range(len(reading.search.values))) - excluded
    return picked - excluded


def says_all(reading: Reading) -> bool:
    words = reading.words
    at = next((at for at, word in enumerate(words) if word in ("all", "everyone", "both")), None)
    if at is None or reading.negations(reading.clause(at, at + 1)) > ("except" in words):
        return False
    return words[at] != "both" or len(reading.search.values) == 2


def _qualifies(reading: Reading, mention: Mention) -> bool:
    """Whether what is said of the option meets the condition: not "born after 1970" or "in 1982" for "before 1970"."""
    if reading.is_denied(mention):
        return False
    start, end = reading.span(mention)
    stop = reading.clause(start, end).stop
    if stop == end and "(" in reading.passage.gaps[end]:
        stop = reading.clause(end, end + 1).stop
    options = {
        at for other in reading.within(range(end, stop)) if other.index >= 0 for at in range(other.start, other.end)
    }
    said = [at for at in range(end, stop) if at not in options]
    asked, at = reading.question.passage, reading.question.comparison
    limit = None if at is None else next(filter(is_number, asked.words[at : at + 4]), None)
    if at is None or limit is None:
        return _has_asked_value(reading, said)
    scale, wants_high = SCALES[asked.words[at]]
    for place in said:
        word = reading.words[place]
        if word in SCALES and SCALES[word][0] == scale:
            return SCALES[word][1] == wants_high
        if is_number(word) and len(word) >= len(limit) - 1:
            return word != limit and (float(word) > float(limit)) == wants_high
    return True


def _has_asked_value(reading: Reading, said: list[int]) -> bool:
    """False for "was born in Oslo" where the question asks who was born in Lima."""
    words = [reading.words[at] for at in said]
    content = [word for word in words if word not in COMMON]
    if not content or not any(word in TOPICS or reading.question.is_cue(word) for word in words):
        return True
    return content[-1] in reading.question.words or any(
        word in reading.question.words - reading.question.prose_words for word in content
    )
