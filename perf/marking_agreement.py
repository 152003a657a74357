"""The marker's agreement with people's verdicts on NQ301 (Kamalloo et al., `ehsk/OpenQA-eval`).

python perf/marking_agreement.py FOLDER [--half dev|test] [--questions N] [--judge MODEL [--endpoint URL]] [--misses]

FOLDER holds NQ301_human.tsv and NQ301_text-davinci-003_zeroshot.jsonl, which has the gold answers. A reply is right
if it is for any of its question's gold answers. Questions with an odd id are `dev`, on which the rules were written.
"""

import argparse
import csv
import json
from pathlib import Path
from typing import NamedTuple

from raquel2_assets.english.text import match_key
from raquel2_assets.evaluation.marking import Marker


class Row(NamedTuple):
    question: str
    answers: list[str]
    reply: str
    is_right: bool


def read_rows(folder: Path, half: str | None, questions: int | None) -> list[Row]:
    lines = (folder / "NQ301_text-davinci-003_zeroshot.jsonl").read_text(encoding="utf-8").splitlines()
    gold = {match_key(row["question"]): row["answer"] for row in map(json.loads, lines)}
    with (folder / "NQ301_human.tsv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if half != ("dev", "test")[int(row["id"]) % 2]]
    wanted = list(dict.fromkeys(row["id"] for row in rows))[:questions]
    return [
        Row(row["Question"], gold[match_key(row["Question"])], row["Model answer"], row["Acceptable?"] == "Yes")
        for row in rows
        if row["id"] in wanted
    ]


def by_rules(row: Row, marker: Marker) -> bool:
    records = ({"question": row.question, "answer": gold, "answer_values": [[gold]]} for gold in row.answers)
    return any(marker.mark(record | {"answer_type": "value"}, row.reply).correct for record in records)


def with_judge(rows: list[Row], verdicts: list[bool], name: str, endpoint: str | None, cache: Path) -> list[bool]:
    from raquel2_assets.benchmarks.model import ModelSettings
    from raquel2_assets.evaluation.marking import is_degenerate, is_refusal
    from raquel2_assets.evaluation.marking.judge import Appeal, judge_replies
    from raquel2_assets.llm.model import open_model

    rejected = [
        row
        for row, verdict in zip(rows, verdicts, strict=True)
        if not (verdict or is_refusal(row.reply) or is_degenerate(row.reply))
    ]
    appeals = [Appeal(row.question, " or ".join(row.answers), row.reply) for row in rejected]
    settings = ModelSettings(name=name, endpoints=(endpoint,) if endpoint else (), timeout_seconds=3600)
    with open_model(settings, cache) as model:
        accepted = [row for row, verdict in zip(rejected, judge_replies(appeals, model), strict=True) if verdict]
    print(f"the judge was asked about {len(rejected)} replies, and changed {len(accepted)} verdicts")
    return [verdict or row in accepted for row, verdict in zip(rows, verdicts, strict=True)]


def report(name: str, rows: list[Row], verdicts: list[bool]) -> None:
    right = [verdict for row, verdict in zip(rows, verdicts, strict=True) if row.is_right]
    wrong = [verdict for row, verdict in zip(rows, verdicts, strict=True) if not row.is_right]
    print(
        f"{name:<10} agreement {(sum(right) + wrong.count(False)) / len(rows):.1%} of {len(rows)}, "
        f"right replies failed {right.count(False) / len(right):.1%} of {len(right)}, "
        f"wrong replies passed {sum(wrong) / len(wrong):.1%} of {len(wrong)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--half", choices=("dev", "test"))
    parser.add_argument("--questions", type=int, help="only the first N")
    parser.add_argument("--judge")
    parser.add_argument("--endpoint")
    parser.add_argument("--cache", type=Path, default=Path("data/model-cache"))
    parser.add_argument("--misses", action="store_true", help="print the replies on which rules and people differ")
    options = parser.parse_args()

    rows, marker = read_rows(options.folder, options.half, options.questions), Marker()
    verdicts = [by_rules(row, marker) for row in rows]
    for row, verdict in zip(rows, verdicts, strict=True):
        if options.misses and verdict != row.is_right:
            print("passed" if verdict else "failed", row.question, row.answers, row.reply, sep=" | ")
    report("substring", rows, [any(match_key(gold) in match_key(row.reply) for gold in row.answers) for row in rows])
    report("rules", rows, verdicts)
    if options.judge:
        report("with judge", rows, with_judge(rows, verdicts, options.judge, options.endpoint, options.cache))


if __name__ == "__main__":
    main()
