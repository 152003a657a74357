"""An answer's sentences: which words are new, and where the verb is."""

import re
from collections.abc import Iterator
from typing import NamedTuple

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
from raquel2_assets.english.morphology import (
    in_dictionary,
    is_adverb,
    is_finite,
    is_only_verb,
    is_plural,
    singular,
    verb_tags,
)
from raquel2_assets.english.names import find_names, is_capitalized
from raquel2_assets.english.tokens import SLOT, Token, tokenize
from raquel2_assets.facts.questions.asked import Asked
from raquel2_assets.facts.questions.meaning import concept
from raquel2_assets.facts.questions.tidying import PATTERNS

CLAUSE_WORDS = listed("conjunctions") - {"and", "or"} | {"that", ";", "—", "–", "-", "(", ":"}
BRIEF = 4
"""Content words in a question that asks for one attribute."""
_BARE_LIST = re.compile(r"[\w-]+(?:, [\w-]+){2,}(?:,? and [\w-]+)?")
OWNERS = frozenset({"its", "his", "her", "their"})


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

    def touched_by(self, start: int, end: int) -> list[int]:
        """The positions of the tokens that have any of these characters."""
        return [at for at, token in enumerate(self.tokens) if token.end > start and token.start < end]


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
    for first, stop, _ in find_names(masked):
        # "Court of Appeal" is new as a whole, though the question asks for a court.
        if first and any(is_new[first:stop]):
            is_new[first] = is_new[stop - 1] = True
    is_phrase = not own and (asked.completion or _BARE_LIST.fullmatch(answer, tokens[0].start, tokens[-1].end))
    verb = None if is_phrase else _main_verb(masked, asked)
    if verb is not None and not _restates(masked, verb, asked):
        verb = None
    main = range(len(tokens))
    if verb is not None:
        opening = tokens[0].low in PREPOSITIONS | CLAUSE_WORDS or bool(verb_tags(tokens[0].low) & {"VBN", "VBG"})
        start = max((at + 1 for at in range(verb) if opening and tokens[at].text == ","), default=0)
        ends = (at for at in range(verb + 2, len(tokens)) if tokens[at].low in CLAUSE_WORDS - {":"} | {","})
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
        brief = words[0] in ("he", "she") and len(words) <= BRIEF + 2
        return (most and SLOT in words) or brief or (words[0] in PRONOUNS and "because" in words[:5])
    if asked.want not in ("anything", "explanation"):
        return True
    refers = SLOT in words or not (PRONOUNS | OWNERS).isdisjoint((words[0], words[verb - 1]))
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
            is_capitalized(token) and (token is not tokens[0] or not in_dictionary(token.low)) for token in beside
        )

    spans = [
        (at, at + len(name)) for at, word in enumerate(words) if word == name[0] and words[at:][: len(name)] == name
    ]
    # "Mexico City" is not Mexico, where the sentence speaks of Mexico as well or names nothing else.
    alone = [span for span in spans if not in_longer_name(*span)]
    if alone or len(words) <= len(name) + 2 or not (PRONOUNS | OWNERS).isdisjoint(words):
        spans = alone
    if not spans and len(words) > 2:
        parts = (at for at, word in enumerate(words) if word in (name[0], name[-1]) and tokens[at].is_content)
        spans = [
            (at, at + 1)
            for at in parts
            if not (tokens[at].text.isalpha() and tokens[at].text.islower())
            and not in_longer_name(at, at + 1)
            # "It is in Holt", of Holt Mill.
            and not ("it" in words[:at] and words[at - 1] in PREPOSITIONS)
        ]
    if len(words) == len(name):
        return set()
    return {at for first, stop in spans for at in range(first - (first > 0 and words[first - 1] == "the"), stop)}


def _main_verb(tokens: list[Token], asked: Asked) -> int | None:
    first, second = tokens[0].low, "".join(token.low for token in tokens[1:2])
    # "Give it full sun."
    if "VB" in verb_tags(first) and first not in FUNCTION_WORDS and second in (SLOT, "it", "them") and tokens[2:]:
        return 0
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
    return _likely_verb(tokens) if len(asked.concepts) <= BRIEF and not asked.completion else None


def _likely_verb(tokens: list[Token]) -> int | None:
    """Most verbs can be nouns too: "Its colour comes from ...", "Kestrel Bay beat Dunmore"."""
    for at in range(1, len(tokens) - 1):
        before, token, after = tokens[at - 1 : at + 2]
        if token.low in CLAUSE_WORDS or token.text == ",":
            break
        if not (token.is_content and token.text.islower() and (before.is_content or before.text == SLOT)):
            continue
        unknown = before.text == SLOT and token.text.endswith(("s", "ed")) and not in_dictionary(token.text)
        opens_sentence = tokens[0].low in OWNERS | {SLOT, "the"} or (is_capitalized(before) and at > 1)
        takes_more = after.low in PREPOSITIONS - {"of"} or not after.text.islower()
        if (unknown or is_finite(token.text)) and opens_sentence and takes_more and after.text[0] not in ",(;":
            return at
    return None


def _is_verb(previous: Token, token: Token, after: str, asked: Asked) -> bool:
    before, word, tags = previous.low, token.low, verb_tags(token.text)
    if word in ("'s", "'re"):
        return before in PRONOUNS or after in ("a", "an")
    if word in AUXILIARIES and token.text.islower():
        return before not in ARTICLES
    if not tags or word in FUNCTION_WORDS or word == "times":
        return False
    if before in ("they", "we", "you", "i"):
        return True
    if before in DETERMINERS - PRONOUNS or before in PREPOSITIONS or before in ("'s", "and", "or"):
        return False
    sure = before == SLOT or before in PRONOUNS or after == SLOT or after in DETERMINERS
    sure |= (after.endswith("ly") and is_adverb(after)) or (is_only_verb(word) and "VBZ" in tags)
    named = singular(word) == asked.head and before not in listed("kind_nouns")
    if after in AUXILIARIES or (not sure and (after in ("", "of", ",") or named)):
        return False
    if not is_finite(word):
        asked_verb = (before == SLOT and after in FUNCTION_WORDS) or (concept(word) in asked.concepts and sure)
        return "VB" in tags and bool(after) and (asked_verb or (is_plural(before) and after not in ("and", "or")))
    if before == "," and "VBN" in tags and after in PREPOSITIONS:
        return False
    after_name = is_capitalized(previous) and (after in PREPOSITIONS or "VBD" in tags) and not in_dictionary(before)
    return sure or after_name or concept(word) in asked.concepts or is_only_verb(word)
