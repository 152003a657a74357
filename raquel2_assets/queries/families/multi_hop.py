"""What did the father of the author of "Salt Roads" do for a living?"""

from collections import defaultdict
from collections.abc import Iterator
from heapq import nsmallest

from raquel2_assets.benchmarks.relations import ORDERED_TYPES
from raquel2_assets.hashing import stable_hash
from raquel2_assets.phrasing.speech import Speech
from raquel2_assets.queries.dice import Dice
from raquel2_assets.queries.distractors import echoes
from raquel2_assets.queries.family import Draw, Family, Question, Template, Wording
from raquel2_assets.queries.holders import are_all_holders, holders, reversible_relations
from raquel2_assets.queries.knowledge import Fact, Facts, Knowledge, memoized

_FEWEST_SUBJECTS = 4
_MOST_LINKS = 50
"""Of one subject. Each of its facts chooses among them, so with no limit the work would be quadratic."""


def _word(target: Speech, described: str) -> Wording:
    return Wording(target.requests(described), target.answer(described, "{answer}"), (target.value_style,))


def _word_backward(link: Speech, target: Speech) -> Wording:
    return _word(target, link.description("{value1}") or "")


def _word_forward(link: Speech, target: Speech) -> Wording:
    return _word(target, link.entity_phrase("{subject1}"))


_HOP = "SELECT target.value FROM facts AS link JOIN facts AS target ON target.subject = link.{} "
_RELATIONS = "AND link.relation = $relation1 AND target.relation = $relation2"
BACKWARD = Template(
    "multi_hop_backward", "value", f"{_HOP.format('subject')}WHERE link.value = $value1 {_RELATIONS}", _word_backward
)
FORWARD = Template(
    "multi_hop_forward", "value", f"{_HOP.format('value')}WHERE link.subject = $subject1 {_RELATIONS}", _word_forward
)


@memoized
def _targets(knowledge: Knowledge) -> dict[str, list[Fact]]:
    """By subject, the facts that can be asked for without naming it."""
    found = defaultdict(list)
    for fact in knowledge.sole_facts():
        if knowledge.speech(fact.relation).named:
            found[fact.subject].append(fact)
    return dict(found)


def _identifies(knowledge: Knowledge, name: str) -> bool:
    """A value of the relation picks out one subject, by nature or throughout the corpus."""
    relation = knowledge.relations[name]
    if relation.english.description:
        return True
    unique = all(len(facts) == 1 for facts in holders(knowledge, name).values())
    return unique and relation.type not in (*ORDERED_TYPES, "text") and len(knowledge.pairs(name)) >= _FEWEST_SUBJECTS


def _backward_anchors(knowledge: Knowledge) -> Iterator[Facts]:
    links = defaultdict(list)
    for relation in reversible_relations(knowledge):
        for facts in holders(knowledge, relation).values() if _identifies(knowledge, relation) else ():
            if len(facts) == 1 and are_all_holders(knowledge, facts):
                links[facts[0].subject].append(facts[0])
    for subject, own_links in links.items():
        few = nsmallest(_MOST_LINKS, own_links, key=lambda link: link.sort_key)
        for target in _targets(knowledge).get(subject, ()):
            if usable := [link for link in few if not knowledge.are_linked(link.relation, target.relation)]:
                yield min(usable, key=lambda link: stable_hash(link.sort_key, target.sort_key)), target


def _ask_backward(knowledge: Knowledge, anchor: Facts, dice: Dice) -> list[Question]:
    link, target = anchor
    question = BACKWARD.ask(anchor, value1=link.value, relation1=link.relation, relation2=target.relation)
    return [] if echoes(link.value, target.value) else [question]


def _forward_anchors(knowledge: Knowledge) -> Iterator[Facts]:
    for name, relation in knowledge.relations.items():
        for link in knowledge.sole_facts(name) if relation.entity and knowledge.speech(name).named else ():
            for target in _targets(knowledge).get(link.value, ()):
                same_kind = knowledge.relations[target.relation].subject == relation.entity
                if same_kind and link.subject not in (link.value, target.value):
                    yield link, target


def _ask_forward(knowledge: Knowledge, anchor: Facts, dice: Dice) -> list[Question]:
    link, target = anchor
    question = FORWARD.ask(anchor, subject1=link.subject, relation1=link.relation, relation2=target.relation)
    return [] if echoes(link.subject, target.value) else [question]


FAMILY = Family(
    "multi_hop",
    needs="fact that leads to one subject with facts of its own",
    draws=(Draw(_backward_anchors, _ask_backward, budget=0.3), Draw(_forward_anchors, _ask_forward, budget=0.2)),
)
