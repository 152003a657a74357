"""Values read again in the light of the other answers to the same question."""

import re
from collections import Counter, defaultdict
from contextlib import suppress

from raquel2_assets.english.lexicon import FUNCTION_WORDS
from raquel2_assets.english.name_index import NameIndex
from raquel2_assets.english.tokens import SLOT, Token, tokenize
from raquel2_assets.facts.questions.asked import Want
from raquel2_assets.facts.questions.tidying import NoFactError
from raquel2_assets.facts.relations.statements import Statement
from raquel2_assets.facts.relations.typed_spans import Found
from raquel2_assets.facts.relations.values import find_value

_OPENING_WORDS = 2
_MAX_TERSE_WORDS = 4


def align_values(statements: list[Statement]) -> None:
    if len(statements) < 2:
        return
    want, count = Counter(statement.form.family for statement in statements).most_common(1)[0]
    if want != "anything" and count >= max(2, len(statements) / 2):
        _read_as(want, statements)
    if want in ("anything", "name"):
        _drop_boilerplate(statements)
        _prefer_terse_values(statements)


def _read_as(want: Want, statements: list[Statement]) -> None:
    """Where most values are numbers, or names, look for one in the other answers too."""
    for statement in statements:
        if statement.form.family != want and statement.asked.want != want and not statement.asked.completion:
            with suppress(NoFactError):
                found = find_value(statement.row.answer, statement.placed.subject, statement.asked, want)
                # Among names, "Type 2 diabetes" is still not "Type 2".
                inside = statement.found.start == found.start and statement.form.type == "text" and want == "name"
                statement.settle(statement.found if inside else found)


def _prefer_terse_values(statements: list[Statement]) -> None:
    """What one row gives as its whole answer is a value wherever else it stands."""
    terse = [s for s in statements if len(s.value) + 1 >= len(s.row.answer) and s.value.count(" ") < _MAX_TERSE_WORDS]
    known = {statement.value.lower() for statement in terse}
    index = NameIndex(known)
    for statement in statements if known else ():
        answer, (start, end) = statement.row.answer, statement.found
        if statement.value.lower() in known or re.search(r",|\band\b|\bnot\b|n't", answer[:end]):
            continue
        subject = statement.placed.subject.lower()
        mentions = [mention for mention in index.mentions(answer) if mention.name not in subject]
        # "dark comedy" is not improved by "comedy".
        if (len(mentions) == 1 and mentions[0].start <= start and end <= mentions[0].end) or (
            len(mentions) == 1 and mentions[0].start >= end and " " not in statement.value.strip()
        ):
            statement.settle(Found(mentions[0].start, mentions[0].end))


def _drop_boilerplate(statements: list[Statement]) -> None:
    """Answers written from one template differ only in their values."""
    by_opening: dict[tuple[str, ...], list[tuple[Statement, list[Token]]]] = defaultdict(list)
    for statement in statements:
        if statement.row.answer.count(" ") > _OPENING_WORDS and not statement.asked.open_ended:
            tokens = _masked(statement)
            by_opening[tuple(token.low for token in tokens[:_OPENING_WORDS])].append((statement, tokens))
    uses = Counter(statement.value.lower() for statement in statements)
    for alike in by_opening.values():
        wordings = sorted({tuple(token.low for token in tokens) for _, tokens in alike})
        prefix = _shared_length(wordings)
        suffix = _shared_length([wording[prefix:][::-1] for wording in wordings])
        if len(wordings) < 2 or not all(0 < len(words) - prefix - suffix <= _MAX_TERSE_WORDS for words in wordings):
            continue
        for statement, tokens in alike:
            first, stop = _widened(tokens, prefix, len(tokens) - suffix, statement.found)
            start, end = statement.found
            missed = end <= tokens[first].start and uses[statement.value.lower()] == len(alike)
            padded = start < tokens[first].start and tokens[stop - 1].end <= end and start == 0
            if (missed and statement.value.islower() and len(wordings) > 2) or padded:
                statement.settle(Found(tokens[first].start, tokens[stop - 1].end))


def _shared_length(sequences: list[tuple[str, ...]]) -> int:
    differing = (at for at, column in enumerate(zip(*sequences, strict=False)) if len(set(column)) > 1)
    return next(differing, min(map(len, sequences)))


def _masked(statement: Statement) -> list[Token]:
    subject = statement.placed.subject
    answer = re.sub(re.escape(subject), SLOT.ljust(len(subject)), statement.row.answer, flags=re.IGNORECASE)
    return tokenize(answer)


def _widened(tokens: list[Token], first: int, stop: int, found: Found) -> tuple[int, int]:
    """The varying words, with the rest of their phrase: "Room" of "Room 12" is the same in every answer."""
    while first and tokens[first - 1].is_content and tokens[first - 1].start >= found.start:
        first -= 1
    while stop < len(tokens) and tokens[stop].is_content and tokens[stop].end <= found.end:
        stop += 1
    while first < stop - 1 and tokens[first].text in FUNCTION_WORDS:
        first += 1
    return first, stop
