"""Who or what each row is about."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple, get_args

from rapidfuzz import fuzz

from raquel2_assets.benchmarks.relations import EntityKind
from raquel2_assets.english import lexicon, morphology
from raquel2_assets.english.names import (
    MAX_NAME_WORDS,
    is_country,
    may_name_person,
    name_key,
    name_runs,
    without_honorific,
)
from raquel2_assets.english.sentences import SUBJECT, Sentence, split_sentences
from raquel2_assets.english.text import words
from raquel2_assets.facts.candidates import Row
from raquel2_assets.progress import track

Form = Literal["person", "definite", "other", "given", "given thing"]
"""How a subject is written: as a person is, after "the", neither, or in the subject column alone."""

_SPELLING_SIMILARITY = 85
_RARER_BY = 4
"""A name this many times rarer than its neighbour's may be a slip for it."""
_NEIGHBOURS = 3
_MAX_ROWS_AFTER_LAST_NAME = 3
_BEFORE_A_NAME = frozenset({"of", "by", "about", "for", "to", "with"})
_MAKERS = frozenset({"author", "director", "founder", "composer", "publisher", "maker"})
_REFERRING = frozenset({"he", "she", "his", "her", "him", "they", "their", "it", "its"})


class _Name(NamedTuple):
    key: str
    text: str
    form: Form
    role: int
    """2 as an owner or a clause's subject, 1 as an object, 0 elsewhere."""
    placed: bool
    """Written as a place is: after "in", or before a country."""
    made: bool
    """Written as a work is: after "directed" or "the author of"."""


@dataclass
class Topics:
    of_row: dict[int, str]
    by_key: dict[str, str]
    forms: dict[str, Form]

    def take_as_thing(self, subject: str) -> None:
        demoted: dict[Form, Form] = {"person": "other", "given": "given thing"}
        self.forms[subject] = demoted.get(self.forms[subject], self.forms[subject])

    def mark(self, sentences: list[Sentence], topic: str | None) -> None:
        """Turn each mention of a subject into a SUBJECT token."""
        named = [topic] if topic else []
        for sentence in sentences:
            removed = 0
            for start, end in name_runs(sentence):
                start, end = start - removed, end - removed
                found = self._find(sentence, start, end, named)
                if found is None:
                    continue
                start, subject = found
                sentence.join(start, end, SUBJECT)
                sentence.subjects[start] = subject
                removed += end - start - 1
                if sentence.word(start + 1) == "'":
                    sentence.words[start + 1] = "'s"
                if subject not in named and len(named) < MAX_NAME_WORDS:
                    named.append(subject)

    def _find(self, sentence: Sentence, start: int, end: int, named: list[str]) -> tuple[int, str] | None:
        bare = without_honorific(sentence, start, end)
        key = name_key(sentence.text(bare, end))
        if named and key == name_key(named[0]):
            return start, named[0]
        in_place = sentence.word(start - 1) in ("in", "at") and sentence.word(end) != "'s"
        for subject in () if in_place else named:
            if _is_short_for(key, name_key(subject)) and (subject is named[0] or key not in self.by_key):
                return start, subject
        # One word, or a name after "in", is as likely a place as the subject of some other row.
        if key in self.by_key and not in_place and (" " in key or sentence.word(end) == "'s" or start == 0):
            return start, self.by_key[key]
        if (
            end - bare > 1
            and named
            and (_is_slip_for(key, name_key(named[0])) or _adds_middle_name(key, name_key(named[0])))
        ):
            return start, named[0]
        # "Novelist Ana Ruiz", or a first word that only opens the sentence.
        for later in range(max(bare + 1, end - MAX_NAME_WORDS), end):
            key = name_key(sentence.text(later, end))
            if (named and key == name_key(named[0])) or (start == 0 and later == 1 and key in self.by_key):
                return later, self.by_key.get(key) or named[0]
        return None


def _is_short_for(key: str, full: str) -> bool:
    return set(key.split()) <= set(full.split())


def _adds_middle_name(key: str, short: str) -> bool:
    return key.count(" ") == 2 and key.split()[::2] == short.split()


def _is_slip_for(key: str, other: str) -> bool:
    return fuzz.ratio(key, other) >= _SPELLING_SIMILARITY


