"""A count or an amount: which of a reply's numbers is its answer?"""

from raquel2_assets.evaluation.marking.answer_types.listing import listed
from raquel2_assets.evaluation.marking.doc import LINE
from raquel2_assets.evaluation.marking.matcher import Matcher, Mention, Role
from raquel2_assets.evaluation.marking.parsing import ParsedReply
from raquel2_assets.evaluation.marking.question import parse_question
from raquel2_assets.evaluation.marking.values import read_value
from raquel2_assets.evaluation.marking.words import AUXILIARIES, GRAMMAR, SCALES, UNITS, cue, is_number, is_year

_BOUNDS, _CONCLUSIONS, _SET_MARKERS = cue("bounds"), cue("conclusions"), cue("set_markers")
_COUNTING_WORDS = {"none": 0, "neither": 0, "nobody": 0, "single": 1, "once": 1, "both": 2, "twice": 2}
_MAX_NUMBERS = 50
# How surely a number is the answer, by what stands around it.
_OF_SOMETHING_ELSE, _UNMARKED, _BY_QUESTION, _CONCLUDING, _ALONE = range(5)


def stated_number(reply: ParsedReply, unit: str | None, is_closed: bool) -> Mention | None:
    """The number that the reply gives as its answer, among all those in its working.

    A count is easy to hit by chance, so only its likeliest number counts. An open answer needs only to be as likely
    as any other number, or to open the reply's account.
    """
    numbers = [mention for mention in reply.mentions if mention.role in (Role.TARGET, Role.NUMBER)][:_MAX_NUMBERS]
    offered = [mention for mention in numbers if _is_amount(reply, mention) and not reply.is_denied(mention)]
    weights = [_weight(reply, mention, unit, mention is offered[0]) for mention in offered]
    for at, weight in enumerate(() if is_closed else weights):
        opens = at == 0 and weight >= _UNMARKED and max(weights) <= _BY_QUESTION
        if offered[at].role is Role.TARGET and (opens or weight >= min(max(weights), _BY_QUESTION)):
            return offered[at]
    return offered[weights.index(max(weights))] if offered else None


def implied_count(reply: ParsedReply, counted: list[str]) -> int | None:
    """Of a reply with no number: "none", "all of them", or the items named. `counted` has those that are known."""
    question, gazetteer = reply.question, reply.matcher.gazetteer
    for at, word in enumerate(reply.words):
        is_none = word == "no" and question.is_cue(reply.doc.after(at + 1))
        if is_none or (word in _COUNTING_WORDS and reply.is_prose(at)):
            return _COUNTING_WORDS.get(word, 0)
    asked = ParsedReply(question.doc, Matcher([], parse_question(""), gazetteer))
    members = max((asked.series(mention).items for mention in asked.mentions), key=len, default=[])
    if len(members) > 1:  # "Of A, B and C, how many".
        counted = [question.doc.quote(member.start, member.end) for member in members]
    values = list(map(read_value, counted))
    reply = ParsedReply(reply.doc, Matcher(values, question, gazetteer, "offered" if members[1:] else "open"))
    if members[1:] and reply.targets and not any(reply.cues(m) or reply.is_bare(m) for m in reply.targets):
        return None
    return sum(listed(reply, len(values), False)) or reply.doc.text.count("\n- ") or len(reply.doc.titles()) or None


