"""Words around a value that other answers show to be no part of it: "a candidate for fraud" beside "fraud"."""

import re
from collections import Counter, defaultdict

from raquel2_assets.english.lexicon import listed
from raquel2_assets.english.morphology import can_be
from raquel2_assets.facts.questions.meaning import concept
from raquel2_assets.facts.relations.statements import Group, Statement
from raquel2_assets.facts.relations.typed_spans import Found

_NOUN_AFTER = re.compile(r"(?:The |An? )?(?P<core>[\w -]+) (?P<wrap>[a-z]+)")
_NOUN_BEFORE = re.compile(r"(?P<wrap>(?:[a-z]|\A[A-Z])[a-z]+) (?:for|of) (?P<core>[a-z][a-z -]+)")
_PREPOSITION = re.compile(r"(?P<wrap>By|From|In|At|With|To|For|Under|On|Via) (?:the )?(?P<core>[A-Z].+)")


def trim_values(groups: list[Group]) -> None:
    repeated = [group for group in groups if len(group.subjects) > 1]
    known = {text.lower() for group in repeated for s in group.statements for text in (s.value, s.placed.subject)}
    for group in repeated:
        asked = {word for statement in group.statements for word in statement.asked.concepts}
        for pattern in (_NOUN_AFTER, _NOUN_BEFORE, _PREPOSITION):
            wrapped: dict[str, list[tuple[Statement, re.Match[str]]]] = defaultdict(list)
            for statement in group.statements:
                if not statement.asked.completion and (found := pattern.fullmatch(statement.value)):
                    wrapped[found["wrap"].lower()].append((statement, found))
            for wrap, alike in wrapped.items():
                cores = Counter(found["core"].lower() for _, found in alike)
                shown = len(known & cores.keys())
                if pattern is _PREPOSITION:
                    # "In Deep Water" may be a title.
                    titles = not asked.isdisjoint(map(concept, listed("titled_nouns") | {"title"}))
                    idle = shown > 0 or (not titles and (wrap in ("by", "via") or len(cores) > 1))
                else:
                    omitted = shown > 0 or (pattern is _NOUN_AFTER and len(alike) < len(group.statements))
                    idle = can_be(wrap, "NOUN") and (shown > 1 or (omitted and concept(wrap) in asked))
                for statement, found in alike if idle else ():
                    if statement.form.family not in ("number", "time") and found["core"] not in listed(
                        "bare_adjectives"
                    ):
                        start = statement.found.start
                        statement.settle(Found(start + found.start("core"), start + found.end("core")))
