"""The call that is made for a row."""

import re
from collections.abc import Mapping

from raquel2_assets.benchmarks.relations import Relation
from raquel2_assets.english.dates import DATE
from raquel2_assets.english.morphology import inflections
from raquel2_assets.english.text import FILLER_WORDS, content_words, words
from raquel2_assets.facts.candidates import Row
from raquel2_assets.llm.prompt import STRING, array, prompt, record
from raquel2_assets.llm.request import Request

NO_RELATION = "other"
"""Without this way out, a value that fits no relation is forced into one."""
_MOST_FACTS = 16
_REPLY_TOKENS = 768
_NAME, _TITLE = "{name}", "{title}"
_BEFORE_A_NAME = re.compile(r"\b([a-z]+) (?=[A-Z])")
_QUOTED = re.compile(r"(?<!\w)[\"“'‘][A-Z]")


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
