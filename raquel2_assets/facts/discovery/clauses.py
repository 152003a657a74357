"""An answer's sentences: which words are new, where the verb is, and what the sentence says of its subject."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from raquel2_assets.facts.discovery.asked import Asked, Want
from raquel2_assets.facts.discovery.grammar import (
    ARTICLES,
    AUXILIARIES,
    BE,
    DETERMINERS,
    FUNCTION_WORDS,
    PREPOSITIONS,
    PRONOUNS,
    SLOT,
    Token,
    can_be,
    in_dictionary,
    is_adverb,
    is_plural,
    is_finite,
    is_only_verb,
    listed,
    singular,
    tokenize,
    verb_tags,
)
from raquel2_assets.facts.discovery.meaning import concept
from raquel2_assets.facts.discovery.names import is_capitalised
from raquel2_assets.facts.discovery.questions import PATTERNS

_CLAUSE_WORDS = listed("conjunctions") - {"and", "or"} | {"that", ";", "—", "–", "-", "(", ":"}
BRIEF = 4
"""Content words in a question that asks for one attribute."""
_OWNERS = frozenset({"its", "his", "her", "their"})


class Sentence(NamedTuple):
    text: str
    """The whole answer, which the tokens' positions refer to."""
    tokens: list[Token]
    masked: list[Token]
    """The tokens, with the subject's replaced by the slot."""
    is_new: list[bool]
    verb: int | None
    """None for a phrase, and for a statement that does not restate the question."""
    main_clause: range
    mentions_subject: bool


def read_sentences(answer: str, subject: str, asked: Asked, start: int = 0) -> list[Sentence]:
    name = [token.low for token in tokenize(subject)]
    return [_read(answer, tokens, name, asked) for tokens in _split(answer, start, asked.completion)]


def _split(answer: str, start: int, whole: bool) -> Iterator[list[Token]]:
    start = len(answer) - len(answer[start:].lstrip())
    for pattern in () if whole else ("answer_opening", "pointer"):
        found = PATTERNS[pattern].match(answer, start)
        if found and any(letter.isalnum() for letter in answer[found.end() :]):
            start = found.end()
    tokens = [token for token in tokenize(answer) if token.start >= start]
    first = 0
    for at, token in enumerate(tokens):
        last = at + 1 == len(tokens)
        if last or (not whole and token.text in ".!?" and tokens[at + 1].start > token.end):
            sentence, first = tokens[first : at + 1], at + 1
            if closing := PATTERNS["answer_closing"].search(answer, sentence[0].start, sentence[-1].end):
                sentence = [token for token in sentence if token.end <= closing.start()]
            while sentence and sentence[-1].text in ".!?,;:":
                sentence = sentence[:-1]
            if any(token.is_word for token in sentence):
                yield sentence


def _read(answer: str, tokens: list[Token], name: list[str], asked: Asked) -> Sentence:
    own = _subject_positions(tokens, name)
    masked = [Token(SLOT, SLOT, *token[2:]) if at in own else token for at, token in enumerate(tokens)]
    is_new = [token.is_content and concept(token.low) not in asked.concepts for token in masked]
    verb = None if asked.completion and not own else _main_verb(masked, asked)
    if verb is not None and not _restates(masked, verb, asked):
        verb = None
    main = range(len(tokens))
    if verb is not None:
        opening = tokens[0].low in PREPOSITIONS | _CLAUSE_WORDS or bool(verb_tags(tokens[0].low) & {"VBN", "VBG"})
        start = max((at + 1 for at in range(verb) if opening and tokens[at].text == ","), default=0)
        ends = (at for at in range(verb + 2, len(tokens)) if tokens[at].low in _CLAUSE_WORDS - {":"} | {","})
        main = range(start, next(ends, len(tokens)))
    return Sentence(answer, tokens, masked, is_new, verb, main, bool(own))


def _restates(tokens: list[Token], verb: int, asked: Asked) -> bool:
    """Whether the sentence wraps a value, or is itself the answer, as one to "Why ...?" often is."""
    words = [token.low for token in tokens]
    repeated = asked.concepts.intersection(concept(token.low) for token in tokens if token.is_content)
    most = len(repeated) * 2 >= len(asked.concepts) + (SLOT not in words)
    if asked.completion or words[0] in ("because", "to"):
        return len(repeated) == len(asked.concepts) and words[0] == SLOT
    if asked.open_ended:
        return most and SLOT in words
    if asked.want not in ("anything", "explanation"):
        return True
    refers = SLOT in words or not (PRONOUNS | _OWNERS).isdisjoint((words[0], words[verb - 1]))
    refers |= words[0] in ("the", "this") and verb <= 3
    if len(asked.concepts) <= BRIEF:
        return most or refers or asked.want == "anything"
    return most or (refers and words[verb] in BE)


