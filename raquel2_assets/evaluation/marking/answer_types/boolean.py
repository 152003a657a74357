"""Yes or No, said outright or by a statement."""

import re
from typing import NamedTuple

from raquel2_assets.evaluation.marking import words as lists
from raquel2_assets.evaluation.marking.answer_types.choice import ranked
from raquel2_assets.evaluation.marking.answer_types.value import may_be_rival
from raquel2_assets.evaluation.marking.doc import COLON, COMMA, LINE, Doc
from raquel2_assets.evaluation.marking.gazetteer import Gazetteer
from raquel2_assets.evaluation.marking.gold import Gold
from raquel2_assets.evaluation.marking.matcher import Matcher, Role
from raquel2_assets.evaluation.marking.parsing import ParsedReply
from raquel2_assets.evaluation.marking.question import ParsedQuestion, parse_question
from raquel2_assets.evaluation.marking.reply import refuses
from raquel2_assets.evaluation.marking.values import read_value
from raquel2_assets.evaluation.marking.words import AUXILIARIES, NEGATIONS, PRONOUNS, TOPICS, UNTRUE, cue

_YES, _NO, _TRUE, _AGREEMENT = cue("yes"), cue("no"), cue("true"), cue("agreement")
_VERDICTS = _YES | _NO | _TRUE | UNTRUE | _AGREEMENT
_AFTER_NOT = cue("after_not")
_AFTER_NO = PRONOUNS | {"", "not", "the", "because"}
_PREAMBLE = lists.COMMON - NEGATIONS - TOPICS.keys() - {"whether", "if", "or"}
_SEVERAL = cue("several")
_AFTER_VALUES = lists.GENERIC_ENDS | lists.UNITS | cue("after_values")
_BOTH_ANSWERS = re.compile(r"\btrue or false\b|\byes or no\b|\bor not\b", re.IGNORECASE)
_MAX_WORDS = 400


class Claim(NamedTuple):
    matcher: Matcher  # For the value that the subject is said to have, or for the two names that are ranked.
    says_false: bool  # "Is it false that...?"
    says_not: bool  # "...that she was not born in Lima?"
    is_exclusive: bool  # Whether another value rules this one out.


def read_claim(gold: Gold, text: str, gazetteer: Gazetteer) -> Claim:
    question = parse_question(_BOTH_ANSWERS.sub("", text))
    doc = question.doc
    ends = [at for at, gap in enumerate(doc.gaps) if "?" in gap and not gap.startswith('?"')]
    span = range(ends[-2] if len(ends) > 1 else 0, ends[-1] if ends else len(doc.words))
    # "Wasn't she born in Lima?" asks what "Was she born in Lima?" does.
    prose = [doc.words[at] for at in question.prose if span.start < at < span.stop]
    known = (*gold.false_values, *(fact.value for fact in gold.facts))
    texts = [text for text in known if read_value(text).is_in(doc)][:1] or _claimed_texts(question, span, gazetteer)
    is_exclusive = _SEVERAL.isdisjoint(question.prose_words) and not any(f'"{text}' in doc.text for text in texts)
    is_exclusive = gold.facts[0].relation not in gazetteer.many_valued if gold.facts else is_exclusive
    matcher = Matcher(list(map(read_value, texts)), question, gazetteer, "offered" if texts[1:] else "claimed")
    return Claim(matcher, not UNTRUE.isdisjoint(prose), not NEGATIONS.isdisjoint(prose), is_exclusive)


def _claimed_texts(question: ParsedQuestion, span: range, gazetteer: Gazetteer) -> list[str]:
    """The value is what the question names last, as a rule. A comparison gives its two names."""
    doc, things = question.doc, list[tuple[int, int]]()
    for thing in ParsedReply(doc, Matcher([], parse_question(""), gazetteer, "claimed")).within(span):
        places = range(thing.start, thing.end)
        own = [at for at in places if thing.role is not Role.WORDS or doc.words[at] not in _AFTER_VALUES]
        things += [(thing.start, own[-1] + 1)] if own else []
    if len(things) > 1 and doc.is_capital(things[-1][0]):
        if question.comparison is not None and things[-2][0] < question.comparison < things[-1][0]:
            return [doc.quote(*thing) for thing in things[-2:]]
        if doc.before(things[-1][0]) == "of" and doc.after(things[-2][1]) == "the":
            del things[-1]  # "Is Lima the birthplace of Ana Ruiz?"
    return [doc.quote(*thing) for thing in things[-1:]]


def outright(answer: Doc) -> bool | None:
    """The first Yes or No that stands as a reply. "No one", "no information" and "yes and no" do not."""
    for at, word in enumerate(answer.words[:_MAX_WORDS]):
        if word not in _VERDICTS or not _is_a_reply(answer, at):
            continue
        following = answer.words[at + 1 : at + 4]
        is_both = following[:1] in (["or"], ["and"]) or "/" in answer.gaps[at + 1]
        if (is_both and not _VERDICTS.isdisjoint(following)) or (word == "no" and _pleads_ignorance(answer, at + 1)):
            return None
        if word in _AGREEMENT:
            return answer.after(at + 1) != "not"
        return word in _YES or word in _TRUE
    return None


