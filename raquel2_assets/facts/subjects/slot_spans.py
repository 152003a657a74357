"""The spans of a question that could be its subject, and how likely its grammar makes each."""

import re
from collections.abc import Iterator

from raquel2_assets.english.lexicon import ARTICLES, AUXILIARIES, BE, DETERMINERS, PREPOSITIONS, QUESTION_WORDS, listed
from raquel2_assets.english.morphology import can_be, in_dictionary, is_adverb, is_finite, is_only_verb, verb_tags
from raquel2_assets.english.names import Name
from raquel2_assets.english.tokens import Token

_MAX_UNITS = 4
_ATTRIBUTION = re.compile(r"\baccording to [^,?]*", re.IGNORECASE)
_CALENDAR = listed("months", "weekdays")


def subject_spans(question: str, tokens: list[Token], names: list[Name]) -> Iterator[tuple[int, int, float]]:
    """Each run of names and content words, and each part of one, with what grammar says for it."""
    attribution = _ATTRIBUTION.search(question) if "ccording" in question else None
    for run in _runs(tokens, names):
        in_run = _run_prior(tokens, run)
        if attribution and attribution.start() < tokens[run[0].first].start < attribution.end():
            in_run -= 3
        low, high = _noun_part(tokens, run, names)
        for first in range(len(run)):
            for last in range(first, min(first + _MAX_UNITS, len(run))):
                named = first == last and run[first] in names
                if not named and (
                    first < low or last >= high or _is_labelled_name(tokens, run[first : last + 1], names)
                ):
                    continue
                head, tail = tokens[run[first].first], tokens[run[last].stop - 1]
                if named:
                    labelled = last < high - 1 and tokens[run[last + 1].first].text in listed("kind_nouns")
                    modifies = last < high - 1 and not (labelled and _word(tokens, run[0].first - 1) == "the")
                    prior = _name_prior(tokens, run[first]) - 2.2 * modifies
                else:
                    prior = 0.2 * (last - first) - 1.5 * (first > low) - 1.5 * (last < high - 1)
                    prior -= 3 * (tail.end - head.start < 3)
                    prior -= 3 * (not _is_nounlike(tail) and (first == last or tail.text.islower()))
                    prior += 0.04 * min(tail.end - head.start, 20) + 0.5 * (not in_dictionary(tail.low))
                    prior += any(unit in names for unit in run[first : last + 1])
                yield head.start, tail.end, prior + in_run


def _is_labelled_name(tokens: list[Token], units: list[Name], names: list[Name]) -> bool:
    """The subject of "the film Ember" is Ember."""
    return (
        len(units) > 1 and units[-1] in names and tokens[units[-2].first].text in listed("kind_nouns", "person_nouns")
    )


def _is_nounlike(token: Token) -> bool:
    if token.text[0].isdigit():
        return False
    return can_be(token.low, "NOUN") or not in_dictionary(token.low)


def _name_prior(tokens: list[Token], name: Name) -> float:
    first = tokens[name.first]
    if name.stop - name.first == 1 and len(first.text) == 1:
        return -1
    if first.low in _CALENDAR and all(token.text[0].isdigit() for token in tokens[name.first + 1 : name.stop]):
        return -3
    return 3 + 0.3 * min(name.stop - name.first, 3) - 1.5 * (name.quoted and first.text.islower())


def _runs(tokens: list[Token], names: list[Name]) -> list[list[Name]]:
    starts = {name.first - name.quoted: name for name in names}
    runs: list[list[Name]] = [[]]
    at = 0
    while at < len(tokens):
        if name := starts.get(at):
            runs += [[name], []] if name.quoted else []
            runs[-1] += [] if name.quoted else [name]
            at = name.stop
            continue
        if tokens[at].is_content and not is_adverb(tokens[at].low):
            runs[-1].append(Name(at, at + 1))
        elif runs[-1]:
            runs.append([])
        at += 1
    return [run for run in runs if run]


def _word(tokens: list[Token], at: int) -> str:
    return tokens[at].low if 0 <= at < len(tokens) else ""


def _run_prior(tokens: list[Token], run: list[Name]) -> float:
    """Against the places where a question names what it asks for."""
    first, stop = run[0].first, run[-1].stop
    before, after = _word(tokens, first - 1), _word(tokens, stop)
    if before == "'s" or (before == "'" and not run[0].quoted):
        return -8
    if after == "'s":
        return 1
    if after in ("of", "for") and (before in ARTICLES or first == 0):
        return -8
    if before == "of" and _word(tokens, first - 3) in QUESTION_WORDS:
        return -8
    if before == "the" and _word(tokens, first - 2) in BE and _word(tokens, first - 3) in ("what", "who", "which"):
        return -5 if after in PREPOSITIONS or after in ("that", "who") else 0
    return 0


def _noun_part(tokens: list[Token], run: list[Name], names: list[Name]) -> tuple[int, int]:
    """The run without the wh-phrase or verb that opens it, and the verb that closes it."""
    words = [tokens[unit.first].text if unit not in names else "Name" for unit in run]
    at = run[0].first - 1
    while is_adverb(_word(tokens, at)):
        at -= 1
    before, low, high = _word(tokens, at), 0, len(run)
    if before in QUESTION_WORDS:
        # Whatever follows the verb of "Which drug treats asthma?"
        skipped = 2 * (before == "how") + (before == "which")
        verbs = (n for n, word in enumerate(words) if n >= skipped and (is_finite(word) or is_only_verb(word)))
        return next(verbs, high) + 1, high
    if (before in AUXILIARIES or before in ("to", "be", "been", "i", "you", "we", "that")) and verb_tags(words[0]):
        acts = before in ("i", "you", "we", "that") or (before == "to" and "VB" in verb_tags(words[0]) and len(run) > 1)
        low = int(is_only_verb(words[0]) or acts or "VBN" in verb_tags(words[0]))
        low *= len(run) == 1 or before not in BE or _word(tokens, at - 1) not in QUESTION_WORDS
    auxiliary = _word(tokens, at - 1) if before in DETERMINERS else before
    if auxiliary in AUXILIARIES:
        wanted = {"VBN", "VBG"} if auxiliary in BE or auxiliary in ("has", "have", "had") else {"VB"}
        verbs = (n for n in range(len(run) - 1, low, -1) if verb_tags(words[n]) & wanted)
        high = next(verbs, high)
    elif high - low > 1 and is_finite(words[-1]) and _word(tokens, run[-1].stop) in DETERMINERS:
        high -= 1
    # "What is X allergic to?"
    stranded = _word(tokens, run[-1].stop) in PREPOSITIONS and _word(tokens, run[-1].stop + 1) == "?"
    adjective = can_be(words[-1], "ADJ") or words[-1].endswith(("ic", "ous", "ive", "ble"))
    high -= high == len(run) > low + 1 and auxiliary in BE and stranded and adjective
    low += low == 0 and "VBG" in verb_tags(words[0]) and before in PREPOSITIONS and len(run) > 2
    inner = (n for n in range(low + 1, high) if is_only_verb(words[n]) and "VBG" not in verb_tags(words[n]))
    return low, next(inner, high)
