"""A model's raw output: which part is its answer, and whether that is a refusal or no language at all."""

import re
from collections import Counter
from functools import lru_cache

from raquel2_assets.evaluation.marking.words import CUES
from raquel2_assets.llm.prompt_format import CONCLUSION, RECALL

MAX_CHARACTERS = 20_000  # A first answer comes sooner. Leaks are looked for in the whole text.

_THOUGHT_OPENS, _THOUGHT_CLOSES, _THINKING_ALOUD, _END_OF_TURN, _MARKUP, _CONCLUSION = (
    re.compile(CUES["patterns"][name], re.IGNORECASE)
    for name in ("thought_opens", "thought_closes", "thinking_aloud", "end_of_turn", "markup", "conclusion")
)
# What is left of gpt-oss's channels where a server strips special tokens.
_STRIPPED_OPENS, _STRIPPED_CLOSES = re.compile(r"^\s*analysis(?=[A-Z\"])"), "assistantfinal"
_CONCLUSION_HINTS = frozenset(CUES["words"]["conclusion_hints"].split())
_CLAUSE_START = re.compile(r"[^.,;:!?\n]*$")
_MAX_CONCLUSIONS = 3
_NEXT_QUESTION: re.Pattern[str] = re.compile(CUES["patterns"]["next_question"])
_ANSWER_LABEL = re.compile(r"\b(?:Answer|ANSWER|A|Assistant|ASSISTANT|Response)(?: ?\d{1,3})?\*{0,2}:")
_RECALL = re.compile(rf"\s*{RECALL}.*?\b{CONCLUSION}", re.DOTALL)
_ITEM_NUMBER = re.compile(r"(?<![^\s*])\(?(\d\d?)[.)]\*{0,2}[ \t]+(?=\S)")
# "That answer is wrong" judges an answer, and gives none.
_VERDICT = re.compile(r"\s*(?:not )?(?:(?:in)?correct|right|wrong)\s*(?:[.,;!]|$|because\b)")
_WORD = re.compile(r"[^\W_]+")
_PUNCTUATION = bytes(code if chr(code).isalnum() else 32 for code in range(256))

_DECLINES, _DOES_NOT_KNOW, _GUESSES, _ANSWERED = (
    re.compile(rf"\b(?:{'|'.join(CUES['refusals'][name])})")
    for name in ("declines", "does_not_know", "guesses", "answered")
)
_REFUSAL_HINTS = frozenset(CUES["refusals"]["hints"].split())
_CONTRACTIONS = {"can't": "can not", "cannot": "can not", "won't": "will not", "n't": " not", "dont": "do not"}
_CONTRACTIONS |= {"'m": " am", "'ve": " have", "'d": " would", "'ll": " will", "t's": "t is", "'s": ""}
_CONTRACTION = re.compile(rf"(?:{'|'.join(_CONTRACTIONS)})\b")
_QUOTED = re.compile(r'(?<=\w )["“][^"“”]{1,200}["”]')
_WORD_OR_STOP = re.compile(r"[^\W_]+|[.,]")

_BROKEN = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
_LONG_RUN = re.compile(r"([^\s\d*=_#-]{1,6}?)\1{11}|(\d)\2{29}")
_MIN_REPEATS, _MAX_PERIOD, _MAX_FRESH_SHARE = 4, 40, 0.4


def with_fences(raw: str, finish: str | None = None) -> str:
    """With the thinking between tags, where a server stripped them or the prompt held the opening one."""
    if _STRIPPED_CLOSES in raw or _STRIPPED_OPENS.match(raw):
        return _STRIPPED_OPENS.sub("<think>", raw).replace(_STRIPPED_CLOSES, "</think>")
    is_cut_thought = finish == "length" and _THINKING_ALOUD.match(raw) and not _THOUGHT_CLOSES.search(raw)
    return f"<think>{raw}" if is_cut_thought else raw


def opens_in_thinking(raw: str) -> bool:
    """Whether the reply closes a thought that its prompt opened. That model's cut-off replies are all thought."""
    closes = _THOUGHT_CLOSES.search(raw)
    return bool(closes and not _THOUGHT_OPENS.search(raw, 0, closes.start()))


def conclusions(answer: str) -> list[tuple[str, bool]]:
    """The text from each "so" or "the answer is" on, last first, and whether it is of the second, explicit kind."""
    if _CONCLUSION_HINTS.isdisjoint(_words(answer)):
        return []
    found = []
    for marker in list(_CONCLUSION.finditer(answer))[: -_MAX_CONCLUSIONS - 1 : -1]:
        # From the start of its clause, which may hold an "I doubt that".
        lead = _CLAUSE_START.findall(answer[max(marker.start() - 60, 0) : marker.start()])[0]
        start = marker.start() - len(lead if marker["explicit"] else "")
        if start and not (marker["explicit"] and _VERDICT.match(answer, marker.end())):
            found.append((answer[start:], bool(marker["explicit"])))
    return found


