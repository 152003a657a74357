"""How a question is put to a model under test. Asked in another form than it was trained in, it seems to forget."""

import datetime
from typing import Any, Literal, Self

from pydantic import Field

from raquel2_assets.benchmarks.section import Section
from raquel2_assets.errors import UserError

RECALL, CONCLUSION = "Recall:", "Answer:"
"""The labels in the reply of a model that was trained to recall its facts first."""

_ANY_QUESTION = "Is the question here?"
_CLOCK_CODES = "aAbBcdDeFHIjmMpSTwxXyYzZ"
_FIXED_DAY = datetime.date(2025, 1, 1)


class PromptFormat(Section):
    style: Literal["chat", "plain"] = "chat"
    """"plain" is `Question: ...\\nAnswer:`."""
    system_prompt: str | None = None
    chat_template: str | None = None
    """Jinja text, in place of the tokenizer's own."""
    date: datetime.date | None = None
    """What a chat template is told that today is. Without it, one that reads the clock gets a fixed day."""
    thinking: bool = False
    """Off, since thinking would use up a reply's tokens before the reply began."""
    answer_start: str | None = Field(default=None, exclude_if=lambda start: start is None)
    """The first words of the reply, which the model continues."""

    def starting(self, start: str | None) -> Self:
        return self.model_copy(update={"answer_start": start or None})

    @property
    def template_arguments(self) -> dict[str, Any]:
        # Llama 3.1's template reads no clock, only `date_string`.
        date = {"date_string": self.date.strftime("%d %b %Y")} if self.date else {}
        return {"enable_thinking": self.thinking, **date}

    def dated(self, template: str) -> str:
        """With a clock of its own that stands still. Transformers and servers hand a template data, never functions."""
        if "strftime_now" not in template:
            return template
        day = self.date or _FIXED_DAY
        parts = {f"%{code}": day.strftime(f"%{code}") for code in _CLOCK_CODES} | {"%-d": day.day, "%-m": day.month}
        filled = "".join(f" | replace('{code}', '{part}')" for code, part in parts.items())
        return "{% macro strftime_now(format) %}{{ format" + filled + " }}{% endmacro %}\n" + template

    def messages(self, question: str) -> list[dict[str, str]]:
        system = [{"role": "system", "content": self.system_prompt}] if self.system_prompt else []
        return [*system, {"role": "user", "content": question}]

    def text(self, question: str, tokenizer: Any = None) -> str:
        """The whole prompt. The plain style needs no tokenizer."""
        if self.answer_start:
            bare = self.starting(None)
            return bare.text(question, tokenizer) + bare.answer_text(self.answer_start)
        if self.style == "plain":
            opening = f"{self.system_prompt}\n\n" if self.system_prompt else ""
            return f"{opening}Question: {question}\nAnswer:"
        rendered: str = tokenizer.apply_chat_template(
            self.messages(question),
            chat_template=self.dated(tokenizer.get_chat_template(self.chat_template)),
            add_generation_prompt=True,
            tokenize=False,
            **self.template_arguments,
        )
        return rendered

    def check(self, tokenizer: Any) -> None:
        if self.style == "chat" and not (self.chat_template or tokenizer.chat_template):
            raise UserError("The model has no chat template. Pass --chat-template FILE or --style plain.")
        try:
            text = self.text(_ANY_QUESTION, tokenizer)
        except Exception as error:
            advice = "Fix it, or leave out the system prompt" if self.system_prompt else "Fix it"
            raise UserError(f"The chat template fails: {str(error).rstrip('.')}. {advice}.") from None
        if _ANY_QUESTION not in text:
            raise UserError("The chat template leaves the question out. It must be Jinja text that prints `messages`.")

    def prompt_tokens(self, question: str, tokenizer: Any) -> list[int]:
        if self.answer_start:
            bare = self.starting(None)
            return bare.prompt_tokens(question, tokenizer) + bare.answer_tokens(self.answer_start, tokenizer)
        # A chat template writes its own start token.
        return list(tokenizer.encode(self.text(question, tokenizer), add_special_tokens=self.style == "plain"))

    def answer_text(self, answer: str) -> str:
        """With the space that parts it from the prompt."""
        spaced = self.answer_start[-1] not in '"“(' if self.answer_start else self.style == "plain"
        return f" {answer}" if spaced else answer

    def answer_tokens(self, answer: str, tokenizer: Any) -> list[int]:
        """Encoded apart from the prompt, so that none merges into it. There is no end token."""
        return list(tokenizer.encode(self.answer_text(answer), add_special_tokens=False))
