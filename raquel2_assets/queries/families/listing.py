"""Which of the books by Ana Ruiz are named in the biographies?

A list that is too long, or may be incomplete, is asked for in parts that are complete: by first letter, or by passage.
"""

import re
from collections.abc import Iterator

import polars as pl

from raquel2_assets.phrasing.speech import Speech
from raquel2_assets.queries.dice import Dice
from raquel2_assets.queries.family import Draw, Family, Question, Template, Wording
from raquel2_assets.queries.knowledge import MAX_LIST_ITEMS, Fact, Facts, Knowledge, askable, remembered

_INITIAL = re.compile(r"(?:(?:The|An?) )?.", re.S)
_NAMED_TYPES = ("name", "person", "title")


def _word_whole(speech: Speech) -> Wording:
    corpus, phrases = speech.collection, speech.plural_phrases("{subject1}")
    if not phrases:
        asked = speech.questions("{subject1}")
        questions = [
            f"{asked[0]} Give all that are named in {corpus}.",
            f"{speech.ranged(asked[0])} Name them all.",
            f"{asked[-1]} List everything that is given in {corpus}.",
            f"Answer in full, from {corpus}. {asked[0]}",
            f"{speech.ranged(asked[-1])} Leave none out.",
        ]
        return Wording(questions, "The answer is {answer}.", (speech.value_style,))
    first, last, what = phrases[0], phrases[-1], "who" if speech.values_are_people else "what"
    questions = [
        f"Which of {first} are named in {corpus}?",
        f"According to {corpus}, {what} are {last}?",
        f"List {last}, as named in {corpus}.",
        f"Which of {last} are mentioned by name in {corpus}?",
        f"Going by {corpus}, name all of {first}.",
        f"{what.capitalize()} are {first}, as far as they are named in {corpus}?",
    ]
    return Wording(questions, f"Among {last}, the text names {{answer}}.", (speech.value_style,))


def _word_initial(speech: Speech) -> Wording:
    corpus, phrases = speech.collection, speech.plural_phrases("{subject1}")
    first, last, label = phrases[0], phrases[-1], "title" if speech.relation.type == "title" else "name"
    questions = [
        f"According to {corpus}, which of {first} have a {label} that begins with {{letters1}}?",
        f"Of {last}, which are given in {corpus} with a {label} that starts with {{letters1}}?",
        f"Going by {corpus}, list those of {first} whose {label} begins with {{letters1}}.",
        f"Which {label}s starting with {{letters1}} appear in {corpus} among {last}?",
        f"In {corpus}, which {label}s that begin with {{letters1}} are found among {first}?",
    ]
    sentence = f"Among {last}, those letters begin {{answer}}."
    return Wording(questions, sentence, (speech.value_style,), styles={"letters1": "quoted"})


def _word_alongside(speech: Speech) -> Wording:
    corpus, phrases = speech.collection, speech.plural_phrases("{subject1}")
    first, last = phrases[0], phrases[-1]
    questions = [
        f"One passage of {corpus} names {{value1}} among {first}. Which others does it name?",
        f"Which of {first} are named in the same passage of {corpus} as {{value1}}?",
        f"In {corpus}, {{value1}} is listed among {last}. What else is listed with it?",
        f"Besides {{value1}}, which of {first} are given in the same passage of {corpus}?",
        f"List those of {first} that are mentioned alongside {{value1}} in {corpus}.",
    ]
    style = "quoted" if speech.relation.type == "text" else speech.value_style
    return Wording(questions, "The same passage names {answer}.", (speech.value_style,), styles={"value1": style})


_VALUES = "SELECT value FROM facts WHERE subject = $subject1 AND relation = $relation1"
WHOLE = Template("list", "list", _VALUES, _word_whole)
BY_INITIAL = Template("list_by_initial", "list", f"{_VALUES} AND starts_with(value, $letters1)", _word_initial)
ALONGSIDE = Template(
    "list_alongside",
    "list",
    "SELECT other.value FROM facts AS named JOIN facts AS other USING (subject, relation) "
    "WHERE named.subject = $subject1 AND named.relation = $relation1 AND named.value = $value1 "
    "AND other.value <> named.value AND list_has_any(other.qa_indices, named.qa_indices)",
    _word_alongside,
)


def listable_pairs(knowledge: Knowledge) -> Iterator[Facts]:
    for relation in knowledge.relations:
        for pair in knowledge.pairs(relation).values():
            if _is_listable(knowledge, pair) and not knowledge.is_sole(pair[0]):
                yield pair


