"""A question's shape, as a direct question: "when X was built?" and "X: year built?" are not fit to ask."""

import re
from functools import lru_cache

from raquel2_assets.benchmarks import english
from raquel2_assets.english.lexicon import AUXILIARIES, FUNCTION_WORDS, PREPOSITIONS, QUESTION_WORDS, listed
from raquel2_assets.english.morphology import base_verb, can_be, is_finite, is_only_verb, is_plural, singular, verb_tags
from raquel2_assets.english.tokens import SLOT
from raquel2_assets.facts.questions.tidying import has_question_word, is_stem

_KINDS = "|".join(sorted(listed("kind_nouns")))
_KIND_BEFORE = re.compile(rf"(?:\b[Tt]he |\b(?:of|for|does|did|is|was) (?=\w)|^)({_KINDS}) (?:called |named )?{SLOT}")
_INDIRECT = re.compile(
    rf"((?:\w+ )?(?:wh\w+|how)(?: [\w-]+){{0,3}}?) ({SLOT}(?:['’]s?(?: [\w-]+){{1,3}}?)?"
    rf"|the (?:[\w-]+ ){{1,3}}of {SLOT})"
    r" ([a-z]+)\b(.*)\?",
    re.IGNORECASE,
)
_FRAGMENT = re.compile(
    rf"(?:(?:the )?(?P<before>[\w /-]+?)(?: of| for| (?P<link>at|in|on)|:|,| [-–—]) {SLOT}"
    rf"|{SLOT}(?:['’]s?|:|,| [-–—])? (?P<after>[\w /-]+?))"
    r"(?: is| was)?[?:.]*",
    re.IGNORECASE,
)
_DESCRIPTION = re.compile(r"(?:This|These) .*|(?:An?|The) .*[^.]\.")
_MAX_NOUN_WORDS = 4


@lru_cache(maxsize=100_000)
def without_kind(shape: str) -> tuple[str, str | None]:
    """The shape without the noun that says what its subject is ("the film X"), and that noun."""
    if found := _KIND_BEFORE.search(shape):
        start = found.start() if found[0].lower().startswith("the ") else found.start(1)
        return f"{shape[:start]}{SLOT}{shape[found.end() :]}", found[1]
    return shape, None


@lru_cache(maxsize=100_000)
def direct(shape: str, repeated: bool) -> str:
    """A question with its mark, or a stem that ends in "..." or holds a blank."""
    if not has_question_word(shape) and (repeated or shape.endswith("?")) and (asked := _from_fragment(shape)):
        return asked
    if is_stem(shape):
        shape = _as_stem(shape)
    elif not has_question_word(shape) and _is_unfinished(shape.rstrip("?")):
        shape = f"{shape.rstrip(' ?:.')}..."
    else:
        shape = _inverted(f"{shape.rstrip(' ?:.…')}?", repeated)
    return shape[0].upper() + shape[1:] if shape.split()[0].islower() else shape


def _as_stem(shape: str) -> str:
    shape = re.sub(r"_{2,}|(?<= )(?:(?:\.{3,}|…)(?= \w)|_(?=[ %]))", "____", shape)
    if "____" in shape:
        return shape if shape[-1] == "?" else f"{shape.rstrip(' :.')}."
    if _DESCRIPTION.fullmatch(shape) and not _is_unfinished(shape):
        return f"What is described here: “{shape.rstrip(' :.')}”?"
    if shape.split()[0].lower() in listed("commands"):
        return f"What is the answer to “{shape.rstrip(' :.')}”?"
    return f"{shape.rstrip(' :.…-–—,')}..."


def _is_unfinished(shape: str) -> bool:
    *_, last = words = shape.rstrip(" :.…").lower().split() or [""]
    # The verb that ends "This sets the price at which it is sold" is not the main one.
    described = words[0] in ("this", "these") and len(words) > _MAX_NOUN_WORDS + 1
    naming = last in ("called", "termed", "named", "means", "represents", "a(n)")
    return naming or last in FUNCTION_WORDS - {"it", "them"} or (is_only_verb(last) and not described)


def _inverted(shape: str, repeated: bool) -> str:
    found = _INDIRECT.fullmatch(shape)
    if not found:
        return shape
    asking, subject, verb, rest = found.groups()
    words = asking.lower().split()
    opening = words[words[0] in PREPOSITIONS :]
    if opening[0] not in QUESTION_WORDS or FUNCTION_WORDS.intersection(opening[1:]):
        return shape
    if opening[1:] and opening[0] not in ("what", "which", "how"):
        return shape
    # In "How many X messages were sent?" the subject is part of what is asked for.
    if opening[1:] and not (repeated or (verb in AUXILIARIES and rest.count(" ") < 2)):
        return shape
    if verb not in AUXILIARIES and (AUXILIARIES.intersection(rest.split()) or rest.count(" ") > 3):
        return shape
    if len(words) > 1 and is_finite(words[-1]) and (words[0] == "who" or not can_be(words[-1], "NOUN")):
        return shape
    if verb in AUXILIARIES and (verb not in ("has", "have", "had", "does") or verb_tags("".join(rest.split()[:1]))):
        return f"{asking} {verb} {subject}{rest}?"
    if is_finite(verb):
        return f"{asking} {'does' if 'VBZ' in verb_tags(verb) else 'did'} {subject} {base_verb(verb)}{rest}?"
    return shape


def _from_fragment(shape: str) -> str | None:
    found = _FRAGMENT.fullmatch(shape)
    if not found:
        return None
    noun = found["before"] or found["after"]
    words = [word if word[1:] != word[1:].lower() else word.lower() for word in noun.split()]
    head = words[words.index("of") - 1 if "of" in words[1:] else -1].lower()
    if len(words) > _MAX_NOUN_WORDS or FUNCTION_WORDS.intersection(words) - {"of"}:
        return None
    if verb_tags(head) & {"VBN", "VBD"} and head != base_verb(head):
        return None
    asking = "Who" if singular(head) in listed("person_nouns") else "What"
    return f"{asking} {'are' if is_plural(head) else 'is'} the {' '.join(words)} {found['link'] or 'of'} {SLOT}?"


def to_pattern(shape: str) -> str:
    return english.escape(shape).replace(SLOT, "{subject}")


def from_pattern(pattern: str) -> str:
    return english.SLOT.sub(lambda found: SLOT if found[2] else found[0][0], pattern)
