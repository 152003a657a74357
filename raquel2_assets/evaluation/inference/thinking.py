"""Replies that end inside a model's thinking, and so hold no answer."""

import re

from raquel2_assets.llm.request import Completion

FENCE = re.compile("think|thought|channel", re.IGNORECASE)
"""Found in the special tokens that fence thinking."""
_OPENS = r"<think>|\[THINK\]|<\|channel\|>analysis|<\|channel>thought"
_CLOSES = r"</think>|\[/THINK\]|<\|channel\|>final<\|message\|>|<channel\|>"


def with_opening_tag(completion: Completion, prompt: str | None) -> Completion:
    """Restores an opening tag that the template put in the prompt, so that truncated thinking is not an answer."""
    opened = re.search(rf"(?:{_OPENS})\s*$", prompt or "")
    if opened and completion.finish == "length" and not re.search(f"{_OPENS}|{_CLOSES}", completion.text):
        return completion._replace(text=opened[0] + completion.text)
    return completion


def ends_in_thinking(completion: Completion) -> bool:
    *thinking, answer = re.split(_CLOSES, completion.text)
    return completion.finish == "length" and bool(not answer.strip() if thinking else re.search(_OPENS, answer))
