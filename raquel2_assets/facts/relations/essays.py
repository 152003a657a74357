"""Answers in prose, where a few words picked out would pass for the answer without being it."""

from raquel2_assets.english.dates import SEASON, TIME
from raquel2_assets.english.lexicon import FUNCTION_WORDS, word_set
from raquel2_assets.english.morphology import verb_tags
from raquel2_assets.english.names import find_names
from raquel2_assets.facts.questions.asked import Asked, Want
from raquel2_assets.facts.relations.clauses import BRIEF, CLAUSE_WORDS, Sentence
from raquel2_assets.facts.relations.typed_spans import Found

_MAX_WORDS_LEFT = 5
"""New words that an answer may have beside its value and still be taken as brief."""
_MAX_WORDS_BEFORE = 3
_MAX_VAGUE_TOKENS = 16


def is_arbitrary_cut(sentences: list[Sentence], found: Found, asked: Asked, want: Want) -> bool:
    """A long answer gives a value only if the question is pointed, and its first words settle the matter."""
    left = [
        token
        for sentence in sentences
        for token, new in zip(sentence.tokens, sentence.is_new, strict=True)
        if new and not found.start <= token.start < found.end
    ]
    sentence = next(sentence for sentence in sentences if sentence.tokens[-1].end > found.start)
    value = sentence.text[slice(*found)]
    vague = asked.is_vague
    cut_out = sentence.verb is not None and value.islower() and bool(left)
    if cut_out and (_is_fragment(sentence, found) or (vague and len(sentence.tokens) > _MAX_VAGUE_TOKENS)):
        return True
    if cut_out and want in ("year", "time") and len(left) > 2 and not (TIME.search(value) or SEASON.search(value)):
        return True
    if len(left) <= _MAX_WORDS_LEFT - 2 * vague:
        return False
    if want in ("number", "year", "time", "identifier"):
        return value.islower() and " " in value and not any(character.isdigit() for character in value)
    if vague:
        return True
    earlier = sentences[: sentences.index(sentence)]
    if sum(sum(other.is_new) for other in earlier) > _MAX_WORDS_BEFORE:
        return True
    if not value.islower() and want != "explanation":
        return _has_rivals(sentence, found, asked)
    pointed = len(asked.concepts) <= (BRIEF - 1 if asked.head else 1)
    before = sum(sentence.tokens[0].start <= token.start < found.start for token in left)
    if not pointed or before > _MAX_WORDS_BEFORE:
        return True
    # "X works as a biologist at ...", unless the noun asked for is still to come.
    after = [token.low for token in sentence.tokens if token.start >= found.end]
    direct = (
        before <= 1 and bool(asked.head) and not asked.plural and asked.head not in after[1:] and after[:1] != [","]
    )
    return not (direct or _ends_clause(sentence, found, asked))


def _is_fragment(sentence: Sentence, found: Found) -> bool:
    """Praise ("remarkable contributions"), or a participle cut off from the rest of its phrase ("based")."""
    inside = [token.low for token in sentence.tokens if found.start <= token.start < found.end]
    following = next((token.low for token in sentence.tokens if token.start >= found.end), "")
    cut = inside[-1].endswith("ed") and "VBN" in verb_tags(inside[-1]) and following in ("on", "to", "for", "with")
    return cut or not word_set("praise").isdisjoint(inside)


def _has_rivals(sentence: Sentence, found: Found, asked: Asked) -> bool:
    """Whether the name only qualifies a noun ("Norse culture"), or is one of several where several are asked for."""
    tokens = sentence.tokens
    after = next((at for at, token in enumerate(tokens) if token.start >= found.end), None)
    if after is not None and sentence.is_new[after] and after != sentence.verb and tokens[after].text.islower():
        return True
    names = (name for name in find_names(sentence.masked) if any(sentence.is_new[name.first : name.stop]))
    others = sum(not found.start <= tokens[name.first].start < found.end for name in names)
    return sentence.verb is None or (asked.plural and others > 0)


def _ends_clause(sentence: Sentence, found: Found, asked: Asked) -> bool:
    """Whether the clause adds nothing after the value, and no list goes on beyond it."""
    rest = [at for at, token in enumerate(sentence.tokens) if token.start >= found.end]
    for at in rest:
        word = sentence.tokens[at].low
        if word == ",":
            following = sentence.tokens[at + 1].low if at != rest[-1] else "which"
            return following in FUNCTION_WORDS - {"and", "or"} or (following.endswith("ing") and not asked.plural)
        if word in CLAUSE_WORDS:
            return True
        if sentence.is_new[at]:
            return False
    return True
