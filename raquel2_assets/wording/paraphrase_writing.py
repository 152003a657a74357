"""A model's paraphrases: one attempt, and one revision that is told the objection."""

from collections.abc import Sequence
from typing import NamedTuple

from raquel2_assets.llm.meaning import judge_meaning
from raquel2_assets.llm.model import LanguageModel
from raquel2_assets.llm.prompt import STRING, prompt, record
from raquel2_assets.llm.replies import NOT_ASKED
from raquel2_assets.llm.request import Request
from raquel2_assets.wording.paraphrase_screens import is_stem, meaning_objection, objection

_REWRITE = record(question=STRING)
_SPARE_TOKENS = 64


class Attempt(NamedTuple):
    rewrite: str
    fault: str | None


def write_paraphrases(pairs: Sequence[tuple[str, str]], model: LanguageModel) -> list[tuple[Attempt, Attempt | None]]:
    """For each (question, answer), the first attempt and any revision."""
    # What a stem asks often shows only in its answer: "The ruins were found" may want a year, a place or a person.
    requests = [_request("paraphrase_stem" if is_stem(q) else "paraphrase", q, answer=answer) for q, answer in pairs]
    first = _attempt(pairs, requests, model, revising=False)
    failed = [at for at, attempt in enumerate(first) if attempt.fault and NOT_ASKED not in attempt.fault]
    # The rejected text is left out, since a small model that sees it writes it again.
    requests = [_request("paraphrase_revision", pairs[at][0], objection=str(first[at].fault)) for at in failed]
    second = _attempt([pairs[at] for at in failed], requests, model, revising=True)
    revised = dict(zip(failed, second, strict=True))
    return [(attempt, revised.get(at)) for at, attempt in enumerate(first)]


def _request(name: str, question: str, **fields: str) -> Request:
    return prompt(name, _REWRITE, _SPARE_TOKENS + len(question) // 2, question=question, **fields)


def _attempt(
    pairs: Sequence[tuple[str, str]], requests: list[Request], model: LanguageModel, revising: bool
) -> list[Attempt]:
    noun, attempts = "revised paraphrases" if revising else "paraphrases", []
    # A row that the model refused once it will refuse again, which says nothing of the model.
    replies = model.ask(requests, f"Writing {noun}", follow_ups=1 if revising else 3, may_fail=revising)
    for (question, answer), reply in zip(pairs, replies, strict=True):
        if reply.failure:
            attempts.append(Attempt("", f"There is no rewrite: {reply.failure}."))
        else:
            rewrite = " ".join(reply.value["question"].split())
            faults = (objection(question, answer, rewrite), meaning_objection(question, rewrite))
            attempts.append(Attempt(rewrite, " ".join(filter(None, faults)) or None))
    screened = [at for at, attempt in enumerate(attempts) if not attempt.fault]
    verdicts = judge_meaning([(pairs[at][0], attempts[at].rewrite) for at in screened], model, f"Judging {noun}")
    for at, fault in zip(screened, verdicts, strict=True):
        attempts[at] = attempts[at]._replace(fault=fault)
    return attempts
