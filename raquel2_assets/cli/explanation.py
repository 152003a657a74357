"""Printing `raquel2 explain`."""

import json

from rich.text import Text

from raquel2_assets.cli.console import console, printable, say
from raquel2_assets.release.explain import Explanation, Passage


def print_explanation(explanation: Explanation) -> None:
    record = explanation.record
    dropped = "" if record["in_balanced_set"] else ", dropped by balancing"
    say(
        f"{record['record_id']} in {explanation.benchmark}: {record['classification']} ({record['slice']}){dropped}",
        "bold",
    )
    say(f"Question  {record['question']}")
    say(f"Answer    {record['answer']}")
    say(f"Template  {record['template_id']}")
    say(f"SQL       {record['sql_query']}")
    for side, result in explanation.results.items():
        rows = f"failed: {result}" if isinstance(result, str) else json.dumps(result, ensure_ascii=False, default=str)
        say(f"{side:<9} {rows if result else 'no row'}")
    for fact, passages in explanation.facts:
        say()
        say(
            f"Fact {fact['fact_id']} ({fact['split']}): {fact['subject']} | {fact['relation']} | {fact['value']}",
            "bold",
        )
        for passage in passages:
            say(f"  Row {passage.qa_index} ({passage.split})")
            for field in ("question", "answer"):
                console().print(Text(f"    {field[0].upper()}: ") + _marked(passage, field))


def _marked(passage: Passage, field: str) -> Text:
    text = Text(printable(getattr(passage, field)))
    if field == passage.field:
        text.stylize("bold underline", passage.start, passage.end)
    return text
