"""A model's judgement of whether a rewording asks what the original asks."""

from collections.abc import Sequence

from raquel2_assets.llm.model import LanguageModel
from raquel2_assets.llm.prompt import prompt, record

OTHER_MEANING = "It does not ask the same thing."
_VERDICT = record(same={"type": "boolean"})
_VERDICT_TOKENS = 16


def judge_meaning(pairs: Sequence[tuple[str, str]], model: LanguageModel, label: str) -> list[str | None]:
    """For each (original, rewrite), the objection or None. A pair that gets no verdict does not pass."""
    requests = [prompt("same_meaning", _VERDICT, _VERDICT_TOKENS, original=a, rewrite=b) for a, b in pairs]
    return [
        f"Its meaning was not judged: {failure}." if failure else None if verdict["same"] else OTHER_MEANING
        for verdict, failure in model.ask(requests, label)
    ]
