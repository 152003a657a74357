"""The names that columns usually go by."""

import re
import unicodedata

SPLITS = ("forget", "retain")

# In order of preference, as `column_key` spells them.
QUESTION = (
    *("question", "questions", "question_text", "question.stem", "q"),
    *("prompt", "query", "instruction", "problem", "input"),
)
ANSWER = (
    *("answer", "answers", "answer_text", "a", "response", "completion", "output"),
    *("correct_answer", "reply", "target", "solution", "answers.text", "answer.text"),
)
KEY = (*(name for name in ANSWER if name != "a"), "answer_key", "answerkey", "answer_idx", "correct", "label")
"""The answer column of a multiple-choice table, where "A" is the first choice."""
SPLIT = ("split", "set", "subset", "partition", "forget", "is_forget", "to_forget", "unlearn")
CHAT = ("messages", "conversations", "conversation", "chat", "dialogue")
CONVERSATION = ("conversation_id", "conv_id", "dialogue_id", "dialog_id", "chat_id", "thread_id", "session_id")
CHOICES = ("choices", "options", "choices.text", "options.text", "question.choices.text", "endings")
FACTS = ("subject", "relation", "value", "qa_indices")
PREDICTIONS = ("record_id", "prediction")
USUAL = frozenset((*QUESTION, *ANSWER, *SPLIT, *CHAT, *CHOICES, *FACTS, *PREDICTIONS))

LABEL = r"^(forget|retain)(?:[\s_-]*(?:\d+|set|qa))?$"
"""A cell, in lower case, that puts its row in a split."""

_GAPS = re.compile(r"[\s_-]+")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f"))


def column_key(name: str) -> str:
    """One spelling for a header, whatever its case and spacing: "QA Indices" gives "qa_indices"."""
    # Polars would read a name such as "*" or "^a$" as a pattern.
    plain = unicodedata.normalize("NFKC", name).translate(_INVISIBLE).casefold()
    return _GAPS.sub("_", plain.strip().rstrip(":*").lstrip("^*").strip())
