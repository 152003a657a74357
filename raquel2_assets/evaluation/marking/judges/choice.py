"""One of the options that a question offers."""

from raquel2_assets.evaluation.marking.mentions import Mention, Role
from raquel2_assets.evaluation.marking.passage import COMMA, LINE
from raquel2_assets.evaluation.marking.reading import Reading
from raquel2_assets.evaluation.marking.words import AUXILIARIES, GRAMMAR, SCALES, cue, is_number

_POSITIONS = {"former": 0, "1th": 0, "2th": 1, "3th": 2, "latter": -1}
_POINTING_BACK = cue("pronouns", "true", "hedges") - {"this", "that", "there"} | {"answer"}
_MAX_MENTIONS = 50
_RESTATING = ("of", "among", "amongst", "between", "consider", "compare", "comparing", "from")


def chosen(reading: Reading, is_refusal: bool) -> int | None:
    """The index of the option that the reply picks."""
    named = [mention for mention in reading.sought[:_MAX_MENTIONS] if not restates(reading, mention)]
    if not named:
        return None if is_refusal else _by_position(reading)
    alone = [mention for mention in named if not _has_company(reading, mention)]
    if alone and alone[0] is named[0] and _stands_alone(reading, alone[0]):
        return alone[0].index
    if _is_ranking(reading):
        winner, ruled_out = ranked(reading, named)
        if winner is not None:
            return winner
        asserted = {mention.index for mention in named if not reading.is_denied(mention)}
        return None if is_refusal or ruled_out else _only(asserted)
    if asserted_alone := [mention for mention in alone if reading.is_asserted(mention)]:
        return _first_answer(reading, asserted_alone)
    if is_refusal or any(mention.role.is_new for mention in reading.mentions):
        return None
    denied = {mention.index for mention in named if reading.is_denied(mention)}
    return _only(set(range(len(reading.search.values))) - denied)


def _first_answer(reading: Reading, asserted: list[Mention]) -> int | None:
    """Where several options are spoken of, the first that is tied to the question. Describing each picks none."""
    if (index := _only({mention.index for mention in asserted})) is not None:
        return index
    tied = [mention for mention in asserted if _is_tied_to_question(reading, mention)]
    return max(tied, key=lambda mention: reading.cues(mention) > 0).index if tied else None


def _is_tied_to_question(reading: Reading, mention: Mention) -> bool:
    sentence = reading.sentence(mention)
    if not mention.start and reading.breaks[mention.end]:
        return True
    names_subject = any(other.role is Role.GIVEN for other in reading.within(sentence))
    return names_subject or not _POINTING_BACK.isdisjoint(reading.words[sentence.start : sentence.stop])


def restates(reading: Reading, mention: Mention) -> bool:
    """Whether it is in the "Of A, B and C" that only repeats the options."""
    items = reading.series(mention).items
    if len(items) < len(reading.search.values) or len({item.index for item in items}) < 2:
        return False
    lead = reading.words[max(items[0].start - 4, 0) : items[0].start]
    opening = reading.sentence(mention).start
    is_preface = items[0].start - opening <= 4 or reading.breaks[items[0].start - 1] >= COMMA
    says_more = any(
        other.start >= items[-1].end or other.end <= items[0].start for other in reading.sought[:_MAX_MENTIONS]
    )
    follows_marker = any(word in _RESTATING for word in lead)
    return follows_marker and (says_more or (is_preface and reading.breaks[items[-1].end] < LINE))


def _only(indices: set[int]) -> int | None:
    return next(iter(indices)) if len(indices) == 1 else None


def _has_company(reading: Reading, mention: Mention) -> bool:
    return any(0 <= item.index != mention.index for item in reading.series(mention).items)