def _subject_positions(tokens: list[Token], name: list[str]) -> set[int]:
    """Where the sentence names the subject: in full, or by a part that stands alone, as a surname does."""
    words = [token.low for token in tokens]
    if len(name) > 1 and name[0] in ARTICLES:
        name = name[1:]

    def in_longer_name(first: int, stop: int) -> bool:
        beside = (tokens[at] for at in (first - 1, stop) if 0 <= at < len(words) and tokens[at].is_content)
        return any(
            is_capitalised(token) and (token is not tokens[0] or not in_dictionary(token.low)) for token in beside
        )

    spans = [
        (at, at + len(name)) for at, word in enumerate(words) if word == name[0] and words[at:][: len(name)] == name
    ]
    # "Mexico City" is not Mexico, where the sentence speaks of Mexico as well or names nothing else.
    alone = [span for span in spans if not in_longer_name(*span)]
    if alone or len(words) <= len(name) + 2 or not (PRONOUNS | _OWNERS).isdisjoint(words):
        spans = alone
    if not spans and len(words) > 2:
        parts = (at for at, word in enumerate(words) if word in (name[0], name[-1]) and tokens[at].is_content)
        spans = [(at, at + 1) for at in parts if is_capitalised(tokens[at]) and not in_longer_name(at, at + 1)]
    if len(words) == len(name):
        return set()
    return {at for first, stop in spans for at in range(first - (first > 0 and words[first - 1] == "the"), stop)}


def _main_verb(tokens: list[Token], asked: Asked) -> int | None:
    subordinate = False
    for at in range(1, len(tokens)):
        back = at - 1
        while back and is_adverb(tokens[back].low):
            back -= 1
        subordinate |= tokens[back].low in ("which", "who", "that", "where", "when") and back > 0
        subordinate &= tokens[at].text != ","
        after = tokens[at + 1].low if at + 1 < len(tokens) else ""
        if not subordinate and _is_verb(tokens[back], tokens[at], after, asked):
            return at
    return None


def _is_verb(previous: Token, token: Token, after: str, asked: Asked) -> bool:
    before, word, tags = previous.low, token.low, verb_tags(token.text)
    if word in ("'s", "'re"):
        return before in PRONOUNS
    if word in AUXILIARIES and token.text.islower():
        return before not in ARTICLES
    if not tags or word in FUNCTION_WORDS:
        return False
    if before in ("they", "we", "you", "i"):
        return True
    if before in DETERMINERS - PRONOUNS or before in PREPOSITIONS or before in ("'s", "and", "or"):
        return False
    sure = before == SLOT or before in PRONOUNS or after == SLOT or after in DETERMINERS
    named = singular(word) == asked.head and before not in listed("kind_nouns")
    if after in AUXILIARIES or (not sure and (after in ("", "of", ",") or named)):
        return False
    if not is_finite(word):
        asked_verb = (before == SLOT and after in FUNCTION_WORDS) or (concept(word) in asked.concepts and sure)
        return "VB" in tags and bool(after) and (asked_verb or (is_plural(before) and after not in ("and", "or")))
    if before == "," and "VBN" in tags and after in PREPOSITIONS:
        return False
    after_name = is_capitalised(previous) and (after in PREPOSITIONS or "VBD" in tags) and not in_dictionary(before)
    return sure or after_name or concept(word) in asked.concepts or is_only_verb(word)


def complement(sentence: Sentence, asked: Asked, want: Want) -> tuple[int, int] | None:
    """The phrase that the sentence adds: after the verb, or before it where the subject comes after."""
    tokens, verb = sentence.masked, sentence.verb
    if verb is None:
        marks = (at for at, token in enumerate(tokens) if token.text in ":—–-=?" and not any(sentence.is_new[:at]))
        mark = max(marks, default=None)
        return None if mark is None or mark + 1 == len(tokens) else (tokens[mark + 1].start, tokens[-1].end)
    start = sentence.main_clause.start
    if asked.want == "person" and (agent := _agent(sentence, verb)):
        return _trimmed(sentence, agent, _phrase_end(sentence, agent, len(tokens), asked, want))
    left = [token.low for token in tokens[start:verb]]
    right = [token.low for token in tokens[verb:]]
    new_left = any(sentence.is_new[at] and not _is_light(tokens[at]) for at in range(start, verb))
    about_subject = SLOT in left or not _OWNERS.isdisjoint(left[:1]) or not PRONOUNS.isdisjoint(left[:1])
    restated = any(
        not new and token.is_content for token, new in zip(tokens[verb:], sentence.is_new[verb:], strict=True)
    )
    if (
        new_left
        and not about_subject
        and not asked.open_ended
        and (
            SLOT in right
            or right[1:3] == ["the", "one"]
            or (restated and left[0] != "the")
            or not any(sentence.is_new[verb:])
        )
    ):
        first, stop = start + (left[0] in ARTICLES), verb
        return _trimmed(sentence, first, _phrase_end(sentence, first, stop, asked, want))
    if asked.open_ended and "because" in right:
        first = verb + right.index("because") + 1
        first += tokens[first].low == "of" if first < len(tokens) else 0
        return (tokens[first].start, tokens[-1].end) if first < len(tokens) else None
    if (opening := _phrase_start(sentence, verb, asked, want)) is None:
        return None
    return _trimmed(sentence, opening, _phrase_end(sentence, opening, len(tokens), asked, want))


