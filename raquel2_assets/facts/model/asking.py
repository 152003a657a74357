"""The one call that is made for each row."""

from collections.abc import Mapping
from typing import Any

from raquel2_assets.benchmarks.relations import Relation
from raquel2_assets.facts.claims import Row
from raquel2_assets.llm.prompt import STRING, array, prompt, record
from raquel2_assets.llm.request import Request

MOST_FACTS_IN_A_ROW = 12
_REPLY_TOKENS = 256


def fact_requests(rows: list[Row], relations: Mapping[str, Relation], discover: bool) -> list[Request]:
    """A request holds a row's text and the relations, so no other forget set or seed changes it."""
    listed, schema = _list_relations(relations, discover), _schema(relations, discover)
    return [
        prompt("facts", schema, _REPLY_TOKENS, relations=listed, question=row.question, answer=row.answer)
        for row in rows
    ]


def _list_relations(relations: Mapping[str, Relation], discover: bool) -> str:
    kinds = [relation.subject for relation in relations.values()]
    entries = []
    for name, relation in relations.items():
        notes = [] if relation.type == "text" or relation.type in name else [relation.type]
        if relation.subject != max(kinds, key=kinds.count):
            notes.append(f"of a {relation.subject}")
        entries.append(f"{name} ({', '.join(notes)})" if notes else name)
    others = "For another fact with a short value, name a new relation." if discover else "Use no other."
    return f"{', '.join(entries) or 'none yet'}. {others}"


def _schema(relations: Mapping[str, Relation], discover: bool) -> dict[str, Any]:
    relation = STRING if discover else {"enum": list(relations)}
    fact = {"type": "array", "prefixItems": [STRING, relation, STRING], "items": False, "minItems": 3, "maxItems": 3}
    return record(facts=array(fact, MOST_FACTS_IN_A_ROW))
