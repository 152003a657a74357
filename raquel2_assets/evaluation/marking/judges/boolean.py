"""Yes or No, said outright or by a statement."""

from raquel2_assets.evaluation.marking.judges.choice import ranked
from raquel2_assets.evaluation.marking.judges.claim import Claim
from raquel2_assets.evaluation.marking.judges.value import may_be_rival
from raquel2_assets.evaluation.marking.mentions import Mention, Role
from raquel2_assets.evaluation.marking.passage import COLON, COMMA, LINE, Passage
from raquel2_assets.evaluation.marking.reading import Reading
from raquel2_assets.evaluation.marking.reply import refuses
from raquel2_assets.evaluation.marking.words import AUXILIARIES, COMMON, GRAMMAR, NEGATIONS, TOPICS, UNTRUE, cue

_YES, _NO, _TRUE, _AGREEMENT = cue("yes"), cue("no"), cue("true"), cue("agreement")
_VERDICTS = _YES | _NO | _TRUE | UNTRUE | _AGREEMENT
_PRONOUNS = cue("pronouns")
_AFTER_NOT = cue("after_not")
_AFTER_NO = _PRONOUNS | {"", "not", "the", "because"}
_PREAMBLE = COMMON - NEGATIONS - TOPICS.keys() - {"whether", "if", "or"}
_MAX_WORDS = 400


def outright(answer: Passage) -> bool | None:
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


def _is_a_reply(answer: Passage, at: int) -> bool:
    start = at
    while answer.breaks[start] < COLON:
        start -= 1
    word, lead, after = answer.words[at], answer.words[start:at], answer.after(at + 1)
    if word in _AGREEMENT:  # "Absolutely not."
        return not at and answer.words[1:2] in ([], ["not"]) and not answer.after(min(2, len(answer.words)))
    if word not in _YES and word not in _NO:  # "False.", "The answer is true."
        return not after and ("answer" in lead or (not lead and (at <= 3 or answer.breaks[at] in (COLON, LINE))))
    if not _PREAMBLE.issuperset(lead) and (after or lead[-1] not in ("is", "be", "so")):
        return False
    return word != "no" or after in _AFTER_NO or answer.is_capital(at + 1)


def _pleads_ignorance(answer: Passage, start: int) -> bool:
    """Whether the clause after a No is "I do not know"."""
    if answer.breaks[start] >= LINE or answer.words[start] in ("but", "though", "although"):
        return False
    end = next(end for end in range(start + 1, len(answer.breaks)) if answer.breaks[end] >= COMMA)
    return refuses(answer.quote(start, end))


def by_statement(answer: Passage, claim: Claim) -> bool | None:
    """Yes where the reply says what the question puts forward, and No where it says the opposite."""
    reading = Reading(answer, claim.search)
    for sentence in answer.sentences():
        if sentence.start > _MAX_WORDS:
            break
        said = _said(reading, sentence, claim)
        if said is not None and not refuses(answer.quote(sentence.start, sentence.stop)):
            return said
    # "Indeed, ..." may introduce either answer, so it counts as Yes only where no statement decides.
    return True if answer.words[:1] == ["indeed"] and NEGATIONS.isdisjoint(answer.words[:_MAX_WORDS]) else None


def _said(reading: Reading, sentence: range, claim: Claim) -> bool | None:
    is_negated = claim.says_false != claim.says_not
    if (holds := _holds(reading, sentence, claim)) is not None:
        return holds != is_negated
    if (verdict := _verdict(reading, sentence)) is not None:
        return verdict != claim.says_false
    words = reading.words[sentence.start : sentence.stop]
    if words[0] == "not" and not _AFTER_NOT.isdisjoint(words[1:2]):
        return False
    if words[-1] == "there" and any(TOPICS.get(word) in reading.question.topics for word in words):
        return NEGATIONS.isdisjoint(words) != is_negated
    if len(words) > 6 or not GRAMMAR.issuperset(words) or words[-1] not in AUXILIARIES | {"not", "so"}:
        return None
    # "She was not." speaks of the claim, and "It is not." or "I think so." of the question.
    agrees = NEGATIONS.isdisjoint(words)
    return agrees if words[0] in ("it", "i") or words[0] not in _PRONOUNS else agrees != is_negated


def _holds(reading: Reading, sentence: range, claim: Claim) -> bool | None:
    """Whether the sentence gives the subject the claimed value."""
    named = reading.within(sentence)
    sought = [mention for mention in named if mention.role is Role.SOUGHT]
    if len(claim.search.values) == 2:
        winner = ranked(reading, sought)[0] if sought else None
        return None if winner is None else winner == 0
    for mention in sought:
        if not {"whether", "if"}.isdisjoint(reading.words[sentence.start : mention.start]):
            return None
        if _is_conceded(reading, mention, sentence):
            is_of_subject = any(other.role is Role.GIVEN and not reading.is_denied(other) for other in named)
            return True if is_of_subject else None
        if reading.is_denied(mention):
            return False
        if "or" in reading.series(mention).conjunctions:
            return None
        if not reading.is_off_topic(mention):
            return (
                not _is_by_another(reading, named) and _verdict(reading, range(mention.end, sentence.stop)) is not False
            )
    if claim.is_exclusive and claim.search.values and any(_replaces(reading, mention) for mention in named):
        return False
    return None


def _is_conceded(reading: Reading, mention: Mention, sentence: range) -> bool:
    """As in "While Embers is not a famous book, ...", where the "not" says nothing of who wrote it."""
    if reading.words[sentence.start] not in ("while", "although", "though") or mention.start > sentence.start + 2:
        return False
    said = range(mention.end, reading.clause(mention.start, mention.end).stop)
    words = reading.words[said.start : said.stop]
    is_on_claim = any(word in TOPICS or word in _PRONOUNS or reading.question.is_cue(word) for word in words)
    names = [other for other in reading.within(said) if other.role is not Role.WORDS]
    return words[1:3] in (["not", "a"], ["not", "an"]) and not is_on_claim and not names


def _is_by_another(reading: Reading, named: list[Mention]) -> bool:
    if any(mention.role is Role.GIVEN for mention in named) or named[0].role is not Role.SOUGHT:
        return False
    return any(mention.role.is_new and reading.passage.before(mention.start) == "by" for mention in named)


def _verdict(reading: Reading, span: range) -> bool | None:
    """Of "that is not true" or "the statement is false"."""
    for at in span:
        word = reading.words[at]
        if (word in _TRUE or word in UNTRUE or word == "case") and reading.is_prose(at):
            before = reading.words[max(at - 3, span.start) : at]
            is_predicate = not {"is", "be", "that", "it", "not"}.isdisjoint(before)
            if is_predicate and reading.passage.after(at + 1) in ("", "that", "to", "because", "as"):
                return (word not in UNTRUE) == NEGATIONS.isdisjoint(before)
    return None


def _replaces(reading: Reading, mention: Mention) -> bool:
    """Whether it stands where the claimed value would."""
    if not may_be_rival(reading, mention, 0) or not reading.is_asserted(mention):
        return False
    following = reading.passage.after(mention.end)
    return following not in AUXILIARIES and following not in TOPICS and reading.cues(mention) > 0