def _agent(sentence: Sentence, verb: int) -> int | None:
    words = [token.low for token in sentence.masked]
    if "by" not in words[verb:]:
        return None
    return next((at for at in range(words.index("by", verb), len(words)) if sentence.is_new[at]), None)


def _is_light(token: Token) -> bool:
    return is_adverb(token.low) or token.text in listed("padding", "light_nouns") or token.low in listed("anyone")


def _phrase_start(sentence: Sentence, verb: int, asked: Asked, want: Want) -> int | None:
    tokens, is_new = sentence.masked, sentence.is_new
    # "... is a drug in the statin class"
    for at in range(verb + 2, len(tokens)):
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
        if token.low in listed("negations"):
            return None
        if token.text in ",;" and passed is not None:
            break
        if not is_new[at] and not (is_capitalised(token) and after and is_capitalised(after)):
            continue
        chained = _continues_verb(token.text, before, after, want)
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
        linked = after.low in FUNCTION_WORDS - {"and", "or"} or after.text in ("using", ":") or not after.text.islower()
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
        elif word in _CLAUSE_WORDS and (want != "explanation" or not word.isalpha()):
            if word not in "-(" or tokens[at].start > tokens[at - 1].end:
                return at
        elif want != "explanation" and tokens[at].text.islower():
            linked = after is not None and is_capitalised(after) and is_capitalised(tokens[at - 1])
            if word in ("to", "per") and (word == "per" or tokens[at - 1].text[-1] in "0123456789%"):
                continue
            adjunct = len(asked.concepts) <= BRIEF or not any(sentence.is_new[at : at + 3])
            if word in PREPOSITIONS and word != "of" and adjunct and not (linked and word in ("for", "on", "upon")):
                return at
            if tokens[at - 1].is_content and is_only_verb(word) and (after is None or not after.is_content):
                return at
    return stop


def _is_item(tokens: list[Token]) -> bool:
    """Whether the words after "and" go on with a list, rather than start a clause."""
    first = tokens[0]
    if first.low in PRONOUNS | AUXILIARIES | _OWNERS | {SLOT, "then", "so"} or is_adverb(first.low):
        return False
    if is_finite(first.text) and len(tokens) > 1 and (tokens[1].low in FUNCTION_WORDS or tokens[1].text[0].isdigit()):
        return False
    return not AUXILIARIES.intersection(token.low for token in tokens[1:3])


def _list_goes_on(rest: list[Token], asked: Asked) -> bool:
    if not rest or rest[0].low in FUNCTION_WORDS - {"and", "or"} or is_only_verb(rest[0].text):
        return False
    if rest[0].low in ("and", "or"):
        return len(rest) > 1 and _is_item(rest[1:])
    if re.search(r"address|location", asked.head) or asked.plural:
        return True
    upto = next((at for at, token in enumerate(rest) if token.low in ("and", "or")), None)
    return upto is not None and all(token.is_content or token.text == "," for token in rest[:upto])


def _trimmed(sentence: Sentence, first: int, stop: int) -> tuple[int, int] | None:
    """Without the question's own words at its end: "Finance" of "Finance department"."""
    tokens = sentence.masked
    while stop - first > 1:
        last = tokens[stop - 1]
        in_name = is_capitalised(last) and (is_capitalised(tokens[stop - 2]) or tokens[stop - 2].is_content)
        padding = is_adverb(last.low) or last.text in listed("kind_nouns") - listed("person_nouns", "explanation_nouns")
        if in_name or (sentence.is_new[stop - 1] and not (padding and last.text not in _KEPT)) or last.text in "%)+°":
            break
        stop -= 1
    if not any(sentence.is_new[first:stop]):
        return None
    return tokens[first].start, tokens[stop - 1].end


_KEPT = frozenset({"disease", "condition", "state", "service", "opera", "language", "star", "game", "plant"})
