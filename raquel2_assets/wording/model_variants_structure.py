"""Whether a reworded slotted question still has the structure of its query."""

import re
from collections import Counter
from itertools import pairwise

from raquel2_assets.benchmarks.english import SLOT
from raquel2_assets.english.text import words
from raquel2_assets.wording.paraphrase_screens import OPPOSITES, proper_nouns

_NEGATION = re.compile(
    r"\b(?:not|no|never|none|neither|false|untrue|wrong|incorrect|inaccurate|mistaken?|other than|except)\b|n['’]t",
    re.IGNORECASE,
)
# "Wasn't she...?" and "Is it not true that...?" are answered Yes by someone who means No.
_UNCLEAR_NEGATION = re.compile(r"\b(?:not|never)\b|n['’]t", re.IGNORECASE)
_YES_OR_NO = re.compile(
    r"(?:^|, )(?:is|are|was|were|do|does|did|has|have|had|would|can|could)\b(?! you (?:name|tell|list|give))", re.I
)
_ASKS_FOR = {
    "a number": re.compile(r"\bhow (?:many|much)\b|\b(?:number|count|total) of\b", re.IGNORECASE),
    "a reason or manner": re.compile(r"\bwhy\b|\bhow (?:did|does|do|is|was|has)\b", re.IGNORECASE),
    "something": re.compile(r"\b(?:what|which|who|whom|whose|where|when|how)\b", re.IGNORECASE),
}
_RANGE = re.compile(
    r"(?:^(?:in|from)(?= the )|\b(?:according to|going by|based on"
    r"|(?:named|listed|mentioned|given|recorded|stated) in)) ([^,?]+)"
    r"|\b(?:do|does) ([^,?{]+) (?:name|list|mention|give|record|state)\b",
    re.IGNORECASE,
)
_TABLE_WORDS = frozenset(
    "table column row database sql query field entry record relation subject value null attribute entity slot".split()  # noqa: SIM905
)
# Each of these narrows or widens what is asked. Units and grains are among them: a year is not a date.
_BINDING_WORDS = frozenset(
    "only all every both else also ever still exactly year date city country town month day decade century".split()  # noqa: SIM905
)
_ANSWERED_BY_YES = re.compile(r"\b(?:either|it|that)\b", re.IGNORECASE)
_RELATIVE_CLAUSE = re.compile(r"\w who (is|was)\b")
_ARTICLE_BEFORE_SLOT = re.compile(r"\b(a|an|the) (\{[^{}]+\})", re.IGNORECASE)
_DEGREE = re.compile(r"\b[a-z]{3,}(?:er|est)\b")
_NO_DEGREE = frozenset({"whether", "other", "number", "either", "together", "another"})
_DIRECTIONS = {word: (axis, side) for axis, pair in enumerate(OPPOSITES) for side in (0, 1) for word in pair[side]}
_COMPARING = "before|prior to|after|than"
_MOST_GROWTH = 2


