"""One value: a reply that states it is right, unless it denies it or offers rivals."""

from itertools import filterfalse

from raquel2_assets.evaluation.marking.doc import ASIDE
from raquel2_assets.evaluation.marking.gazetteer import BUILT_IN_KINDS, COUNTRY, REGION
from raquel2_assets.evaluation.marking.matcher import Mention, Role
from raquel2_assets.evaluation.marking.parsing import ParsedReply
from raquel2_assets.evaluation.marking.question import ASKS_FOR_SEVERAL
from raquel2_assets.evaluation.marking.words import AUXILIARIES, COMMON, cue, is_year

_CORRECTIONS, _ALIASES = cue("corrections"), cue("aliases")
_GUESSES = cue("alternatives") | {"either", "could", "might", "may"}
# These keep a reply that loops from costing quadratic time.
_MAX_TRIES, _MAX_RIVALS = 20, 100
# So many rivals beside the value are a spray of guesses in any sentence, and two are in a sentence of nothing else.
_SPRAY = 4


def gives_value(reply: ParsedReply) -> bool:
    stated = [m for m in reply.targets[:_MAX_TRIES] if not reply.is_denied(m) and not _is_bound(reply, m)]
    # Describing each candidate afterwards does not choose one.
    if not stated or ("or" in reply.series(stated[0]).conjunctions and is_sprayed(reply, stated[0])):
        return False
    rivals = [other for other in reply.mentions[:_MAX_RIVALS] if may_be_rival(reply, other, stated[0].index)]
    return any(not is_sprayed(reply, m) and not any(_outranks(reply, other, m) for other in rivals) for m in stated)


def concludes_otherwise(conclusion: ParsedReply, is_explicit: bool) -> bool:
    """Whether a conclusion that lacks the value gives another answer, and is not just a remark."""
    if conclusion.targets:
        return is_explicit
    rivals = (other for other in conclusion.mentions if may_be_rival(conclusion, other, 0))
    other = next(filterfalse(conclusion.is_denied, rivals), None)
    if other is None or not (is_explicit or is_rival(conclusion, other, 0)):
        return False
    is_answer = _has_topic(conclusion, other) or "answer" in conclusion.words[max(other.start - 4, 0) : other.start]
    return conclusion.is_bare(other) or (is_answer and other.role is not Role.WORDS)


def is_rival(reply: ParsedReply, other: Mention, index: int) -> bool:
    """Whether it is surely another value of the same kind."""
    value = reply.matcher.values[index]
    if other.role is Role.DATE:
        return value.is_date
    if other.role is Role.NUMBER:
        word = reply.words[other.start]
        if word in reply.question.words:
            return False
        return is_year(word) if value.is_year or value.is_date else value.number is not None
    return other.role is Role.KNOWN and bool(other.kinds & reply.matcher.gazetteer.kinds_of(value.phrase))


def may_be_rival(reply: ParsedReply, other: Mention, index: int) -> bool:
    """Whether it looks like the value, and nothing shows it to be of another kind."""
    value = reply.matcher.values[index]
    if not other.role.is_new or is_rival(reply, other, index):
        return other.role.is_new
    if value.number or value.is_date:
        return False
    kinds = reply.matcher.gazetteer.kinds_of(value.phrase)
    if other.role is Role.KNOWN:
        return not kinds and not other.kinds & {COUNTRY, REGION}
    if other.role is Role.WORDS:
        return not value.is_name or not reply.doc.has_case
    starts_item = value.is_name or not reply.doc.before(other.start)
    return other.role in (Role.NAME, Role.TITLE) and starts_item and COUNTRY not in kinds


