"""One of the options that a question offers."""

import re
from collections.abc import Sequence

from raquel2_assets.evaluation.marking.doc import COMMA, LINE, phrase_of
from raquel2_assets.evaluation.marking.gold import Gold
from raquel2_assets.evaluation.marking.matcher import Mention
from raquel2_assets.evaluation.marking.parsing import ParsedReply
from raquel2_assets.evaluation.marking.reply import conclusions
from raquel2_assets.evaluation.marking.values import Value
from raquel2_assets.evaluation.marking.words import AUXILIARIES, GRAMMAR, SCALES, is_number

POSITIONS = {"former": 0, "1th": 0, "2th": 1, "3th": 2, "latter": -1}
_MAX_MENTIONS = 50
_RESTATING = frozenset({"of", "among", "amongst", "between", "consider", "compare", "comparing", "from"})
_LETTER = r"[ \t*\"'`({\[]*+([A-J])(?![\w'+-])"
# An opening "A" that a word follows is the article.
_OPENING_LETTER = re.compile(rf"\s*{_LETTER}(?! (?!is\b|or\b|and\b|because\b)\w)|\s*\(?([a-j])(?:\)|\W*$)")
_NAMED_LETTER = re.compile(
    r"\b(?i:answer|option|choice|choose|pick|say|with|it is|it's|so|therefore)(?: is| would be)?[,:*\s]*+(?i:option)?"
    rf"{_LETTER}(?![)*]* (?:is|was) (?:not|wrong|incorrect|false))(?! [a-z]++(?<!because)(?<!is)(?<!or)(?<!and))"
)
_ANOTHER_LETTER = re.compile(r"[)*]*(?:,? or|,? and|,|/) ?[(*]*[A-J]\b(?! is| [a-z]{4})")
_LABELLED_OPTION = re.compile(r"(?<![\w])([A-J])[).:] ")


def option_letters(question: str, gold: Gold) -> dict[str, tuple[int, str]]:
    """The index and text of the option behind each letter of a multiple-choice question."""
    options = sorted(enumerate((*gold.values, *gold.distractors)), key=lambda option: len(option[1].text))
    labels = _LABELLED_OPTION.finditer(question)
    letters = {at[1]: (i, own.text) for at in labels for i, own in options if question.startswith(own.text, at.end())}
    return letters if len(letters) > 1 else {}


def by_letter(text: str, letters: dict[str, tuple[int, str]]) -> int | None:
    """The option that a letter picks, or -1 for several. Where a letter comes with another's text, the text counts."""
    texts = tuple(own.lower().rstrip(".") for _, own in letters.values() if len(own) > 2)

    def is_label(found: re.Match[str]) -> bool:  # Not the first letter of "A food diary" or "E. coli".
        return not text[found.start(found.lastindex or 1) :][:500].lower().startswith(texts)

    named = [found for found in _NAMED_LETTER.finditer(text) if found[1] in letters and is_label(found)]
    concluding = [found for found in named if not found[0].lower().startswith("option")]
    # A reply that goes through the options in turn has not picked the first.
    is_survey = len({*(found[1] for found in named), *_LABELLED_OPTION.findall(text)} & letters.keys()) > 1
    opening = found if (found := _OPENING_LETTER.match(text)) and is_label(found) else None
    if opening and is_survey and (opening[1] or "A") == "A" and "B" in _LABELLED_OPTION.findall(text):
        if not concluding and not conclusions(text):
            return -1
        opening = None
    found = concluding[-1] if concluding else opening or (named[0] if named and not is_survey else None)
    if found is None or (letter := found[found.lastindex or 1].upper()) not in letters:
        return None
    if _ANOTHER_LETTER.match(text, found.end()):
        return -1
    said = phrase_of(text[found.end() :].lstrip(").:* \n")[:500].partition("\n")[0])
    spelled = [option for option in letters.values() if said and phrase_of(option[1]) == said]
    return (spelled[0] if spelled and letters[letter] not in spelled else letters[letter])[0]


def as_written(index: int, text: str, options: Sequence[Value]) -> int:
    """Among options that have the same words, as "≤5" and "<5" do, the one that the text spells."""
    same = (at for at, own in enumerate(options) if own.forms[:1] == options[index].forms[:1] and own.text in text)
    return max(same, key=lambda at: len(options[at].text), default=index)


def chosen(reply: ParsedReply, is_refusal: bool, is_conclusion: bool, may_rank: bool) -> int | None:
    """The index of the option that the reply picks."""
    named = [mention for mention in reply.targets[:_MAX_MENTIONS] if not restates(reply, mention)]
    if not named:
        return None if is_refusal else _by_position(reply)
    alone = [mention for mention in named if all(i.index in (-1, mention.index) for i in reply.series(mention).items)]
    if alone and alone[0] is named[0] and _stands_alone(reply, alone[0]):
        return alone[0].index
    if may_rank and _is_ranking(reply):
        winner, ruled_out = ranked(reply, named)
        if winner is not None:
            return winner
        asserted = {mention.index for mention in named if not reply.is_denied(mention)}
        return None if is_refusal or ruled_out or is_conclusion else _only(asserted)
    if asserted_alone := [mention for mention in alone if reply.is_asserted(mention)]:
        # Where several options are spoken of, the first that is tied to the question. Describing each picks none.
        tied = (m.index for m in asserted_alone if reply.cues(m) or (not m.start and reply.breaks[m.end]))
        indices = {mention.index for mention in asserted_alone}
        return next(tied, None) if len(indices) == 2 else _only(indices)
    if is_refusal or any(mention.role.is_new for mention in reply.mentions):
        return None
    denied = {mention.index for mention in named if reply.is_denied(mention)}
    return _only(set(range(len(reply.matcher.values))) - denied)


