"""A question that asks several things, as one question for each."""

import re

from raquel2_assets.english.lexicon import AUXILIARIES, FUNCTION_WORDS, listed
from raquel2_assets.english.morphology import can_be, is_plural, singular

_MAX_NOUN_WORDS = 6
_ASKS = r"(?:(?:in|on|at|by|from|to|for|with) )?(?:what|whom?|when|where|why|how|which)\b"
_AUXILIARY = "|".join(sorted(AUXILIARIES))
_NEXT_QUESTION = re.compile(
    rf"(?:(?<!between),? and |, (?=.*, and {_ASKS})|\? (?:and )?)"
    rf"(?={_ASKS}(?:(?: [\w-]+){{0,4}} (?:{_AUXILIARY})\b|(?: [\w-]+){{0,2}}\?$)|(?<=, and ){_ASKS})",
    re.IGNORECASE,
)
_NOUNS = r"[a-z][a-z ,-]*? and [a-z][a-z -]*?"
_JOINED_NOUNS = (
    re.compile(
        rf"(?P<wh>What|Who) (?P<be>is|are|was|were) (?P<owner>his|her|its|their|[^,]+?['’]s?) "
        rf"(?P<nouns>{_NOUNS})(?P<rest>)\?"
    ),
    re.compile(
        rf"(?P<wh>What|Who) (?P<be>is|are|was|were) (?P<owner>the) (?P<nouns>{_NOUNS})"
        r"(?P<rest> (?:of|for|(?:associated|linked|registered|recorded) (?:with|to|for)) (?:the )?[^a-z].*)\?"
    ),
    re.compile(rf"(?P<wh>What|Which) (?P<nouns>{_NOUNS})(?P<rest> (?:{_AUXILIARY}) .*)\?"),
)
_FURTHER_NOUNS = re.compile(
    r"(.+), (?:including|along with|as well as) ((?:his|her|its|their) .+)"
    r"|(Wh\w+ (?:is|was|are|were) [^,]+?['’]s? [a-z -]+?),? and ((?:the|his|her|its|their) [a-z -]+)"
)
_NOUN_SEPARATOR = re.compile(r"(?:,? and |, )(?:(?:the|his|her|its|their) )?")


def split_question(question: str) -> list[str]:
    """The parts may keep pronouns that point to the first."""
    if both := re.fullmatch(r"(When|Where|Who|How) and (when|where|why|how) (.+)", question):
        return [f"{both[1]} {both[3]}", f"{both[2].capitalize()} {both[3]}"]
    parts = [part.rstrip(" ,?") for part in _NEXT_QUESTION.split(question)]
    if further := _FURTHER_NOUNS.fullmatch(parts[-1]):
        nouns = re.split(r",? and |, ", further[2] or further[4])
        parts[-1:] = [
            further[1] or further[3],
            *(f"{'who' if noun.split()[-1] in listed('person_nouns') else 'what'} is {noun}" for noun in nouns),
        ]
    if len(parts) > 1 and not re.match(_ASKS, parts[0], re.IGNORECASE):
        return [question]
    questions = [f"{part[0].upper()}{part[1:]}?" for part in parts] if parts[1:] else [question]
    return [single for part in questions for single in _by_noun(part)]


def _by_noun(question: str) -> list[str]:
    """ "What are X's role and phone number?" asks for a role and for a phone number."""
    found = next(filter(None, (pattern.fullmatch(question) for pattern in _JOINED_NOUNS)), None)
    if " and " not in question or not found:
        return [question]
    nouns = [noun.split() for noun in _NOUN_SEPARATOR.split(found["nouns"])]
    if not all(
        0 < len(noun) <= _MAX_NOUN_WORDS and FUNCTION_WORDS.isdisjoint(set(noun) - {"of", "the", "most"})
        for noun in nouns
    ):
        return [question]
    *first, last = nouns
    # "the home and work addresses"
    if all(len(noun) == 1 for noun in first) and len(last) > 1:
        if is_plural(last[-1]) and not is_plural(first[0][0]):
            nouns = [[*noun, singular(last[-1])] for noun in (*first, last[:-1])]
        elif can_be(first[0][0], "ADJ") and first[0][0] not in listed("role_nouns"):
            return [question]
    if "owner" not in found.groupdict():
        return [f"{found['wh']} {' '.join(noun)}{found['rest']}?" for noun in nouns]
    verbs = ("is", "are") if found["be"] in ("is", "are") else ("was", "were")
    return [
        f"{found['wh']} {verbs[is_plural(noun[-1])]} {found['owner']} {' '.join(noun)}{found['rest']}?"
        for noun in nouns
    ]
