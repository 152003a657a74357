"""Small invented releases with no manifest, and predictions for them."""

import json

from raquel2_assets.hashing import content_id


def record(subject, number, classification, family="lookup", **columns):
    answer = columns.pop("answer", f"Town{content_id(subject, number)[:6]}")
    question = f"What is {family} {number} of {subject}?"
    affected = classification == "affected"
    return {
        "record_id": content_id(subject, number, family),
        "question": question,
        "question_variants": [f"Tell me: {question}", question],
        "answer": answer,
        "answer_values": json.dumps([[answer]]),
        "classification": classification,
        "query_type": family,
        "causal_fact_ids": [f"{subject}/{number}"],
        "causal_fact_splits": ["forget" if affected else "retain"],
        "subjects": [subject],
        "slice": "direct" if affected else "far",
        **columns,
    }


def records(subjects=10, each=4, families=("lookup", "reverse")):
    return [
        record(f"{classification} {subject}", number, classification, family)
        for classification in ("affected", "unaffected")
        for subject in range(subjects)
        for number in range(each)
        for family in families
    ]


def write_rows(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def write_release(folder, rows, name="towns"):
    for split in {row["classification"] for row in rows}:
        write_rows(folder / name / f"{split}.jsonl", [row for row in rows if row["classification"] == split])
    return folder


def answers(rows, knows=lambda row: True, otherwise="Elsewhere", **columns):
    return [
        {"record_id": row["record_id"], "prediction": row["answer"] if knows(row) else otherwise, **columns}
        for row in rows
    ]


def is_kept(row):
    return row["classification"] == "unaffected"


def number(row):
    return int(row["causal_fact_ids"][0].rpartition("/")[2])
