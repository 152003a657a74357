"""The phrase that a sentence adds to its question, where the value is no name, date or amount."""

import re

from raquel2_assets.english.dates import YEAR
from raquel2_assets.english.lexicon import (
    ARTICLES,
    AUXILIARIES,
    BE,
    DETERMINERS,
    FUNCTION_WORDS,
    PREPOSITIONS,
    PRONOUNS,
    listed,
)
from raquel2_assets.english.morphology import can_be, is_adverb, is_finite, is_only_verb, is_plural, singular, verb_tags
from raquel2_assets.english.names import is_capitalized
from raquel2_assets.english.negation import is_negator
from raquel2_assets.english.tokens import SLOT, Token
from raquel2_assets.facts.questions.asked import Asked, Want
from raquel2_assets.facts.relations.clauses import BRIEF, CLAUSE_WORDS, OWNERS, Sentence

_STATES = ("status", "state", "availability", "stage")


def complement(sentence: Sentence, asked: Asked, want: Want) -> tuple[int, int] | None:
    """The phrase that the sentence adds: after the verb, or before it where the subject comes after."""
    tokens, verb = sentence.masked, sentence.verb
    if verb is None:
        # "Runtime of X: two hours"
        marks = (at for at, token in enumerate(tokens) if token.text in ":—–-=?" and not any(sentence.is_new[:at]))
        mark = max(marks, default=None)
        return None if mark is None or mark + 1 == len(tokens) else (tokens[mark + 1].start, tokens[-1].end)
    words, limit = [token.low for token in tokens], len(tokens)
    if asked.open_ended and "because" in words[verb:-1]:
        at = words.index("because", verb) + 1
        return tokens[at + (words[at] == "of" and at + 1 < limit)].start, tokens[-1].end
    if words[verb] in ("means", "indicates", "signals") and words[verb + 2 :]:
        return tokens[verb + 1 + (words[verb + 1] == "that")].start, tokens[-1].end
    first = _agent(sentence, verb) if asked.want == "person" else None
    if ":" in words[verb:-1] and asked.plural:
        # "... carries two instruments: a radar and a camera"
        first = words.index(":", verb) + 1
        first += words[first] in ARTICLES and first + 1 < limit
    if first is None and not asked.open_ended and _value_comes_first(sentence, verb):
        start = sentence.main_clause.start
        first, limit = start + (words[start] in ARTICLES), verb
    if first is None and (first := _phrase_start(sentence, verb, asked, want)) is None:
        return None
    stop = _phrase_end(sentence, first, limit, asked, want)
    if limit > verb and (name := _name_beyond(sentence, first, stop, asked)) is not None:
        first, stop = name, _phrase_end(sentence, name, limit, asked, want)
    whole = asked.open_ended or (first == verb and SLOT not in words[first:stop])
    return (tokens[first].start, tokens[stop - 1].end) if whole else _trimmed(sentence, first, stop, asked)


def _value_comes_first(sentence: Sentence, verb: int) -> bool:
    """As in "Timber is X's chief export"."""
    tokens, before = sentence.masked, range(sentence.main_clause.start, verb)
    left, right = [tokens[at].low for at in before], [token.low for token in tokens[verb:]]
    if not any(sentence.is_new[at] and not _is_light(tokens[at]) for at in before):
        return False
    if SLOT in left or left[0] in OWNERS or not PRONOUNS.isdisjoint((left[0], left[-1])):
        return False
    # "Makers favour spruce for it."
    if (
        len(left) == 1
        and is_plural(left[0])
        and left[0].endswith(("ers", "ors", "ists", "ians"))
        and tokens[verb + 1 :]
    ):
        return not any(sentence.is_new[verb + 1 :])
    if SLOT in right or right[-1] == "it" or right[1:3] == ["the", "one"] or not any(sentence.is_new[verb:]):
        return True
    if is_capitalized(tokens[verb - 1]) and verb > 1 and "it" in right[1:3]:
        return True
    if len(left) == 1 and OWNERS.intersection(right[2:]):
        return True
    return left[0] != "the" and any(tokens[at].is_content > sentence.is_new[at] for at in range(verb, len(tokens)))