def _is_a_reply(answer: Doc, at: int) -> bool:
    start = at
    while answer.breaks[start] < COLON:
        start -= 1
    word, lead, after = answer.words[at], answer.words[start:at], answer.after(at + 1)
    if word in _AGREEMENT:  # "Absolutely not."
        return not at and answer.words[1:2] in ([], ["not"]) and not answer.after(min(2, len(answer.words)))
    if word not in _YES and word not in _NO:  # "False.", "The answer is true."
        is_named = "answer" in lead and word in ("true", "false")  # "That answer is wrong" is a statement.
        return not after and (is_named or (not lead and (at <= 3 or answer.breaks[at] in (COLON, LINE))))
    if not _PREAMBLE.issuperset(lead) and (after or lead[-1] not in ("is", "be", "so")):
        return False
    return word != "no" or after in _AFTER_NO or answer.is_capital(at + 1)


def _pleads_ignorance(answer: Doc, start: int) -> bool:
    """Whether the clause after a No is "I do not know"."""
    if answer.breaks[start] >= LINE or answer.words[start] in ("but", "though", "although"):
        return False
    end = next(end for end in range(start + 1, len(answer.breaks)) if answer.breaks[end] >= COMMA)
    return refuses(answer.quote(start, end))


def by_statement(answer: Doc, claim: Claim) -> bool | None:
    """Yes where the reply says what the question puts forward, and No where it says the opposite."""
    reply = ParsedReply(answer, claim.matcher)
    for sentence in answer.sentences():
        if sentence.start > _MAX_WORDS:
            break
        said = _said(reply, sentence, claim)
        if said is not None and not refuses(answer.quote(sentence.start, sentence.stop)):
            return said
    # "Indeed, ..." may introduce either answer, so it counts as Yes only where no statement decides.
    return True if answer.words[:1] == ["indeed"] and NEGATIONS.isdisjoint(answer.words[:_MAX_WORDS]) else None


def _said(reply: ParsedReply, sentence: range, claim: Claim) -> bool | None:
    is_negated = claim.says_false != claim.says_not
    if (holds := _holds(reply, sentence, claim)) is not None:
        return holds != is_negated
    if (verdict := _verdict(reply, sentence)) is not None:
        return verdict != claim.says_false
    words = reply.words[sentence.start : sentence.stop]
    if words[0] == "not" and not _AFTER_NOT.isdisjoint(words[1:2]):
        return False
    words = words[:-2] if words[-1] == "there" and words[-2:-1] and words[-2] in TOPICS else words  # "Born there."
    if not 0 < len(words) < 7 or not lists.GRAMMAR.issuperset(words) or words[-1] not in AUXILIARIES | {"not", "so"}:
        return None
    # "She was not." speaks of the claim, and "It is not." or "I think so." of the question.
    agrees = NEGATIONS.isdisjoint(words)
    return agrees if words[0] in ("it", "i") or words[0] not in PRONOUNS else agrees != is_negated


def _holds(reply: ParsedReply, sentence: range, claim: Claim) -> bool | None:
    """Whether the sentence gives the subject the claimed value."""
    named = reply.within(sentence)
    targets = [mention for mention in named if mention.role is Role.TARGET]
    if len(claim.matcher.values) == 2:
        winner = ranked(reply, targets)[0] if targets else None
        return None if winner is None else winner == 0
    for mention in targets:
        lead = reply.words[sentence.start : mention.start]
        # In "While Embers is not famous, ...", the "not" says nothing of who wrote it.
        if lead in (["while"], ["although"], ["though"]):
            return any(other.role is Role.GIVEN and not reply.is_denied(other) for other in named) or None
        if "whether" in lead or "if" in lead:
            return None
        if reply.is_denied(mention) or "or" in reply.series(mention).conjunctions:
            return False if reply.is_denied(mention) else None
        if not reply.is_off_topic(mention):
            makers = [other for other in named if other.role.is_new and reply.doc.before(other.start) == "by"]
            is_of_another = makers and named[0] is mention and all(other.role is not Role.GIVEN for other in named)
            return not is_of_another and _verdict(reply, range(mention.end, sentence.stop)) is not False
    for other in named if claim.is_exclusive and claim.matcher.values else ():
        is_subject = reply.doc.after(other.end) in AUXILIARIES or reply.doc.after(other.end) in TOPICS
        if may_be_rival(reply, other, 0) and not is_subject and reply.cues(other) and reply.is_asserted(other):
            return False
    return None


def _verdict(reply: ParsedReply, span: range) -> bool | None:
    """Of "that is not true" or "the statement is false"."""
    for at in span:
        word = reply.words[at]
        if (word in _TRUE or word in UNTRUE or word == "case") and reply.is_prose(at):
            before = reply.words[max(at - 3, span.start) : at]
            is_predicate = not {"is", "be", "that", "it", "not"}.isdisjoint(before)
            if is_predicate and reply.doc.after(at + 1) in ("", "that", "to", "because", "as"):
                return (word not in UNTRUE) == NEGATIONS.isdisjoint(before)
    return None
