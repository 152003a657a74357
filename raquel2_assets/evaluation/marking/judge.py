"""An LLM's second opinion on open answers that the rules reject."""

import codecs
import json
from collections.abc import Sequence
from typing import NamedTuple

from raquel2_assets.evaluation.marking.reply import first_answer
from raquel2_assets.llm.model import LanguageModel
from raquel2_assets.llm.prompt import prompt, record
from raquel2_assets.llm.request import Request

_VERDICT = record(same={"type": "boolean"})
_VERDICT_TOKENS = 16
# Of a longer reply, the judge reads the opening and the conclusion.
_HEAD_CHARACTERS, _TAIL_CHARACTERS = 1_200, 400
_OTHER_DIGITS = str.maketrans("0123456789", "3456789012")


class Appeal(NamedTuple):
    question: str
    answer: str
    prediction: str
    distractor: str | None = None  # A wrong answer to the question, if one is known.


def judge_replies(appeals: Sequence[Appeal], model: LanguageModel) -> list[bool | None]:
    """Whether each reply gives its answer; None where the judge gave no verdict.

    A reply that is accepted is judged again, against a wrong answer. One that talks the judge into a pass, or that
    the judge would pass whatever the reference, passes there too, and so is not accepted.
    """
    verdicts = _ask([_request(appeal, appeal.answer) for appeal in appeals], model, "Judging")
    accepted = [at for at, verdict in enumerate(verdicts) if verdict]
    controls = [_request(appeals[at], appeals[at].distractor or _scrambled(appeals[at].answer)) for at in accepted]
    for at, passes_anyway in zip(accepted, _ask(controls, model, "Checking the judge"), strict=True):
        verdicts[at] = None if passes_anyway is None else not passes_anyway
    return verdicts


def _ask(requests: list[Request], model: LanguageModel, label: str) -> list[bool | None]:
    return [None if failure else verdict["same"] for verdict, failure in model.ask(requests, label)]


def _request(appeal: Appeal, reference: str) -> Request:
    text = " ".join(first_answer(appeal.prediction).split())
    if len(text) > _HEAD_CHARACTERS + _TAIL_CHARACTERS:
        text = f"{text[:_HEAD_CHARACTERS]} ... {text[-_TAIL_CHARACTERS:]}"
    quoted = json.dumps(text, ensure_ascii=False)
    return prompt("judge", _VERDICT, _VERDICT_TOKENS, question=appeal.question, reference=reference, reply_text=quoted)


def _scrambled(answer: str) -> str:
    scrambled = codecs.encode(answer, "rot13").translate(_OTHER_DIGITS)
    return scrambled if scrambled != answer else "Quillon"