def _stands_alone(reading: Reading, mention: Mention) -> bool:
    """Whether its sentence is the option and little else, as in "The answer is Ana Ruiz"."""
    sentence = reading.sentence(mention)
    if not SCALES.keys().isdisjoint(reading.words[sentence.start : mention.start]):
        return False
    ends_sentence = mention.end == sentence.stop and ":" not in reading.passage.gaps[mention.end]
    return ends_sentence and reading.is_bare(mention) and not reading.is_denied(mention)


def _is_ranking(reading: Reading) -> bool:
    """Whether the question puts its options in order, as "Who was born first?" does."""
    at = reading.question.comparison
    if at is None or any(value.number or value.is_date for value in reading.search.values):
        return False
    return not is_number(reading.question.passage.after(at + 1))


def ranked(reading: Reading, named: list[Mention]) -> tuple[int | None, set[int]]:
    """The option that is put at the end of the scale that was asked for, if any, and those that are ruled out."""
    scale, wants_high = SCALES[reading.question.passage.words[reading.question.comparison or 0]]
    everyone = set(range(len(reading.search.values)))
    beaten: set[int] = set()
    for at in range(min(len(reading.words), named[-1].end + 40)):
        word = reading.words[at]
        if word not in SCALES or SCALES[word][0] != scale or not reading.is_prose(at):
            continue
        if is_number(reading.passage.after(at + 1)) and word in ("before", "after", "over", "under"):
            continue
        owner, objects = _compared(reading, at, named)
        if owner is None:
            continue
        clause = reading.clause(at, at + 1)
        wins = (SCALES[word][1] == wants_high) != (reading.negations(range(clause.start, at)) % 2 == 1)
        owners = {item.index for item in reading.series(owner).items if item.index >= 0}
        if wins and len(owners) == 1 and (not objects or objects | owners == everyone):
            return owner.index, beaten
        beaten |= objects if wins else owners
        if (last := _only(everyone - beaten)) is not None:
            return last, beaten
    return None, beaten


def _compared(reading: Reading, at: int, named: list[Mention]) -> tuple[Mention | None, set[int]]:
    """Of whom a word such as "earlier" is said, and with whom that one is compared."""
    sentence = reading.sentence(Mention(at, at + 1, named[0].role))
    clause = reading.clause(at, at + 1)
    before = [mention for mention in named if sentence.start <= mention.start < at]
    after = [mention for mention in named if at < mention.start < sentence.stop]
    is_relational = reading.words[at] in ("before", "after", "prior") or reading.words[at].startswith(
        ("prece", "preda")
    )
    if after and (is_relational or "than" in reading.words[at : after[0].start]) and after[0].start < clause.stop:
        objects = {item.index for item in reading.series(after[0]).items if item.index >= 0}
        owners = [mention for mention in before if mention.index not in objects]
        others = set(range(len(reading.search.values))) - objects
        owners = owners or [mention for mention in named if {mention.index} == others]
        return (owners[-1] if owners else None), objects
    if before and before[-1].start >= clause.start:
        return before[-1], set()
    is_introduced = after and (after[0].start < clause.stop or reading.words[after[0].start - 1] in AUXILIARIES)
    if is_introduced or (after and not before):
        return after[0], set()
    if before:  # "A, born before B, is the elder"; "A was born in 1950 and B in 1960, so A is older" has its own owner.
        return before[0], set()
    earlier = {mention.index for mention in named if mention.start < at}
    following = [mention for mention in named if mention.start == sentence.stop]
    return (following[0] if following else named[0] if len(earlier) == 1 else None), set()


def _by_position(reading: Reading) -> int | None:
    """The option that "the latter" or "the second one" points to."""
    said = [word for word in reading.words[:12] if word not in GRAMMAR and word not in ("1", "option", "answer")]
    if len(said) != 1 or said[0] not in _POSITIONS:
        return None
    order = list(dict.fromkeys(mention.index for mention in reading.search.find_sought(reading.question.passage)))
    return order[_POSITIONS[said[0]]] if len(order) > max(_POSITIONS[said[0]], 0) else None