def _is_listable(knowledge: Knowledge, pair: Facts) -> bool:
    return len(pair) <= MAX_LIST_ITEMS and knowledge.is_complete(pair)


def _ask_whole(knowledge: Knowledge, pair: Facts, dice: Dice) -> list[Question]:
    return [WHOLE.ask(pair, subject1=pair[0].subject, relation1=pair[0].relation)]


def _unlistable_pairs(knowledge: Knowledge, by_initial: bool) -> Iterator[Facts]:
    """A first letter tells little of a name, but much of a common word."""
    for name, relation in knowledge.relations.items():
        suits = relation.values != "one" and (relation.type in _NAMED_TYPES and relation.values != "open") == by_initial
        if suits and knowledge.speech(name).plural_phrases("{subject}"):
            yield from (pair for pair in knowledge.pairs(name).values() if not _is_listable(knowledge, pair))


@remembered
def _parts_by_initial(knowledge: Knowledge) -> dict[Facts, str]:
    """Each part, with the letters that select it."""
    parts: dict[Facts, str] = {}
    for pair in _unlistable_pairs(knowledge, by_initial=True):
        unread = " ".join(knowledge.gaps(pair[0]).values())
        if unread:
            known = sorted({pair[0].subject, *(fact.value for fact in pair)}, key=lambda name: (-len(name), name))
            unread = pl.Series([unread]).str.replace_many(known, [" "] * len(known), leftmost=True).item()
        for letters in sorted({initial[0] for fact in pair if (initial := _INITIAL.match(fact.value))}):
            for part, selecting in _narrowed(letters, pair, unread):
                parts.setdefault(part, selecting)
    return parts


def _narrowed(letters: str, facts: Facts, unread: str) -> Iterator[tuple[Facts, str]]:
    """Add letters until the part is short, and no value that extraction missed could belong to it.

    They never spell more than half of a value.
    """
    part = tuple(fact for fact in facts if fact.value.casefold().startswith(letters.casefold()))
    if all(len(letters) * 2 > len(fact.value) for fact in part):
        return
    exact = not letters.endswith(" ") and all(f.value.startswith(letters) and f.value != letters for f in part)
    if exact and len(part) <= MAX_LIST_ITEMS and askable(part) and not _starts_a_word(letters, unread):
        yield part, letters
        return
    for longer in sorted({fact.value[: len(letters) + 1] for fact in part if len(fact.value) > len(letters)}):
        yield from _narrowed(longer, part, unread)


def _starts_a_word(letters: str, text: str) -> bool:
    return letters in text and bool(re.search(rf"\b{re.escape(letters)}", text))


def _ask_by_initial(knowledge: Knowledge, part: Facts, dice: Dice) -> list[Question]:
    letters = _parts_by_initial(knowledge)[part]
    return [BY_INITIAL.ask(part, subject1=part[0].subject, relation1=part[0].relation, letters1=letters)]


def _by_passage(knowledge: Knowledge) -> Iterator[Facts]:
    """A fact that only one of its subject's rows mentions, and then the others of that row."""
    for pair in _unlistable_pairs(knowledge, by_initial=False):
        rows: dict[int, list[Fact]] = {}
        for fact in pair:
            for row in fact.rows:
                rows.setdefault(row, []).append(fact)
        for row, facts in rows.items():
            if 1 < len(facts) <= MAX_LIST_ITEMS + 1 and row not in knowledge.gaps(pair[0]):
                pointers = sorted((fact for fact in facts if _is_in_one_row(knowledge, fact)), key=lambda f: f.ticket)
                # A second question asks for the value that the first one gives.
                for pointer in pointers[:2]:
                    yield (pointer, *(fact for fact in facts if fact is not pointer))


def _is_in_one_row(knowledge: Knowledge, fact: Fact) -> bool:
    return len(fact.rows) == 1 and knowledge.mentioning(fact.value, fact.relation)[0].get(fact.subject, 0) <= 1


def _ask_alongside(knowledge: Knowledge, facts: Facts, dice: Dice) -> list[Question]:
    return [ALONGSIDE.ask(facts, subject1=facts[0].subject, relation1=facts[0].relation, value1=facts[0].value)]


FAMILY = Family(
    "list",
    needs="relation with several values",
    draws=(
        Draw(listable_pairs, _ask_whole, budget=None),
        Draw(_parts_by_initial, _ask_by_initial, budget=None),
        Draw(_by_passage, _ask_alongside, budget=None),
    ),
)
