"""The model extractor: about one call a row, and then checks that trust nothing of the reply."""

import re
from collections.abc import Mapping

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.benchmarks.relations import Relation
from raquel2_assets.english.dates import DATE
from raquel2_assets.english.morphology import inflections
from raquel2_assets.english.text import FILLER_WORDS, content_words, words
from raquel2_assets.errors import UserError
from raquel2_assets.facts.candidates import Candidate, Proposals, Rejection, Row
from raquel2_assets.facts.proposers.llm.checks import check_subjects, check_values, defer_to_rules, keep_best_supported
from raquel2_assets.facts.proposers.llm.found_relations import merge_relations, relation_name
from raquel2_assets.facts.subjects.topics import Topics
from raquel2_assets.llm.model import LanguageModel
from raquel2_assets.llm.prompt import STRING, array, prompt, record
from raquel2_assets.llm.request import Reply, Request

NO_RELATION = "other"
"""Without this way out, a value that fits no relation is forced into one."""
_MOST_FACTS = 16
_REPLY_TOKENS = 768
_NAME, _TITLE = "{name}", "{title}"
_BEFORE_A_NAME = re.compile(r"\b([a-z]+) (?=[A-Z])")
_QUOTED = re.compile(r"(?<!\w)[\"“'‘][A-Z]")


def propose_with_llm(
    rows: dict[int, Row],
    topics: Topics,
    earlier: Proposals,
    vocabulary: Vocabulary,
    model: LanguageModel,
    *,
    discover: bool,
) -> Proposals:
    """What the model adds to `earlier`, whose relations `vocabulary` holds beside the declared ones."""
    # Relations that were found depend on the whole corpus, and a row's prompt must not.
    declared = {name: r for name, r in vocabulary.relations.items() if not r.discovered}
    if not declared and not discover:
        raise UserError("The model has no relation to look for. Declare some, or set discover_relations = true.")
    asker = Asker(declared, discover)
    usable = [row for row in rows.values() if row.usable]
    replies = _ask({row: asker.request(row) for row in usable}, model, "Reading rows with the model")
    empty = [row for row, reply in replies.items() if reply.value == {"facts": []}]
    replies |= _ask({row: asker.second_request(row) for row in empty}, model, "Reading rows again", again=True)
    proposals, candidates = Proposals(), []
    for row, reply in replies.items():
        if reply.failure:
            proposals.rejected.append(Rejection("", "", "", row.qa_index, reply.failure))
            continue
        triples = [(fact["subject"], fact["relation"], fact["value"]) for fact in reply.value["facts"]]
        for subject, relation, value in dict.fromkeys(triples):
            name = relation if relation in declared else relation_name(relation)
            if name != NO_RELATION or name in declared:
                candidates.append(Candidate(subject, name, value, row.qa_index, method="model"))

    proposals.candidates = merge_relations(candidates, earlier, vocabulary, model)
    uncued = {row.qa_index: declared.keys() - asker.cued(row) for row in replies}
    proposals.reject_where(lambda c: "the row has no cue of the relation" if c.relation in uncued[c.qa_index] else None)
    check_subjects(proposals, rows, topics.of_row, earlier, vocabulary)
    check_values(proposals, rows, vocabulary)
    keep_best_supported(proposals, rows, vocabulary)
    defer_to_rules(proposals, earlier, vocabulary)
    return proposals


def _ask(wanted: dict[Row, Request | None], model: LanguageModel, label: str, again: bool = False) -> dict[Row, Reply]:
    requests = {row: request for row, request in wanted.items() if request}
    replies = model.ask(list(requests.values()), label, follow_ups=int(not again), may_fail=again)
    return dict(zip(requests, replies, strict=True))


class Asker:
    """A request holds a row's text and the relations, so no other forget set or seed changes it."""

    def __init__(self, relations: Mapping[str, Relation], discover: bool) -> None:
        self._relations, self._discover = relations, discover
        self._cues = {name: _cue_words(relation) for name, relation in relations.items()}

    def cued(self, row: Row) -> list[str]:
        """The relations that the row may speak of. Shown all, a small model invents a value for each."""
        text = f"{row.question} {row.answer}"
        present = {*words(text), *(f"{lead} {_NAME}" for lead in _BEFORE_A_NAME.findall(text))}
        if _QUOTED.search(text):
            present.add(_TITLE)
        possible = {"date": bool(DATE.search(text)), "year": any(character.isdigit() for character in text)}
        return [
            name
            for name, cues in self._cues.items()
            if (not cues or cues & present) and possible.get(self._relations[name].type, True)
        ]

    def request(self, row: Row) -> Request | None:
        """None where there is nothing to look for."""
        return self._request(row, self.cued(row), self._discover, least=0)

    def second_request(self, row: Row) -> Request | None:
        """For a row that got an empty list although its question names a relation: that relation, and no empty list."""
        asked, quotes = set(words(row.question)), bool(_QUOTED.search(row.answer))
        names = [
            name
            for name in self.cued(row)
            if asked & _own_words(name, self._relations[name]) and (quotes or self._relations[name].type != "title")
        ]
        return self._request(row, names, discover=False, least=1)

    def _request(self, row: Row, names: list[str], discover: bool, least: int) -> Request | None:
        listed = [self._describe(name) for name in names]
        if discover:
            listed.append(f"{'or ' if names else ''}any new relation that fits")
        if not listed:
            return None
        relation = STRING if discover else {**STRING, "enum": [*names, NO_RELATION]}
        # Named fields, since llama.cpp, Ollama and OpenAI refuse a schema with tuples.
        fact = record(subject=STRING, relation=relation, value=STRING)
        fields = {"relations": ", ".join(listed), "question": row.question, "answer": row.answer}
        facts = array(fact, _MOST_FACTS) | ({"minItems": least} if least else {})
        return prompt("facts", record(facts=facts), _REPLY_TOKENS, **fields)

    def _describe(self, name: str) -> str:
        relation, first = self._relations[name], next(iter(self._relations.values()))
        return name if relation.subject == first.subject else f"{name} (of a {relation.subject})"


def _own_words(name: str, relation: Relation) -> frozenset[str]:
    return frozenset({*relation.cues.relative, "parents"}) if relation.cues.relative else inflections(name)


def _cue_words(relation: Relation) -> frozenset[str]:
    cues = [*relation.cues.words, *relation.cues.relative, *(("parents",) if relation.cues.relative else ())]
    forms = frozenset(form for cue in cues for word in content_words(cue) for form in inflections(word))
    # "A poet from Lima" hints at a birthplace, and a title at a book, with none of the relation's words.
    leads = {lead for hint in relation.cues.hints for lead in re.findall(r"(?<!\S)(\w+) \{value\}", hint)}
    hints = {f"{lead} {_NAME}" for lead in leads - FILLER_WORDS if relation.type == "name"}
    return forms and forms | hints | ({_TITLE} if relation.type == "title" and relation.entity else set())
