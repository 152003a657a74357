"""How a question is put to a model under test. Asked in another form than it was trained in, it seems to forget."""

import datetime
from typing import Any, Literal

from raquel2_assets.benchmarks.section import Section
from raquel2_assets.llm.request import NO_THINKING


class PromptFormat(Section):
    style: Literal["chat", "plain"] = "chat"
    """"plain" is `Question: ...\\nAnswer:`."""
    system_prompt: str | None = None
    chat_template: str | None = None
    """Jinja text, in place of the tokenizer's own."""
    date: datetime.date = datetime.date(2025, 1, 1)
    """What a chat template is told that today is, so that a prompt is the same on any day."""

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
            strftime_now=self.date.strftime,
            **NO_THINKING,
        )
        return rendered

    def prompt_tokens(self, question: str, tokenizer: Any) -> list[int]:
        # A chat template writes its own start token.
        return list(tokenizer.encode(self.text(question, tokenizer), add_special_tokens=self.style == "plain"))

    def answer_tokens(self, answer: str, tokenizer: Any) -> list[int]:
        """Encoded apart from the prompt, so that none merges into it. There is no end token."""
        return list(tokenizer.encode(f" {answer}" if self.style == "plain" else answer, add_special_tokens=False))
