"""More wordings of each slotted question, from a model that never sees a slot's value."""

import re
from collections.abc import Iterable

import polars as pl

from raquel2_assets.benchmarks.english import SLOT
from raquel2_assets.english.text import words
from raquel2_assets.llm.meaning import judge_meaning
from raquel2_assets.llm.model import LanguageModel
from raquel2_assets.llm.prompt import STRING, array, prompt, record
from raquel2_assets.wording.model_variants_structure import structural_fault

MODEL_VARIANTS = pl.Schema(
    {
        "sentence": pl.String(),
        "variant": pl.String(),  # null where the whole reply failed
        "rejected_reason": pl.String(),  # null exactly where the variant may be used
    }
)

VARIANTS_PER_SENTENCE = 2
_REPLY = record(variants=array(STRING, VARIANTS_PER_SENTENCE))
_SPARE_TOKENS = 64


def write_variants(sentences: Iterable[str], model: LanguageModel) -> pl.DataFrame:
    """MODEL_VARIANTS, sorted by sentence."""
    # What follows the question ("Name all that apply.") says how to answer, and stays as it is.
    parts = [(sentence, *_question_and_rest(sentence)) for sentence in set(sentences)]
    written = _reword(sorted({question for _, question, _ in parts}), model)
    rows = [
        (sentence, variant and variant + rest, fault)
        for sentence, question, rest in parts
        for variant, fault in written[question]
    ]
    return pl.DataFrame(rows, MODEL_VARIANTS, orient="row").sort(MODEL_VARIANTS.names())


def _question_and_rest(sentence: str) -> tuple[str, str]:
    question, mark, rest = sentence.rpartition("?")
    return (question + mark, rest) if mark else (sentence, "")


def _shown(sentence: str) -> str:
    """A model takes the article in {a value} for a typo, and fixes it."""
    return SLOT.sub(lambda slot: f"a {{{slot[2]}}}" if slot[1] else slot[0], sentence)


def _restored(written: str, sentence: str) -> str:
    variant = " ".join(written.split())
    for name in (name for article, name in SLOT.findall(sentence) if article):
        variant = re.sub(rf"\ban? \{{{name}\}}", f"{{a {name}}}", variant)
    return variant


def _reword(distinct: list[str], model: LanguageModel) -> dict[str, list[tuple[str | None, str | None]]]:
    requests = [
        prompt("variants", _REPLY, _SPARE_TOKENS + len(sentence), sentence=_shown(sentence)) for sentence in distinct
    ]
    replies = model.ask(requests, "Writing question variants", follow_ups=VARIANTS_PER_SENTENCE)
    # One wording for two questions would have two answers.
    taken = {tuple(words(sentence)) for sentence in distinct}
    found: dict[str, list[tuple[str | None, str | None]]] = {sentence: [] for sentence in distinct}
    to_judge = []
    for sentence, reply in zip(distinct, replies, strict=True):
        if reply.failure:
            found[sentence].append((None, f"There is no variant: {reply.failure}."))
            continue
        for variant in (_restored(written, sentence) for written in reply.value["variants"]):
            key = tuple(words(variant))
            if fault := "It repeats another wording." if key in taken else structural_fault(sentence, variant):
                found[sentence].append((variant, fault))
            else:
                taken.add(key)
                to_judge.append((sentence, variant))
    verdicts = judge_meaning([(_shown(a), _shown(b)) for a, b in to_judge], model, "Judging question variants")
    for (sentence, variant), verdict in zip(to_judge, verdicts, strict=True):
        found[sentence].append((variant, verdict))
    return found
