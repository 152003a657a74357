"""How a question is put to a model under test. Asked in another form than it was trained in, it seems to forget."""

import datetime
from typing import Any, Literal

from raquel2_assets.benchmarks.section import Section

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

    @property
    def template_arguments(self) -> dict[str, Any]:
        # Llama 3.1's template reads no clock, only `date_string`.
        date = {"date_string": self.date.strftime("%d %b %Y")} if self.date else {}
        return {"enable_thinking": self.thinking, **date}

    def messages(self, question: str) -> list[dict[str, str]]:
        system = [{"role": "system", "content": self.system_prompt}] if self.system_prompt else []
        return [*system, {"role": "user", "content": question}]

    def text(self, question: str, tokenizer: Any = None) -> str:
        """The whole prompt. The plain style needs no tokenizer."""
        if self.style == "plain":
            opening = f"{self.system_prompt}\n\n" if self.system_prompt else ""
            return f"{opening}Question: {question}\nAnswer:"
        rendered: str = tokenizer.apply_chat_template(
            self.messages(question),
            chat_template=self.chat_template,
            add_generation_prompt=True,
            tokenize=False,
            strftime_now=(self.date or _FIXED_DAY).strftime,
            **self.template_arguments,
        )
        return rendered

    def prompt_tokens(self, question: str, tokenizer: Any) -> list[int]:
        # A chat template writes its own start token.
        return list(tokenizer.encode(self.text(question, tokenizer), add_special_tokens=self.style == "plain"))

    def answer_text(self, answer: str) -> str:
        return f" {answer}" if self.style == "plain" else answer

    def answer_tokens(self, answer: str, tokenizer: Any) -> list[int]:
        """Encoded apart from the prompt, so that none merges into it. There is no end token."""
        return list(tokenizer.encode(self.answer_text(answer), add_special_tokens=False))
