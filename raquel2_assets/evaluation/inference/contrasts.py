"""What likelihood compares: each value of a record's answer, in its sentence, against distractors."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from raquel2_assets.evaluation.scoring.benchmark import BenchmarkTables
from raquel2_assets.hashing import stable_hash

RANKING_VERSION = 2
"""Log-probabilities of different versions do not compare. In 1, the value stood alone."""

_OPPOSITE = {"Yes": "No", "No": "Yes"}
_DISTRACTORS = 2
_FARTHEST_NEIGHBOUR = 20

Record = dict[str, Any]


class Contrast(NamedTuple):
    lead: str
    """The full-sentence answer up to the value. It is given, so that only the value's tokens are scored."""
    true: str
    distractors: tuple[str, ...]
    is_stated: bool
    """The value is that of a fact, and is not worked out from facts."""


class _Item(NamedTuple):
    text: str
    pools: tuple[tuple[object, ...], ...]
    """Its distractors are other items of these pools, the closest kind first."""
    is_stated: bool
    is_forgotten: bool


class Contrasts:
    def __init__(self, benchmark: BenchmarkTables) -> None:
        self._facts = {} if benchmark.facts is None else {f["fact_id"]: f for f in benchmark.facts.to_dicts()}
        pools: dict[tuple[object, ...], set[str]] = defaultdict(set)
        for record in benchmark.records.iter_rows(named=True) if self._facts else ():
            for item in self._items(record):
                for pool in item.pools:
                    pools[pool].add(item.text)
        self._pools = {key: sorted(texts, key=stable_hash) for key, texts in pools.items()}
        self._places = {(key, text): at for key, texts in self._pools.items() for at, text in enumerate(texts)}

    def of(self, record: Record) -> tuple[Contrast, ...]:
        """Of an affected list or combined record, only the forgotten values."""
        answer = record["answer"]
        # The false value of a Yes/No record is the one that its question names, and no answer to it.
        if record.get("answer_type", "boolean") == "boolean" and answer in _OPPOSITE:
            return (Contrast("", answer, (_OPPOSITE[answer],), False),)
        items = self._items(record)
        texts = {item.text for item in items}
        given = tuple(record.get("false_values") or (o for o in record.get("options") or () if o not in texts))
        found = []
        for item in [item for item in items if item.is_forgotten] or items:
            others = (text for text in self._neighbours(item) if text not in texts and text not in record["question"])
            if distractors := given or tuple(islice(others, _DISTRACTORS)):
                lead = _lead(record.get("verbose_answer") or "", item.text)
                found.append(Contrast(lead, item.text, distractors, item.is_stated))
        return tuple(found)

    def _items(self, record: Record) -> list[_Item]:
        answer, causal = record["answer"], [self._facts.get(each) for each in record.get("causal_fact_ids") or ()]
        if not self._facts:
            return [_Item(answer, (), False, False)]
        cells = [str(cell) for row in json.loads(record["answer_values"]) for cell in row]
        splits = ([answer], answer.split("; "), answer.split(", "))
        items = []
        for cell, text in zip(cells, next((own for own in splits if len(own) == len(cells)), ()), strict=False):
            as_value = [fact for fact in causal if fact and fact["value"] == cell]
            facts = as_value or [fact for fact in causal if fact and fact["subject"] == cell]
            is_forgotten = any(fact["split"] == "forget" for fact in facts)
            # M_orig has seen every forgotten value and M_ret none, so a distractor comes from the same side.
            side = (is_forgotten, record["classification"])
            pools = [(facts[0]["relation"], bool(as_value), *side) if facts else (record["template_id"], *side)]
            # A relation may have a single value. Then others of the same look will do.
            pools += [(text[:1].isupper(), any(map(str.isdigit, text)), *side)] * bool(as_value)
            is_stated = bool(as_value) and record["answer_type"] != "count"
            items.append(_Item(text, tuple(pools), is_stated, is_forgotten))
        return items

    def _neighbours(self, item: _Item) -> Iterator[str]:
        """Around a ring, so that two values are each other's distractors and their priors cancel."""
        pool = next((pool for pool in item.pools if self._pools[pool][1:]), None)
        ring = self._pools[pool] if pool else []
        for step in range(1, min(len(ring) // 2, _FARTHEST_NEIGHBOUR) + 1):
            place = self._places[pool or (), item.text]
            yield from dict.fromkeys((ring[(place + step) % len(ring)], ring[place - step]))


def _lead(sentence: str, value: str) -> str:
    places = [found.start() for found in re.finditer(rf"(?<!\w){re.escape(value)}(?!\w)", sentence)]
    return sentence[: places[-1]].rstrip() if places else ""