def restates(reply: ParsedReply, mention: Mention) -> bool:
    """Whether it is in the "Of A, B and C" that only repeats the options."""
    items = reply.series(mention).items
    if len(items) < len(reply.matcher.values) or len({item.index for item in items}) < 2:
        return False
    lead = reply.words[max(items[0].start - 4, 0) : items[0].start]
    opening = reply.sentence(mention).start
    is_preface = items[0].start - opening <= 4 or reply.breaks[items[0].start - 1] >= COMMA
    says_more = reply.targets[0].end <= items[0].start or reply.targets[-1].start >= items[-1].end
    return not _RESTATING.isdisjoint(lead) and (says_more or (is_preface and reply.breaks[items[-1].end] < LINE))


def _only(indices: set[int]) -> int | None:
    return next(iter(indices)) if len(indices) == 1 else None


def _stands_alone(reply: ParsedReply, mention: Mention) -> bool:
    """Whether its sentence is the option and little else, as in "The answer is Ana Ruiz"."""
    sentence = reply.sentence(mention)
    is_ranked = not SCALES.keys().isdisjoint(reply.words[sentence.start : mention.start])
    ends_sentence = mention.end == sentence.stop and ":" not in reply.doc.gaps[mention.end]
    return ends_sentence and not is_ranked and reply.is_bare(mention) and not reply.is_denied(mention)


def _is_ranking(reply: ParsedReply) -> bool:
    """Whether the question puts its options in order, as "Who was born first?" does."""
    at = reply.question.comparison
    if at is None or any(value.number or value.is_date for value in reply.matcher.values):
        return False
    return not is_number(reply.question.doc.after(at + 1))


def ranked(reply: ParsedReply, named: list[Mention]) -> tuple[int | None, set[int]]:
    """The option that is put at the end of the scale that was asked for, if any, and those that are ruled out."""
    scale, wants_high = SCALES[reply.question.doc.words[reply.question.comparison or 0]]
    everyone = set(range(len(reply.matcher.values)))
    beaten: set[int] = set()
    for at in range(min(len(reply.words), named[-1].end + 40)):
        word = reply.words[at]
        if word not in SCALES or SCALES[word][0] != scale or not reply.is_prose(at):
            continue
        if is_number(reply.doc.after(at + 1)) and word in ("before", "after", "over", "under"):
            continue
        owner, objects = _compared(reply, at, named)
        if owner is None:
            continue
        clause = reply.clause(at, at + 1)
        wins = (SCALES[word][1] == wants_high) != (reply.negations(range(clause.start, at)) % 2 == 1)
        owners = {item.index for item in reply.series(owner).items if item.index >= 0}
        if wins and len(owners) == 1 and (not objects or objects | owners == everyone):
            return owner.index, beaten
        beaten |= objects if wins else owners
        if (last := _only(everyone - beaten)) is not None:
            return last, beaten
    return None, beaten


def _compared(reply: ParsedReply, at: int, named: list[Mention]) -> tuple[Mention | None, set[int]]:
    """Of whom a word such as "earlier" is said, and with whom that one is compared."""
    sentence = reply.doc.sentence(at, at + 1)
    clause = reply.clause(at, at + 1)
    before = [mention for mention in named if sentence.start <= mention.start < at]
    after = [mention for mention in named if at < mention.start < sentence.stop]
    is_relational = reply.words[at] in ("before", "after", "prior") or reply.words[at].startswith(("prece", "preda"))
    if after and (is_relational or "than" in reply.words[at : after[0].start]) and after[0].start < clause.stop:
        objects = {item.index for item in reply.series(after[0]).items if item.index >= 0}
        owners = [mention for mention in before if mention.index not in objects]
        others = set(range(len(reply.matcher.values))) - objects
        owners = owners or [mention for mention in named if {mention.index} == others]
        return (owners[-1] if owners else None), objects
    if before and before[-1].start >= clause.start:
        return before[-1], set()
    if after and (not before or after[0].start < clause.stop or reply.words[after[0].start - 1] in AUXILIARIES):
        return after[0], set()  # "The elder is A".
    only = named[:1] if len({mention.index for mention in named if mention.start < at}) == 1 else []
    return next(iter(before or [m for m in named if m.start == sentence.stop] or only), None), set()


def _by_position(reply: ParsedReply) -> int | None:
    """The option that "the latter" or "the second one" points to."""
    said = [word for word in reply.words[:12] if word not in GRAMMAR and word not in ("1", "option", "answer")]
    if len(said) != 1 or said[0] not in POSITIONS:
        return None
    options = reply.matcher.find_known(reply.question.doc)
    order = list(dict.fromkeys(mention.index for mention in options if mention.index >= 0))
    return order[POSITIONS[said[0]]] if len(order) > max(POSITIONS[said[0]], 0) else None