def is_sprayed(reply: ParsedReply, mention: Mention, other_answers: int = 0) -> bool:
    """Whether it is one candidate of several. "Lima, Peru" and "the patella, or kneecap" are one answer each.

    `other_answers` is how many more values the question asks for.
    """
    series, value = reply.series(mention), reply.matcher.values[mention.index]
    others = [item for item in series.items if item.index != mention.index]
    is_either = "or" in series.conjunctions
    rivals = [item for item in others if may_be_rival(reply, item, mention.index)]
    if is_either:  # Another target is a rival then, and so is the 3 of "3 or 4 June".
        rivals += [item for item in others if item.index >= 0 or (value.is_date and item.role is Role.NUMBER)]
    if not rivals:
        return False
    first, last, sentence = series.items[0], series.items[-1], reply.sentence(mention)
    lead = reply.words[max(sentence.start, first.start - 4) : first.start]
    is_guess = not _GUESSES.isdisjoint([*lead, *reply.words[first.start : last.start]])
    is_bare = COMMON.issuperset([*reply.words[sentence.start : first.start], *reply.words[last.end : sentence.stop]])
    if is_either:
        if is_guess or any(is_rival(reply, item, mention.index) for item in rivals):
            return True
        is_slashed = "/" in reply.doc.gaps[first.end]
        is_gloss = len(rivals) == 1 and (not is_bare if is_slashed else reply.breaks[first.end] >= ASIDE)
        return not is_gloss and _ALIASES.isdisjoint(lead) and (value.is_name or is_bare or len(rivals) > 1)
    if ASKS_FOR_SEVERAL.search(reply.question.doc.text) and not other_answers:
        return False
    extra = len(rivals) - other_answers
    is_sure = any(_is_rival_by_facts(reply, item, mention.index) or item.role is Role.NUMBER for item in rivals)
    is_within = len(rivals) == 1 and not series.conjunctions and COUNTRY in rivals[0].kinds  # England, United Kingdom.
    if is_sure and (value.is_name or value.number) and not is_within:
        return extra > 0
    is_answer = is_bare or is_guess or (bool(series.conjunctions) and _has_topic(reply, first))
    return extra >= (2 if is_answer else _SPRAY)


def _is_rival_by_facts(reply: ParsedReply, other: Mention, index: int) -> bool:
    return bool(other.kinds & reply.matcher.gazetteer.kinds_of(reply.matcher.values[index].phrase) - BUILT_IN_KINDS)


def _is_bound(reply: ParsedReply, mention: Mention) -> bool:
    """Whether a time is only one end of a range: "before 1967"."""
    value, doc = reply.matcher.values[mention.index], reply.doc
    if not value.is_year and not value.is_date:
        return False
    before = doc.before(mention.start)
    is_range = len(doc.words) == 2 and all(map(is_year, doc.words))
    return is_range or before in {"before", "after", "between", "under", "over"} - reply.question.words


def _outranks(reply: ParsedReply, other: Mention, mention: Mention) -> bool:
    """Whether the rival is the reply's answer, and the value only a remark: "born in Oslo, and lives in Lima"."""
    doc, is_earlier = reply.doc, other.start < mention.start
    is_sure = is_rival(reply, other, mention.index)
    if not reply.are_apart(*((other, mention) if is_earlier else (mention, other))) or not reply.is_asserted(other):
        return False
    same_lead = all(doc.before(max(other.start - n, 0)) == doc.before(max(mention.start - n, 0)) for n in (0, 1))
    if other.role is Role.WORDS and not same_lead:
        return False
    if not other.start and (reply.is_bare(other) or reply.words[other.end] in ("although", "though", "but")):
        return ":" not in doc.gaps[other.end] and not reply.cues(mention)
    if not _has_topic(reply, other) and not (_is_rival_by_facts(reply, other, mention.index) and reply.cues(other)):
        return False
    if reply.is_off_topic(mention):
        return is_sure or doc.after(other.end) not in AUXILIARIES
    if not reply.cues(mention) and not reply.is_bare(mention):
        return is_sure or doc.before(other.start) == doc.before(mention.start)
    if not same_lead:
        return False
    subject, own_subject = (reply.within(reply.clause(m.start, m.end))[0].role for m in (other, mention))
    if is_earlier:
        return subject is Role.GIVEN or own_subject is not Role.GIVEN
    is_of_another = own_subject in (Role.NAME, Role.KNOWN) and subject is Role.GIVEN
    return is_of_another or not _CORRECTIONS.isdisjoint(reply.words[mention.end : other.start])


def _has_topic(reply: ParsedReply, mention: Mention) -> bool:
    return bool(reply.question.topics) and not reply.question.topics.isdisjoint(reply.topics(mention))
