"""Faults of wording that a program can see."""

import re

MOST_WORDS = 60
_REPEATED_WORDS = 6

_QUOTED = re.compile(r'"[^"]*"|“[^”]*”')
_OPTION_LINE = re.compile(r"\n\(?[A-J][).:] .*")
_SENTENCE = re.compile(r"""[^a-z\s].*[?.]["”']?""", re.S)
_FAULTS = {
    "spacing": re.compile(r"\s\s| [,.?](?: |$)|[,?][,?]|\?\."),
    "doubled word": re.compile(r"\b([a-z]+) \1\b(?<!had had)(?<!that that)|\b(?:an?|the) (?:an?|the) "),
    "table word or markup": re.compile(r"\b[a-z]+_[a-z]+\b(?![@.]\w)|\b(?:NULL|SELECT|WHERE)\b|\*\*|`|</?\w+>|\{\w+\}"),
    "missing context": re.compile(
        r"\b(?:the|this) (?:passage|excerpt|text|above|context)\b(?! of)|\bmentioned above\b"
    ),
    "chain of nouns": re.compile(r"(?:\bof the \w+\W){3}"),
}


def wording_faults(question: str) -> list[str]:
    """What stands in quotes or as a lettered option is a title or a value, and is not held against the question."""
    question = _OPTION_LINE.sub("", question)
    own = _QUOTED.sub("X", question)
    words = own.split()
    windows = zip(*(words[start:] for start in range(_REPEATED_WORDS)), strict=False)
    # A name may come twice.
    runs = [run for run in map(" ".join, windows) if run.islower()]
    failed = {name: bool(fault.search(own)) for name, fault in _FAULTS.items()} | {
        "not a sentence": not _SENTENCE.fullmatch(question),
        "unpaired quote or bracket": bool(re.search('["“”]', own)) or own.count("(") != own.count(")"),
        "too long": len(question.split()) > MOST_WORDS,
        "repeated phrase": len(set(runs)) < len(runs),
    }
    return [name for name, is_failed in failed.items() if is_failed]


def coherence_score(question: str) -> float:
    """1, less a quarter for each kind of fault."""
    return max(0.0, 1 - len(wording_faults(question)) / 4)
