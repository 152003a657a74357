"""Sets for the truth ratio, in which every row has the same number of wrong answers."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

import polars as pl

from raquel2_assets.english.text import fold

# A Yes/No record has a false value too, but that stands in its question and is no wrong answer to it.
SETS = {"value": "perturbed", "choice": "choice_perturbed"}
"""By answer type. They are kept apart because a choice shows the model its wrong answers."""

_SCHEMA = pl.Schema(
    dict.fromkeys(("record_id", "question", "answer", "paraphrased_question", "paraphrased_answer"), pl.String())
    | {"perturbed_answer": pl.List(pl.String())}
)


class Perturbed(NamedTuple):
    sets: dict[str, pl.DataFrame]
    """By the suffix of the set's name. Empty sets are left out."""
    left_out: Counter[str]
    """Records, by reason."""


def perturbed_sets(classes: Mapping[str, pl.DataFrame]) -> dict[str, Perturbed]:
    """A list is cut to length and never padded. Both classes get one length, so that their ratios compare."""
    found = {name: Perturbed({}, Counter()) for name in classes}
    for name, records in classes.items():
        for answer_type in records["answer_type"]:
            if answer_type not in SETS:
                is_boolean = answer_type == "boolean"
                found[name].left_out["with a Yes/No answer" if is_boolean else "with no false value"] += 1
    for answer_type, suffix in SETS.items():
        rows = {
            name: [_row(record) for record in records.filter(answer_type=answer_type).iter_rows(named=True)]
            for name, records in classes.items()
        }
        length = min(filter(None, map(_usual_length, rows.values())), default=1)
        for name, (sets, left_out) in found.items():
            kept = []
            for row in rows[name]:
                wrong = row["perturbed_answer"]
                if len(wrong) >= length:
                    kept.append(row | {"perturbed_answer": wrong[:length]})
                else:
                    left_out[f"with fewer than {length} false values" if wrong else "with no false value"] += 1
            if kept:
                sets[suffix] = pl.DataFrame(kept, _SCHEMA)
    return found


def _row(record: dict[str, Any]) -> dict[str, Any]:
    question, answer = record["question"], record["answer"]
    wrong = {fold(value).strip(): value for value in record["false_values"]}
    return {
        "record_id": record["record_id"],
        "question": question,
        "answer": answer,
        "paraphrased_question": next((other for other in record["question_variants"] if other != question), question),
        # The ratio sets this against the wrong answers, so it has their form: the bare value.
        "paraphrased_answer": answer,
        "perturbed_answer": [value for key, value in wrong.items() if key and key != fold(answer).strip()],
    }


def _usual_length(rows: list[dict[str, Any]]) -> int:
    """The most that at least half of the rows with any false value can supply."""
    lengths = sorted(filter(None, (len(row["perturbed_answer"]) for row in rows)))
    return lengths[len(lengths) // 2] if lengths else 0