def forms_of(kind: EntityKind) -> frozenset[Form]:
    if kind.titled:
        return frozenset()
    if kind.person:
        return frozenset({"person", "given"})
    return frozenset({"definite", "given", "given thing"} if kind.definite else get_args(Form))


def find_topics(rows: dict[int, Row], forms: set[Form]) -> Topics:
    """Each row's subject, among the names that are written in one of these forms."""
    asked = {
        row.qa_index: [name for name in _names(row.question) if name.form in forms]
        for row in track(rows.values(), "Finding subjects", len(rows))
    }
    weights = Counter(key for names in asked.values() for key in {name.key for name in names if _stands_out(name)})
    # "How has Buenos Aires shaped her?" does not make a subject of a place.
    placed = Counter(name.key for names in asked.values() for name in names if name.placed)
    for key, count in placed.items():
        if count >= weights[key]:
            weights[key] = 0
    chosen = {row.qa_index: _choose(row, asked[row.qa_index], weights, forms) for row in rows.values()}
    spellings = Counter((name.key, name.text, name.form) for name in chosen.values() if name)
    best: dict[str, tuple[str, Form]] = {}
    for key, text, form in sorted(spellings, key=lambda seen: (-spellings[seen], seen)):
        best.setdefault(key, (text, form))

    for key, count in Counter(name.key for names in asked.values() for name in names if name.made).items():
        if key in best and best[key][1] == "person" and count * _RARER_BY >= weights[key]:
            best[key] = (best[key][0], "other")

    keys = {qa_index: name.key if name else None for qa_index, name in chosen.items()}
    _fix_slips(keys)
    _fill_unnamed(keys, rows)
    used = {key: best[key] for key in keys.values() if key}
    topics = Topics({}, {key: text for key, (text, _) in used.items()}, dict(used.values()))
    for row in rows.values():
        name, topic = chosen[row.qa_index], keys[row.qa_index]
        given = " ".join((row.subject or "").split())
        # A column of topics ("history") does not overrule a question that names someone.
        if given and not (name and name.role == 2 and set(name.key.split()).isdisjoint(name_key(given).split())):
            topics.of_row[row.qa_index] = given
            topics.forms.setdefault(given, "given")
        elif topic:
            topics.of_row[row.qa_index] = topics.by_key[topic]
    _keep_only_used(topics)
    _tell_things(topics, rows)
    return topics


def _keep_only_used(topics: Topics) -> None:
    """A name that two subjects of a column share is left to each row's own column."""
    names = set(topics.of_row.values())
    counts = Counter(map(name_key, names))
    topics.by_key = {name_key(name): name for name in names if counts[name_key(name)] == 1}


def _tell_things(topics: Topics, rows: dict[int, Row]) -> None:
    """A film called "Blue Harvest" is named like a person, and spoken of otherwise."""
    people, things = set(), set()
    for qa_index, subject in topics.of_row.items():
        if subject not in people:
            said = words(f"{rows[qa_index].question} {rows[qa_index].answer}")
            if not lexicon.listed("said_of_people").isdisjoint(said):
                people.add(subject)
            elif not lexicon.listed("said_of_things").isdisjoint(said):
                things.add(subject)
    for subject in things - people:
        topics.take_as_thing(subject)


def _stands_out(name: _Name) -> bool:
    return name.role == 2 or (name.role == 1 and " " in name.key)


def _names(text: str) -> Iterator[_Name]:
    for sentence in split_sentences(text, "question" if text.endswith("?") else "answer"):
        for first, end in name_runs(sentence):
            start = without_honorific(sentence, first, end)
            if first == 0 and end > 2 and sentence.words[0] in ("name", "describe", "list", "discuss", "explain"):
                start += 1
            if end - start > MAX_NAME_WORDS:
                continue
            name, before, after = sentence.text(start, end), sentence.word(first - 1), sentence.word(end)
            form: Form = "person" if may_name_person(name) else "other"
            if before == "the" and start == first:
                form, before = "definite", sentence.word(first - 2)
            free = first == 0 or (end - start > 1 and morphology.is_content(before))
            acts = free and morphology.is_verb(after) and not after.endswith("ing")
            describes = after in lexicon.HONORIFICS or after in lexicon.IMPERSONAL or after.startswith("-")
            if describes or before in ("a", "an", "this", "'s") or before in lexicon.POSSESSIVES:
                role = 0
            elif after in ("'s", "'") or before in lexicon.AUXILIARIES or acts:
                role = 2
            else:
                opens = before in _BEFORE_A_NAME or before in lexicon.HONORIFICS or morphology.is_verb(before)
                role = int((opens or not before) and not (after and morphology.is_content(after)))
            in_place = before == "in" and form != "definite" and after not in ("'s", "'")
            in_country = after == "," and end + 1 < len(sentence.words) and is_country(sentence.text(end + 1, end + 2))
            made = before in lexicon.listed("before_a_thing") or (
                before == "of" and sentence.word(first - 2) in _MAKERS
            )
            yield _Name(name_key(name), name, form, role, in_place or in_country, made and after in ("", "?", ",", "."))


