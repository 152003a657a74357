"""A list: which of the right items a reply gives, and how many wrong ones."""

from raquel2_assets.evaluation.marking.answer_types.choice import restates
from raquel2_assets.evaluation.marking.answer_types.value import is_rival, may_be_rival
from raquel2_assets.evaluation.marking.doc import COLON
from raquel2_assets.evaluation.marking.matcher import Mention, Role
from raquel2_assets.evaluation.marking.parsing import ParsedReply
from raquel2_assets.evaluation.marking.reply import refuses
from raquel2_assets.evaluation.marking.words import ARTICLES, COMMON, GRAMMAR, SCALES, TOPICS, is_number

_MAX_MENTIONS = 500


def listed(reply: ParsedReply, size: int, is_refusal: bool) -> tuple[int, int]:
    """How many different right and wrong items are given. The matcher's first `size` values are the right ones."""
    if reply.matcher.offered:
        picked = _picked(reply, is_refusal)
        right = sum(index < size for index in picked)
        firsts = [mention for mention in reply.targets[:8] if mention.index in picked]
        items = (item for first in firsts for item in reply.series(first).items if item.start > first.start)
        return right, len(picked) - right + len({item.start for item in items if item.role in (Role.NAME, Role.TITLE)})
    asserted = filter(reply.is_asserted, reply.targets[:_MAX_MENTIONS])
    given = [mention for mention in asserted if "or" not in reply.series(mention).conjunctions]
    if not given:
        return 0, 0
    extras = {
        tuple(word for word in reply.words[mention.start : mention.end] if word not in GRAMMAR)
        for mention in reply.mentions[:_MAX_MENTIONS]
        if _is_extra(reply, mention, given[:8]) and reply.is_asserted(mention)
    }
    return len({mention.index for mention in given}), len(extras)


def _is_extra(reply: ParsedReply, other: Mention, given: list[Mention]) -> bool:
    """Whether it is offered as one more item, and not as a remark on one."""
    doc, index, said = reply.doc, given[0].index, " ".join(reply.words[other.start : other.end])
    items = reply.series(other).items
    item = next((item for item in items if item.start <= other.start < item.end), other)
    if not other.role.is_new or not item.role.is_new or (other.role is Role.WORDS and item.role is not Role.WORDS):
        return False
    if other.end == len(doc.words) and any(" ".join(v.phrase).startswith(said) for v in reply.matcher.values):
        return False  # The limit on length ended the reply in the middle of a right item.
    if any(item.role is Role.TARGET for item in items):
        is_joined = other.role is Role.KNOWN and bool(reply.series(other).conjunctions)
        return is_joined or other.role in (Role.NAME, Role.TITLE) or may_be_rival(reply, other, index)
    if _is_bullet(reply, other) and any(_is_bullet(reply, mention) for mention in given):
        return other.role is not Role.NUMBER and ":" not in doc.gaps[other.end][-2:]
    if other.role is Role.NUMBER or "(" in doc.gaps[other.start] or not may_be_rival(reply, other, index):
        return False
    is_sure = is_rival(reply, other, index)
    if not reply.matcher.values[index].is_name:
        return is_sure and (len(items) > 1 or _lead(reply, other) == _lead(reply, given[0]))
    opening = given[0].start - (doc.before(given[0].start) in ARTICLES and doc.is_capital(given[0].start - 1))
    is_quoted = other.role is Role.TITLE and doc.gaps[opening].endswith(('"', "'", "*"))
    is_remark = doc.before(other.start) in ("for", "in", "by", "at", "from")
    return ((is_sure or is_quoted) and not is_remark) or any(_is_parallel(reply, other, m) for m in given)


def _is_bullet(reply: ParsedReply, mention: Mention) -> bool:
    at = mention.start - (reply.doc.before(mention.start) in ARTICLES)
    _, newline, indent = reply.doc.gaps[at].rpartition("\n")
    return bool(newline or not at) and indent.lstrip()[:2] in ("- ", "* ", "• ")


def _lead(reply: ParsedReply, mention: Mention) -> str:
    """The last word before it that is no article."""
    before = reply.doc.before(mention.start)
    return reply.doc.before(mention.start - 1) if before in ("the", "a", "an", "also") else before


def _is_parallel(reply: ParsedReply, other: Mention, mention: Mention) -> bool:
    """Whether two names end alike, as two prizes do, or the same verb goes with both."""
    words = reply.words
    if other.role is Role.WORDS or words[other.end - 1] == words[mention.end - 1]:
        return other.role is not Role.WORDS and not reply.question.asks_for_people
    if lead := _lead(reply, other):
        return lead == _lead(reply, mention) and (lead not in GRAMMAR or lead in ("is", "for"))
    following = [word for word in words[other.end : other.end + 3] if word != "also"][:2]
    is_subject = bool(reply.doc.after(other.end)) and following == words[mention.end : mention.end + 2]
    return is_subject or (reply.is_bare(other) and reply.is_bare(mention) and reply.breaks[other.end] != COLON)


def _picked(reply: ParsedReply, is_refusal: bool) -> set[int]:
    """Of the options that the question offers."""
    named = [mention for mention in reply.targets[:_MAX_MENTIONS] if not restates(reply, mention)]
    if is_refusal:  # "I know nothing of A, B and C" picks none of them.
        named = [m for m in named if not refuses(reply.doc.quote(reply.sentence(m).start, reply.sentence(m).stop))]
    verdicts = [(mention.index, _qualifies(reply, mention)) for mention in named]
    picked = {index for index, qualifies in verdicts if qualifies}
    excluded = {index for index, qualifies in verdicts if not qualifies}
    if not picked and not is_refusal and _says_all(reply):
        return set(range(len(reply.matcher.values))) - excluded
    return picked - excluded


def _says_all(reply: ParsedReply) -> bool:
    words = reply.words
    at = next((at for at, word in enumerate(words) if word in ("all", "everyone", "both")), None)
    if at is None or reply.negations(reply.clause(at, at + 1)) > ("except" in words):
        return False
    return words[at] != "both" or len(reply.matcher.values) == 2


def _qualifies(reply: ParsedReply, mention: Mention) -> bool:
    """Whether what is said of the option meets the condition: not "born after 1970" or "in 1982" for "before 1970"."""
    if reply.is_denied(mention):
        return False
    start, end = reply.span(mention)
    stop = reply.clause(start, end).stop
    if stop == end and "(" in reply.doc.gaps[end]:
        stop = reply.clause(end, end + 1).stop
    options = {at for m in reply.within(range(end, stop)) if m.index >= 0 for at in range(m.start, m.end)}
    said = [reply.words[at] for at in range(end, stop) if at not in options]
    asked, at = reply.question.doc, reply.question.comparison
    limit = None if at is None else next(filter(is_number, asked.words[at : at + 4]), None)
    if at is None or limit is None:  # "Was born in Oslo" fails where the question asks who was born in Lima.
        content = [word for word in said if word not in COMMON]
        if not content or not any(word in TOPICS or reply.question.is_cue(word) for word in said):
            return True
        names = reply.question.words - reply.question.prose_words
        return content[-1] in reply.question.words or not names.isdisjoint(content)
    scale, wants_high = SCALES[asked.words[at]]
    for word in said:
        if word in SCALES and SCALES[word][0] == scale:
            return SCALES[word][1] == wants_high
        if is_number(word) and len(word) >= len(limit) - 1:
            return word != limit and (float(word) > float(limit)) == wants_high
    return True
