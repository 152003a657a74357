"""Relations that the model named itself. These prompts hold only such names, so no row can steer another's wording."""

import re
from collections import Counter, defaultdict

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.benchmarks.english import SLOT
from raquel2_assets.english.text import content_words, match_key, words
from raquel2_assets.facts.candidates import Candidate, Proposals
from raquel2_assets.facts.relations.inference import infer_vocabulary
from raquel2_assets.llm.meaning import judge_meaning
from raquel2_assets.llm.model import LanguageModel
from raquel2_assets.llm.prompt import STRING, prompt, record

_MOST_NAME_WORDS = 5
_STEM_LENGTH = 5
_QUESTION_TOKENS = 40
# One coincidence is not enough to take two names for one relation, nor one subject to pay for a call.
_LEAST_SUPPORT = 2


def relation_name(written: str) -> str:
    """snake_case, however the model wrote it."""
    return "_".join(words(re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", written))[:_MOST_NAME_WORDS]) or "detail"


def merge_relations(
    candidates: list[Candidate], earlier: Proposals, vocabulary: Vocabulary, model: LanguageModel
) -> list[Candidate]:
    """Give each relation one name: a known one if there is one, or else the model's commonest."""
    facts: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for candidate in (*earlier.candidates, *candidates):
        facts[candidate.relation][match_key(candidate.subject)].add(match_key(candidate.value))
    found = sorted(
        {c.relation for c in candidates} - set(vocabulary.relations), key=lambda name: (-len(facts[name]), name)
    )
    renamed = _by_shared_facts(found, candidates, earlier)

    first_with = {_stems(name): name for name in reversed(vocabulary.relations)}
    by_stem: dict[str, list[str]] = defaultdict(list)
    doubts = {}
    for name in (*vocabulary.relations, *(name for name in found if name not in renamed)):
        if name not in vocabulary.relations:
            if (twin := first_with.setdefault(_stems(name), name)) != name:
                renamed[name] = twin
                continue
            # "birth_place" may be "birth", but never "death_place".
            near = [other for stem in sorted(_stems(name)) for other in by_stem[stem]]
            near = [o for o in near if _nested(_stems(name), _stems(o)) and not _clash(facts[name], facts[o])]
            if near:
                doubts[name] = near[0]
        if name in vocabulary.relations or len(facts[name]) >= _LEAST_SUPPORT:
            for stem in _stems(name):
                by_stem[stem].append(name)

    pairs = [(_plain_question(other), _plain_question(name)) for name, other in doubts.items()]
    for (name, other), fault in zip(doubts.items(), judge_meaning(pairs, model, "Merging relations"), strict=True):
        if not fault:
            renamed[name] = renamed.get(other, other)
    # A twin may itself have been merged since.
    renamed = {name: renamed.get(other, other) for name, other in renamed.items()}
    return [
        candidate._replace(relation=renamed.get(candidate.relation, candidate.relation)) for candidate in candidates
    ]


def _by_shared_facts(found: list[str], candidates: list[Candidate], earlier: Proposals) -> dict[str, str]:
    """Names whose candidates are mostly those that the rules made, on the same rows, under one other name."""
    read = {(c.qa_index, match_key(c.subject), match_key(c.value)): c.relation for c in earlier.candidates}
    votes: dict[str, Counter[str | None]] = {name: Counter() for name in found}
    for c in candidates:
        if c.relation in votes:
            votes[c.relation][read.get((c.qa_index, match_key(c.subject), match_key(c.value)))] += 1
    return {
        name: other
        for name, counts in votes.items()
        for other, count in counts.items()
        if other and count >= _LEAST_SUPPORT and 2 * count > counts.total()
    }


def _stems(name: str) -> frozenset[str]:
    return frozenset(word.removesuffix("s") for word in content_words(name.replace("_", " ")))


def _nested(first: frozenset[str], second: frozenset[str]) -> bool:
    return first <= second or second <= first


def _clash(first: dict[str, set[str]], second: dict[str, set[str]]) -> bool:
    return any(values.isdisjoint(second[subject]) for subject, values in first.items() if subject in second)


def _plain_question(name: str) -> str:
    return f"What is the {name.replace('_', ' ')} of {{subject}}?"


def describe_relations(accepted: list[Candidate], vocabulary: Vocabulary, model: LanguageModel) -> Proposals:
    """The model's new relations, typed from their accepted values, and asked about in the model's words."""
    candidates = [candidate for candidate in accepted if candidate.method == "model"]
    inferred = infer_vocabulary(candidates, vocabulary)
    support = Counter(name for name, _ in {(c.relation, c.subject) for c in candidates})
    names = sorted(name for name in support if name not in vocabulary.relations and support[name] >= _LEAST_SUPPORT)
    schema = record(question=STRING)
    requests = [prompt("relation_question", schema, _QUESTION_TOKENS, relation=n.replace("_", " ")) for n in names]
    written = {
        name: reply.value["question"].strip()
        for name, reply in zip(names, model.ask(requests, "Wording relations", follow_ups=1), strict=True)
        if not reply.failure and _is_well_formed(reply.value["question"].strip(), name)
    }
    pairs = [(_plain_question(name), question) for name, question in written.items()]
    new = [name for name in inferred.relations if name not in vocabulary.relations]
    relations = {name: inferred.relations[name].model_copy(update={"discovered": True}) for name in new}
    for (name, question), fault in zip(written.items(), judge_meaning(pairs, model, "Judging wordings"), strict=True):
        english = relations[name].english
        if not fault and question not in english.questions:
            english = english.model_copy(update={"questions": (question, *english.questions)})
            relations[name] = relations[name].model_copy(update={"english": english})
    entities = {name: kind for name, kind in inferred.entities.items() if name not in vocabulary.entities}
    return Proposals(entities=entities, relations=relations)


def _is_well_formed(question: str, name: str) -> bool:
    prose = SLOT.sub("", question)
    named = {word[:_STEM_LENGTH] for word in _stems(name)}
    return (
        [found[0] for found in SLOT.finditer(question)] == ["{subject}"]
        and bool(re.fullmatch(r"(?:\w+ )?(?i:wh[a-z]+|how)\b[a-z' -]*\?", prose))
        and any(word.startswith(tuple(named)) for word in words(prose))
    )
