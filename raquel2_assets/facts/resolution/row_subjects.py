"""Pass: which subjects each row names or is about."""

import re
from collections import defaultdict

from raquel2_assets.english.names import NameIndex
from raquel2_assets.english.text import match_key
from raquel2_assets.facts.candidates import Candidate, Row
from raquel2_assets.progress import track

_COMPOUND = re.compile(r"(.*\bbetween |)(.+) and (.+)")
_MAX_NAME_CHARACTERS = 300


def link_rows(candidates: list[Candidate], about: list[tuple[int, str]], rows: dict[int, Row]) -> dict[str, set[int]]:
    """The rows of each subject."""
    linked: dict[str, set[int]] = defaultdict(set)
    for candidate in candidates:
        linked[candidate.subject].add(candidate.qa_index)
    for qa_index, subject in about:
        linked[subject].add(qa_index)
    # A table says whom each cell is about: "Bay Municipal" does not name "Municipal".
    if any(candidate.method == "table" for candidate in candidates):
        return linked
    meanings = _meanings(set(linked))
    index = NameIndex(name for name, _ in meanings.values())
    for row in track(rows.values(), "Linking rows to subjects", len(rows)):
        if row.subject in linked:
            linked[row.subject].add(row.qa_index)
        text = f"{row.subject or ''}\n{row.question}\n{row.answer}"
        for name in {mention.name for mention in index.mentions(text)}:
            for namesakes in meanings[match_key(name)][1]:
                for subject in _meant(namesakes, row, text):
                    linked[subject].add(row.qa_index)
    return linked


def _meanings(subjects: set[str]) -> dict[str, tuple[str, list[list[str]]]]:
    """By match key: a name to look for, and the groups of namesakes that a row with it may mean."""
    namesakes: dict[str, list[str]] = defaultdict(list)
    for subject in sorted(subjects):
        namesakes[match_key(subject)].append(subject)
    meanings = {key: (names[0], [names]) for key, names in namesakes.items()}
    for key, names in namesakes.items():
        # A row on "A and B" names both, and may write them the other way round.
        if compound := _COMPOUND.fullmatch(names[0][:_MAX_NAME_CHARACTERS]):
            lead, first, second = compound.groups()
            groups = meanings[key][1]
            groups += [namesakes[part] for part in map(match_key, (first, second)) if part in namesakes]
            meanings.setdefault(match_key(turned := f"{lead}{second} and {first}"), (turned, groups))
    return meanings


def _meant(namesakes: list[str], row: Row, text: str) -> list[str]:
    """Of "C" and "C++", the one that the row's column or its spelling picks out."""
    if len(namesakes) == 1:
        return namesakes
    if row.subject in namesakes:
        return [row.subject]
    written = [name for name in namesakes if re.search(rf"(?<!\w){re.escape(name)}(?![\w+#])", text)]
    return written or namesakes