def _is_amount(reply: ParsedReply, mention: Mention) -> bool:
    """Not a year, the "one" of "one of the finest", or the 3 of "2 of these 3"."""
    doc, question, at = reply.doc, reply.question, mention.start
    word, before, after = reply.words[at], doc.before(at), doc.after(at + 1)
    if mention.role is Role.TARGET and mention.end > at + 1:
        return True
    if mention.role is not Role.TARGET and is_year(word) and "," not in doc.written[at] and after not in UNITS:
        wanted = reply.matcher.values[0].number or ""
        return len(wanted) == 4 and before not in ("in", "since") and word not in question.words
    earlier = doc.before(at - 1) if before in ("the", "all", "her", "his", "their") else before
    follows_number = any(is_number(other) or other == "none" for other in reply.words[max(at - 4, 0) : at])
    opens = reply.breaks[at - 1 - (earlier != before)] >= LINE
    is_marked = earlier in _SET_MARKERS and (earlier, after) != ("of", "of")  # "True of 3 of them" counts.
    is_set_size = is_marked and (word in question.words or earlier != "of" or follows_number or opens)
    is_definite = before == "the" and len(word) == 1 and after not in UNITS and "-" not in doc.gaps[at + 1]
    is_echo = word in question.words and (before in SCALES or question.is_copied(doc, at, mention.end))
    if is_set_size or is_definite or is_echo or doc.gaps[at] == "/":
        return False
    if doc.written[at].lower() != "one" or before in ("only", "just", "exactly", "single"):
        return True
    is_pronoun = before in ("no", "each", "every", "which", "this", "that", "any") or doc.before(at - 1) in ("a", "an")
    # "One of her awards is named" counts, and "is one of the best" does not.
    is_example = before in AUXILIARIES or before == "as" or "the" in doc.words[at + 2 :][:1]
    return not is_pronoun and after != "another" and not (after == "of" and (is_example or not reply.is_prose(at + 6)))


def _weight(reply: ParsedReply, mention: Mention, unit: str | None, is_first: bool) -> int:
    at = mention.start
    opens = at == 0 and reply.breaks[mention.end] and not is_number("".join(reply.words[1:2]))
    if is_first and (opens or reply.is_bare(mention) or (at == 0 and ":" in reply.doc.gaps[1])):
        return _ALONE
    clause = reply.clause(at, mention.end)
    following = reply.words[at + 1 : min(at + 4, clause.stop)]
    lead = reply.words[max(clause.start - 1, 0) : at]
    if "=" in reply.doc.gaps[at] or not _CONCLUSIONS.isdisjoint([*lead, *following]):
        is_operand = reply.doc.gaps[mention.end].strip() in ("+", "-", "=", "×") and mention.end < len(reply.words)
        return _UNMARKED if is_operand and is_number(reply.words[mention.end]) else _CONCLUDING
    if reply.is_off_topic(mention) or following[1:2] == ["old"]:
        return _OF_SOMETHING_ELSE
    if unit in following[:1] or any(reply.question.is_cue(word) for word in following):
        return _BY_QUESTION
    return _OF_SOMETHING_ELSE if following and following[0] not in GRAMMAR else _UNMARKED


def is_exact(reply: ParsedReply, mention: Mention, unit: str | None, in_row: bool = False) -> bool:
    """Not "2 or 3", "1, 2, 3", "more than 2", or 2 of another unit."""
    value, words, doc = reply.matcher.values[max(mention.index, 0)], reply.words, reply.doc
    after, before = doc.after(mention.end), doc.before(mention.start)
    if unit and after in UNITS and after != unit:
        return False
    if sum(item.role in (Role.NUMBER, Role.TARGET) for item in reply.series(mention).items) > 2 + in_row:
        return False
    is_bound = before in _BOUNDS or words[max(mention.start - 2, 0) : mention.start] == ["up", "to"]
    if is_bound and value.phrase == value.forms[0] and before not in reply.question.words:
        return False
    stop = mention.end + (after in UNITS or after in reply.question.prose_words - GRAMMAR)
    following = words[stop : stop + 3]
    # "88 metres, or 289 feet" and "4%, or 0.04" say one amount twice.
    is_restated = words[stop - 1] in UNITS and bool(reply.breaks[stop]) and words[stop - 1] not in following
    if following[:1] in (["or"], ["to"]) and not is_restated:
        return not any(is_number(word) or word in SCALES for word in following[1:])
    if doc.gaps[mention.end] in ("-", "–") and is_number(after):
        return False
    earlier = words[max(mention.start - 3, 0) : mention.start]
    is_converted = after in UNITS and after not in earlier and not UNITS.isdisjoint(earlier)
    is_range = before in ("or", "to") and any(map(is_number, earlier)) and not any(map(is_year, earlier))
    return is_converted or not is_range