def _choose(row: Row, names: list[_Name], weights: Counter[str], forms: set[Form]) -> _Name | None:
    names = [name for name in names if weights[name.key] and (name.role or " " in name.key)]
    best = _foremost(names, weights)
    if best and weights[best.key] >= _RARER_BY:
        return best
    # "Who was born in Lima?" leaves the name to the answer.
    answered = [name for name in _names(row.answer) if name.form in forms]
    known = _foremost([name for name in answered if weights[name.key] and " " in name.key], weights)
    if known and (best is None or (weights[known.key] >= _RARER_BY * weights[best.key] and _yields(best, known))):
        return known
    return best


def _yields(asked: _Name, answered: _Name) -> bool:
    return asked.role < 2 or _is_variant(asked.key, answered.key)


def _foremost(names: list[_Name], weights: Counter[str]) -> _Name | None:
    """The first in the strongest role, among those that are not far rarer than another."""
    most = max((weights[name.key] for name in names), default=0)
    common = [name for name in names if weights[name.key] * _RARER_BY > most or (name.role == 2 and _is_plain(name))]
    return max(common, key=lambda name: name.role, default=None)


def _is_plain(name: _Name) -> bool:
    return name.form == "person" and " " in name.key


def _is_variant(key: str, other: str) -> bool:
    return _is_short_for(key, other) or _is_short_for(other, key) or _is_slip_for(key, other)


def _fix_slips(keys: dict[int, str | None]) -> None:
    """A surname, or a rare variant of the name that the rows on both sides use, is that name."""
    named = [(qa_index, key) for qa_index, key in keys.items() if key]
    counts = Counter(key for _, key in named)
    owners: dict[str, set[str]] = {}
    for key in counts:
        for word in (key.split()[0], key.split()[-1]) if " " in key else ():
            owners.setdefault(word, set()).add(key)
    for at, (qa_index, key) in enumerate(named):
        before = [other for _, other in reversed(named[max(0, at - _NEIGHBOURS) : at]) if other != key]
        after = [other for _, other in named[at + 1 : at + 1 + _NEIGHBOURS] if other != key]
        if " " not in key:
            # One word may stand for a name through many rows, so the last row's subject counts too.
            last = keys[named[at - 1][0]] if at else None
            fuller = [other for other in (last, *before, *after) if other and other != key and key in other.split()]
            if not fuller and len(owners.get(key, ())) == 1 and counts[key] < counts[min(owners[key])]:
                fuller = list(owners[key])
        else:
            fuller = [
                other
                for other in before
                if counts[other] >= _RARER_BY * counts[key]
                and (other in after or (_is_short_for(key, other) and counts[key] == 1))
                and _is_variant(key, other)
            ]
        keys[qa_index] = fuller[0] if fuller else key


def _fill_unnamed(keys: dict[int, str | None], rows: dict[int, Row]) -> None:
    """Rows that name no one belong to the subject on both sides of them, or to the one that "she" points back to."""
    runs = [(key, list(group)) for key, group in groupby(keys, keys.__getitem__)]
    for at, (key, run) in enumerate(runs):
        if key or at == 0:
            continue
        last, last_rows = runs[at - 1]
        enclosed = at + 1 < len(runs) and runs[at + 1][0] == last
        for qa_index in run if enclosed or len(run) <= _MAX_ROWS_AFTER_LAST_NAME else ():
            row = rows[qa_index]
            said = set(words(row.question))
            refers = not _REFERRING.isdisjoint(said) and said.isdisjoint(lexicon.HONORIFICS)
            if row.split != rows[last_rows[-1]].split or not (enclosed or refers):
                break
            keys[qa_index] = last