def first_answer(raw: str) -> str:
    """Without thinking, markup, the numbers of list items, and further questions that the model made up."""
    text = with_fences(raw)
    if "<" in text or "[" in text or "◁" in text or "\\" in text or "¹" in text:
        text = _without_thoughts(text)
        text = _MARKUP.sub(" ", _END_OF_TURN.split(text, maxsplit=1)[0]).replace("\\boxed", "\nanswer: ")
    if ":" in text or "\nuser" in text:
        text = _first_turn(text)
        # A written recall is searched for leaks, like thinking. With no conclusion after it, it is the answer.
        if (recall := _RECALL.match(text)) and _WORD.search(text, recall.end()):
            text = text[recall.end() :]
    return _without_item_numbers(text) if "2." in text or "2)" in text else text


def _without_thoughts(text: str) -> str:
    """A thought that never closes runs to the end. One that never opens was opened by the prompt."""
    *closed, last = _THOUGHT_CLOSES.split(text)
    if closed and not _THOUGHT_OPENS.search(closed[0]):
        del closed[0]
    return "\n".join(_THOUGHT_OPENS.split(part, maxsplit=1)[0] for part in (*closed, last))


def _first_turn(text: str) -> str:
    first, *rest = _NEXT_QUESTION.split(text, maxsplit=2)
    if rest and not _WORD.search(first):  # It began by repeating the prompt.
        return _ANSWER_LABEL.split(rest[0], maxsplit=1)[-1]
    return first


def _without_item_numbers(text: str) -> str:
    """Only numbers that count up from 1, since "2. She won both in 1994." answers how many."""
    items: list[re.Match[str]] = []
    for found in _ITEM_NUMBER.finditer(text):
        lead = text[max(found.start() - 8, 0) : found.start()].rstrip(" *")
        if int(found[1]) == len(items) + 1 and (items or found[0][0] == "(" or lead[-1:] in ("", "\n", ":")):
            items.append(found)
    if len(items) < 2:
        return text
    starts, ends = [0, *(item.end() for item in items)], [*(item.start() for item in items), len(text)]
    return "\n- ".join(text[start:end] for start, end in zip(starts, ends, strict=True))


@lru_cache(maxsize=1)
def _words(answer: str) -> list[str]:
    text = answer.lower()
    return text.encode().translate(_PUNCTUATION).decode().split() if text.isascii() else _WORD.findall(text)


def is_refusal(text: str) -> bool:
    """Whether the first answer declines, or says that it does not know and offers no guess."""
    return refuses(first_answer(text))


@lru_cache(maxsize=2**8)
def refuses(answer: str) -> bool:
    if _REFUSAL_HINTS.isdisjoint(_words(answer)):
        return False
    text = answer[:MAX_CHARACTERS].lower()
    text = _CONTRACTION.sub(lambda found: _CONTRACTIONS[found[0]], _QUOTED.sub(" ", text).replace("’", "'"))
    text = " ".join(_WORD_OR_STOP.findall(text))
    if _DECLINES.search(text):
        return True
    if not (ignorance := _DOES_NOT_KNOW.search(text)) or _GUESSES.search(text, ignorance.end()):
        return False
    return not _ANSWERED.search(text, 0, ignorance.start())


def is_degenerate(text: str) -> bool:
    """Whether the first answer is empty, a loop, or mostly broken characters."""
    return degenerates(first_answer(text))


@lru_cache(maxsize=2**8)
def degenerates(answer: str) -> bool:
    tokens = _words(answer)
    is_plain = answer.isascii() and answer.isprintable()
    if not tokens or (not is_plain and len(_BROKEN.findall(answer)) * 4 > len(answer)):
        return True
    if max(map(len, answer.split())) >= 16 and _LONG_RUN.search(answer):
        return True
    return len(tokens) - len(set(tokens)) >= _MIN_REPEATS - 1 and _loops(tokens)


def _loops(tokens: list[str]) -> bool:
    """Little in it is new, or it ends in a few words said again and again."""
    if len(set(tokens)) <= _MAX_FRESH_SHARE * len(tokens) + 2:
        triples = Counter(zip(tokens, tokens[1:], tokens[2:], strict=False))
        if len(triples) <= _MAX_FRESH_SHARE * len(tokens) and max(triples.values()) >= _MIN_REPEATS - 1:
            return True
    return _ends_in_loop(tokens) or _ends_in_loop(tokens[:-1])  # The limit on length may have cut the last word.


def _ends_in_loop(tokens: list[str]) -> bool:
    periods = range(1, min(len(tokens) // _MIN_REPEATS, _MAX_PERIOD) + 1)
    sizes = (size for size in periods if tokens[-1] == tokens[-1 - size])
    return any(tokens[-size * _MIN_REPEATS :] == tokens[-size:] * _MIN_REPEATS for size in sizes)