def structural_fault(sentence: str, variant: str) -> str | None:
    """The first way in which the variant departs from the sentence, or None. In doubt it finds fault."""
    old, new = _prose(sentence), _prose(variant)
    if Counter(_slots(sentence, braces=True)) != Counter(_slots(variant, braces=True)) or set(new) & set("{}"):
        return "It does not have the same slots, once each."
    if _options(sentence) != _options(variant):
        return "It changes the order of the slots."
    if _articles(sentence) != _articles(variant) or new.count('"') != old.count('"'):
        return "It changes the article or the quotation marks around a slot."
    if not variant.endswith("?") or variant.count("?") != max(1, sentence.count("?")):
        return "It is not one question."
    if len(_NEGATION.findall(old)) != len(_NEGATION.findall(new)) or _new_matches(_UNCLEAR_NEGATION, old, new):
        return "It changes the polarity."
    if _kind(old) != _kind(new):
        return "It asks for another kind of answer."
    if _kind(old) == "a choice" and (_new_matches(_ANSWERED_BY_YES, old, new) or new.startswith("_")):
        return "It turns a choice into a question that Yes would answer."
    if _YES_OR_NO.match(new) and _new_matches(_ASKS_FOR["something"], old, new) and _kind(old) == "a choice":
        return "It puts a question word in the middle."
    if _RELATIVE_CLAUSE.findall(old) and _RELATIVE_CLAUSE.findall(old) != _RELATIVE_CLAUSE.findall(new):
        return "It changes a relative clause, and with it what the rest is said of."
    if _directions(old) != _directions(new) or _lost_degrees(old, new) or _swaps_roles(sentence, variant):
        return "It changes a direction."
    if any((first or second).lower() not in new.lower() for first, second in _RANGE.findall(old)):
        return "It drops what the question ranges over."
    before, after = _singulars(old), _singulars(new)
    if (after - before) & _TABLE_WORDS:
        return "It speaks of tables."
    if (before ^ after) & _BINDING_WORDS:
        return "It narrows or widens the question."
    if set(proper_nouns(old)) != set(proper_nouns(new)) or re.findall(r"\d+", old) != re.findall(r"\d+", new):
        return "It adds or drops a name or a number, which may give the answer away."
    if len(new) > _MOST_GROWTH * len(old) + 20:
        return "It is much longer than the question."
    return None


def _prose(pattern: str) -> str:
    return SLOT.sub("_", pattern)


def _slots(pattern: str, braces: bool = False) -> list[str]:
    return [found[0] for found in SLOT.finditer(pattern) if braces or found[2]]


def _options(pattern: str) -> list[str]:
    """Subjects in their order, then values in theirs. A value may move in front of a subject."""
    names = [name for _, name in SLOT.findall(pattern) if name]
    return sorted(names, key=lambda name: name.rstrip("0123456789"))


def _articles(pattern: str) -> set[tuple[str, str]]:
    return {(article.lower(), slot) for article, slot in _ARTICLE_BEFORE_SLOT.findall(pattern)}


def _new_matches(cue: re.Pattern[str], old: str, new: str) -> bool:
    return len(cue.findall(new)) > len(cue.findall(old))


def _kind(prose: str) -> str:
    if " or " in prose:
        return "a choice"
    # In "Is it true that the person who..." the question word asks nothing.
    openings = [(found.start(), kind) for kind, cue in _ASKS_FOR.items() if (found := cue.search(prose))]
    whether = _YES_OR_NO.search(prose)
    if whether and all(whether.start() < start for start, _ in openings):
        return "yes or no"
    return openings[0][1] if openings else "nothing"


def _directions(prose: str) -> set[tuple[int, int]]:
    return {_DIRECTIONS[word] for word in words(prose) if word in _DIRECTIONS}


def _lost_degrees(old: str, new: str) -> set[str]:
    """A comparative that no list of opposites knows ("heavier") has to stay."""
    return set(_DEGREE.findall(old.lower())) - _NO_DEGREE - set(_DIRECTIONS) - set(words(new))


def _swaps_roles(sentence: str, variant: str) -> bool:
    """A slot may change places with another, or become the one after "by", but the one needs the other."""
    if _slots_after(sentence, _COMPARING) != _slots_after(variant, _COMPARING):
        return True
    if len({name.rstrip("0123456789") for name in _options(sentence)}) < 2:
        return False
    agents = _slots_after(sentence, "by"), _slots_after(variant, "by")
    agent_changed = agents[0] != agents[1]
    if all(agents) or _slots(sentence) == _slots(variant):
        return agent_changed
    return not agent_changed and _words_before(sentence) != _words_before(variant)


def _slots_after(pattern: str, cues: str) -> list[str]:
    return re.findall(rf"\b(?:{cues}) (?:the )?(\{{[^{{}}]+\}})", pattern)


def _words_before(pattern: str) -> dict[str, str]:
    return {token: before for before, token in pairwise(re.findall(r"\{[^{}]+\}|\w+", pattern.lower())) if "{" in token}


def _singulars(prose: str) -> set[str]:
    return {re.sub(r"ies$", "y", word).removesuffix("s") for word in words(prose)}
