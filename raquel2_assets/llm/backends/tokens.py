"""A request as tokens, for the back ends that run a model here."""

from typing import Any, NamedTuple

from raquel2_assets.llm.request import NO_THINKING, Completion, ModelError, Request


class Encoded(NamedTuple):
    request: Request
    prompt: list[int]
    answer: list[int]
    """What is to be scored; empty where a reply is to be written."""


def encode(request: Request, tokenizer: Any, context_tokens: int) -> Encoded | Completion:
    """The tokens, or the failure of a request that cannot be run."""
    answer = []
    if form := request.prompt_format:
        prompt = form.prompt_tokens(request.question, tokenizer)
        if request.answer is not None and not (answer := form.answer_tokens(request.answer, tokenizer)):
            return Completion("The answer has no tokens.", "rejected")
    elif tokenizer.chat_template:
        prompt = tokenizer.apply_chat_template(
            list(request.messages), add_generation_prompt=True, return_dict=True, **NO_THINKING
        )["input_ids"]
    else:
        raise ModelError(f"{tokenizer.name_or_path} has no chat template. Use an instruction-tuned model.")
    if len(prompt) + len(answer) + request.max_tokens > context_tokens:
        room = f"{len(prompt):,} tokens and {len(answer) + request.max_tokens:,} for the reply"
        return Completion(f"A prompt of {room} together exceed the context of {context_tokens:,}.", "too_long")
    return Encoded(request, prompt, answer)