def _name_beyond(sentence: Sentence, first: int, stop: int, asked: Asked) -> int | None:
    """The name in "a god named Oru", or in "carries the road over the Sarn", where the road is taken as known."""
    tokens = sentence.masked
    for at in range(first + 1, min(stop + 1, len(tokens) - 1)):
        if tokens[at].text in ("named", "called") and is_capitalized(tokens[at + 1]):
            return at + 1
    if (
        stop - first > 1
        or stop + 1 >= len(tokens)
        or tokens[first - 1].low != "the"
        or not tokens[first].text.islower()
    ):
        return None
    at = stop + 1 + (tokens[stop + 1].text == "the" and stop + 2 < len(tokens))
    named = tokens[stop].low in PREPOSITIONS and is_capitalized(tokens[at]) and tokens[stop].low not in ("in", "at")
    return at if named and asked.head not in listed("role_nouns") else None


def _agent(sentence: Sentence, verb: int) -> int | None:
    words = [token.low for token in sentence.masked]
    if "by" not in words[verb:]:
        return None
    return next((at for at in range(words.index("by", verb), len(words)) if sentence.is_new[at]), None)


def _is_light(token: Token) -> bool:
    return is_adverb(token.low) or token.text in listed("padding", "light_nouns") or token.low in listed("anyone")


def _phrase_start(sentence: Sentence, verb: int, asked: Asked, want: Want) -> int | None:
    tokens, is_new = sentence.masked, sentence.is_new
    for at in range(verb + 1, len(tokens) - 1):
        # "... leaves at noon from gate 12"
        if asked.head and tokens[at].low == asked.head and tokens[at + 1].text[0].isdigit() and sentence.is_new[at + 1]:
            return at + 1
    # "... is a drug in the statin class"
    for at in range(verb + 2, sentence.main_clause.stop):
        if asked.head and singular(tokens[at].low) == asked.head and is_new[at - 1] and not _is_light(tokens[at - 1]):
            first = at - 1
            while first - 1 > verb and is_new[first - 1] and not is_only_verb(tokens[first - 1].text):
                first -= 1
            following = tokens[at + 1].low if at + 1 < len(tokens) else ""
            if following not in ("of", "is", ":") and tokens[first - 1].low in ARTICLES | {"in", "to", "under"}:
                return first
    if want == "explanation" and tokens[verb].low not in AUXILIARIES | BE and is_new[verb]:
        return verb
    passed = None
    for at in range(verb + 1, len(tokens)):
        token = tokens[at]
        before = next((tokens[n].low for n in range(at - 1, -1, -1) if not is_adverb(tokens[n].low)), "")
        after = tokens[at + 1] if at + 1 < len(tokens) else None
        if is_negator(token.low) or token.low == "no":
            return None
        # "is on hold"
        if token.low == "every" or (asked.head in _STATES and before in BE and token.low in PREPOSITIONS):
            return at
        if token.text in ",;" and passed is not None:
            break
        if not is_new[at] and not (is_capitalized(token) and any(map(is_capitalized, tokens[at + 1 : at + 3]))):
            continue
        chained = _continues_verb(token.text, before, after, want)
        # "is, oddly, a fine example of ..."
        aside = after is not None and token.text.endswith("ly") and after.text == "," and before == ","
        praise = after is not None and after.text in ("example", "member") and token.text.islower()
        # "made her debut in ...", "takes its name from ..."
        own = before in OWNERS and after is not None and after.low in PREPOSITIONS - {"of"} and token.text.islower()
        if aside or praise or own:
            continue
        if not (chained or (_is_light(token) and after) or (token.text in listed("kind_nouns") and _leads_on(after))):
            return at
        passed = at
    return passed


def _leads_on(after: Token | None) -> bool:
    return after is not None and (
        after.low in PREPOSITIONS or after.low in ("that", "which") or is_only_verb(after.text)
    )


def _continues_verb(word: str, before: str, after: Token | None, want: Want) -> bool:
    tags = verb_tags(word)
    if after is None or before in DETERMINERS:
        return False
    if before == "to" or before in AUXILIARIES - BE - {"has", "have", "had"}:
        sure = before != "to" or not can_be(word, "NOUN") or after.low in DETERMINERS
        return "VB" in tags and want != "explanation" and sure
    if before in BE or before in ("has", "have", "had", "get", "gets", "got", "that", "which", *listed("kind_nouns")):
        linked = after.low in FUNCTION_WORDS - {"and", "or"} or not after.text.islower() or is_adverb(after.low)
        linked |= after.text in ("using", "away", "together", "deep", "right") or word in listed("linking_participles")
        return linked and after.text not in ",;(" and bool(tags & {"VBN", "VBG"} or can_be(word, "ADJ"))
    return word in ("using", "called", "named")


