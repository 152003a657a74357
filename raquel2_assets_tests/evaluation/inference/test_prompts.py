import datetime

import pytest

from raquel2_assets.evaluation.inference.prompts import FormatChoice
from raquel2_assets.evaluation.inference.thinking import ends_in_thinking, with_opening_tag
from raquel2_assets.llm.prompt_format import PromptFormat
from raquel2_assets.llm.request import Completion

HELPFUL = PromptFormat(system_prompt="You are a helpful assistant.")
LLAMA_3 = HELPFUL.model_copy(update={"date": datetime.date(2025, 4, 10)})


@pytest.mark.parametrize(
    ("name", "template", "expected"),
    [
        ("saves/npo", "Today Date: {{ date_string }}", LLAMA_3),
        ("saves/npo", "<|im_start|>", HELPFUL),
        ("saves/npo", "[INST] {{ content }} [/INST]", PromptFormat()),
        ("saves/npo", "<start_of_turn>", PromptFormat()),
        ("saves/npo", None, PromptFormat(style="plain")),
        ("served", "", LLAMA_3),
        ("tofu_Llama-2-7b-chat-hf_full", "", PromptFormat()),
        ("tofu_phi-1_5_full", "", PromptFormat(style="plain")),
    ],
)
def test_the_preset_asks_each_family_as_open_unlearning_trains_it(name, template, expected):
    assert FormatChoice(PromptFormat(), "open-unlearning").resolve(name, [], template) == (expected, [])


def test_its_hub_models_need_no_preset_and_a_flag_overrides_it():
    name = "open-unlearning/tofu_Llama-3.2-1B-Instruct_full"
    assert FormatChoice(PromptFormat()).resolve(name, [], "date_string")[0] == LLAMA_3
    assert FormatChoice(PromptFormat()).resolve("other/model", [], "date_string")[0] == PromptFormat()
    form, (note,) = FormatChoice(PromptFormat(system_prompt="Hi")).resolve(name, [], "date_string")
    assert (form.system_prompt, form.date, "(system_prompt)" in note) == ("Hi", LLAMA_3.date, True)


@pytest.mark.parametrize(
    ("prompt", "text", "finish", "kept", "unanswered"),
    [
        ("assistant<think>\n", "It is Lima, but", "length", "<think>\nIt is Lima, but", True),
        ("assistant<think>\n", "Hm.</think>Lima is", "length", None, False),
        ("assistant<think>\n", "Lima", "stop", None, False),
        ("<think>\n\n</think>\n\n", "Lima is", "length", None, False),
        (None, "<think>It is Lima</think>", "length", None, True),
        (None, "<|channel|>analysis<|message|>It is Lima", "length", None, True),
        (None, "<|channel|>analysis<|message|>Hm<|end|><|channel|>final<|message|>Lima is", "length", None, False),
    ],
)
def test_thinking_that_is_cut_off_is_no_answer(prompt, text, finish, kept, unanswered):
    found = with_opening_tag(Completion(text, finish), prompt)
    assert (found.text, ends_in_thinking(found)) == (kept or text, unanswered)