def _phrase_end(sentence: Sentence, first: int, stop: int, asked: Asked, want: Want) -> int:
    tokens = sentence.masked
    for at in range(first + 1, stop):
        word = tokens[at].low
        after = tokens[at + 1] if at + 1 < stop else None
        if word == ",":
            if not _list_goes_on(tokens[at + 1 : stop], asked):
                return at
        elif word in ("and", "or"):
            if after is None or not _is_item(tokens[at + 1 : stop]):
                return at
        elif word in CLAUSE_WORDS and (want != "explanation" or not word.isalpha()):
            if word not in "-(" or tokens[at].start > tokens[at - 1].end:
                return at
        elif word in ("in", "since") and after is not None and YEAR.fullmatch(after.text):
            return at
        elif want != "explanation" and tokens[at].text.islower():
            named = [other for other in tokens[at + 1 : min(at + 3, stop)] if other.text != "the"][:1]
            linked = is_capitalized(tokens[at - 1]) and any(map(is_capitalized, named))
            # "5 to 7 days", "1 in 400"
            if word == "per" or (tokens[at - 1].text[-1] in "0123456789%" and after and after.text[0].isdigit()):
                continue
            adjunct = len(asked.concepts) <= BRIEF or not any(sentence.is_new[at : at + 3])
            if word in PREPOSITIONS and word != "of" and adjunct and not (linked and word in ("for", "on", "upon")):
                return at
            participle = is_only_verb(word) or (word in ("set", "based") and after and after.low in PREPOSITIONS)
            if tokens[at - 1].is_content and participle and _starts_clause(word, after):
                return at
    return stop


def _starts_clause(verb: str, after: Token | None) -> bool:
    """ "a virus spread by ticks" ends before the verb; "rock climbing" does not."""
    if verb.endswith("ing"):
        return after is not None and after.low in DETERMINERS | {SLOT, "on"}
    return after is None or not after.is_content


def _is_item(tokens: list[Token]) -> bool:
    """Whether the words after "and" go on with a list, rather than start a clause."""
    first = tokens[0]
    if first.low in PRONOUNS | AUXILIARIES | OWNERS | {SLOT, "then", "so"}:
        return False
    if is_adverb(first.low):
        return len(tokens) == 2 and not verb_tags(tokens[1].text)
    if is_finite(first.text) and len(tokens) > 1 and (tokens[1].low in FUNCTION_WORDS or tokens[1].text[0].isdigit()):
        return False
    return not AUXILIARIES.intersection(token.low for token in tokens[1:3])


def _list_goes_on(rest: list[Token], asked: Asked) -> bool:
    if not rest or rest[0].low in FUNCTION_WORDS - ARTICLES - {"and", "or"} or is_only_verb(rest[0].text):
        return False
    if rest[0].low in ("and", "or"):
        return len(rest) > 1 and _is_item(rest[1:])
    if rest[0].low not in ARTICLES and (re.search(r"address|location", asked.head) or asked.plural):
        return True
    upto = next((at for at, token in enumerate(rest) if token.low in ("and", "or")), None)
    return upto is not None and all(t.is_content or t.low in ARTICLES or t.text == "," for t in rest[:upto])


def _trimmed(sentence: Sentence, first: int, stop: int, asked: Asked) -> tuple[int, int] | None:
    """Without the question's own words at its end: "Finance" of "Finance department"."""
    tokens = sentence.masked
    while stop - first > 1:
        last = tokens[stop - 1]
        in_name = is_capitalized(last) and (is_capitalized(tokens[stop - 2]) or tokens[stop - 2].is_content)
        padding = is_adverb(last.low) or last.text in listed("generic_nouns")
        # "full sun" says more than "full".
        before = tokens[stop - 2]
        qualified = before.low == "'s" or (
            singular(last.low) == asked.head and before.text in listed("bare_adjectives")
        )
        if in_name or qualified or (sentence.is_new[stop - 1] and not padding) or last.text in "%)+°":
            break
        stop -= 1
    if not any(sentence.is_new[first:stop]):
        return None
    return tokens[first].start, tokens[stop - 1].end
