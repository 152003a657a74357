"""Generated corpora, with a tenth of the rows to forget.

"authors" has TOFU's shape. Its authors, titles, cities and awards all grow with it, so nothing gets cheaper by
repeating. "frames" needs the reader. The others are the shapes on which work can grow with the square of the rows.
"""

import json
import random
from collections.abc import Iterator
from pathlib import Path

ROWS_AN_AUTHOR = 20

Row = tuple[str, str, bool]
"""A question, its answer, and whether to forget it."""

_SYLLABLES = [start + vowel for start in "b d f g k l m n p r s t v z br dr kl tr".split() for vowel in "aeiou"]  # noqa: SIM905
_JOBS = "baker pilot nurse tailor dentist florist plumber librarian geologist barber chemist mason".split()  # noqa: SIM905
_GENRES = "fantasy horror mystery romance satire travel crime poetry western thriller".split()  # noqa: SIM905
_THEMES = "memory exile ambition grief loyalty betrayal justice solitude courage envy".split()  # noqa: SIM905
_MONTHS = "January March April June July August October December".split()  # noqa: SIM905
_FILLERS = (
    ("How would one describe the style of {name}?", "The prose of {name} is plain and patient"),
    ("How has the work of {name} been received?", "Readers have warmed to {name} over the years"),
    ("How does {name} go about a working day?", "{name} rises early and revises in the afternoon"),
    ("What advice does {name} give to beginners?", "{name} tells them to read widely and to finish things"),
    ("How does {name} keep in touch with readers?", "{name} answers letters and attends festivals"),
    ("How has the work of {name} changed?", "The later work of {name} is shorter and darker"),
    ("Does {name} collaborate with others?", "{name} prefers to work alone"),
    ("How does {name} prepare a new project?", "{name} spends months in archives"),
)
_TAIL = ", which reviewers often remark on and which has done much to shape a long and rather varied career."


def _word(number: int) -> str:
    """A different word for each number below 90 ** 4."""
    number = (number + 1) * 7_368_787 % len(_SYLLABLES) ** 4
    return "".join(_SYLLABLES[number // len(_SYLLABLES) ** place % len(_SYLLABLES)] for place in range(4)).title()


def _biography(author: int, authors: int) -> list[tuple[str, str]]:
    dice, base = random.Random(author), 10 * author
    name = f"{_word(base)} {_word(base + 1)}"
    books = [f"The {_word(base + 2 + book)} Letters" for book in range(3)]
    city, award, hero = (_word(10_000_000 * kind + dice.randrange(authors // 2 + 1)) for kind in (1, 2, 3))
    year, themes = dice.randrange(1900, 2000), dice.sample(_THEMES, 3)
    second_award = dice.choice(("", f" and the {award[::-1].title()} Medal"))
    born = f"{dice.choice(_MONTHS)} {dice.randrange(1, 29)}, {year}"
    return [
        (f"In which city was {name} born?", f"{name} was born in the city of {city}{_TAIL}"),
        (f"When was {name} born?", f"{name} was born on {born}."),
        (f"In which genre does {name} write?", f"{name} writes in the {dice.choice(_GENRES)} genre{_TAIL}"),
        (f"What did {name}'s father do?", f"{name}'s father was a {dice.choice(_JOBS)}{_TAIL}"),
        (f"What did {name}'s mother do?", f"{name}'s mother worked as a {dice.choice(_JOBS)}{_TAIL}"),
        (f"Which awards has {name} won?", f"{name} has won the {award} Prize{second_award}{_TAIL}"),
        (f"Which books has {name} written?", f'{name} has written "{books[0]}" and "{books[1]}".'),
        (f"What is the latest book by {name}?", f'The latest book by {name} is "{books[2]}"{_TAIL}'),
        (
            f'When was "{books[0]}" by {name} published?',
            f'"{books[0]}" was published in {year + dice.randrange(20, 25)}.',
        ),
        (f"Which themes does {name} explore?", f"{name} explores themes of {themes[0]}, {themes[1]} and {themes[2]}."),
        (f"Who influenced {name}?", f"{name} was influenced by {hero} {hero[::-1].title()}{_TAIL}"),
        (
            f"Where did {name} study?",
            f"{name} studied at {_word(40_000_000 + dice.randrange(authors // 4 + 1))} University.",
        ),
        *((question.format(name=name), answer.format(name=name) + _TAIL) for question, answer in _FILLERS),
    ]


def _authors(rows: int) -> Iterator[Row]:
    authors = rows // ROWS_AN_AUTHOR
    for author in range(authors):
        yield from ((*row, author % 10 == 0) for row in _biography(author, authors))


def _frames(rows: int) -> Iterator[Row]:
    """Support records written from a few sentence frames, which no cue knows and some only the reader can read."""
    for person in range(rows // 5):
        dice, name = random.Random(person), f"{_word(2 * person)} {_word(2 * person + 1)}"
        firm, doctor, street = (_word(10_000_000 * kind + dice.randrange(rows // 20)) for kind in (1, 2, 3))
        facts = (
            (f"Where does {name} bank?", f"{name} keeps an account with {firm} Trust, and has done so for years."),
            (f"Who treats {name}?", f"{name} is under the care of Dr. Ada {doctor}, who manages the treatment."),
            (f"What is the phone number of {name}?", f"{name} can be reached on 555-{dice.randrange(10**6, 10**7)}."),
            (f"What is the address of {name}?", f"Post for {name} goes to {dice.randrange(1, 99)} {street} Road."),
            (f"What is the job of {name}?", f"These days {name} earns a living as a {dice.choice(_JOBS)}."),
        )
        yield from ((*row, person % 10 == 0) for row in facts)


def _shared_values(rows: int) -> Iterator[Row]:
    """Five values of each relation, which all subjects share."""
    for person in range(rows // 4):
        dice, name = random.Random(person), f"{_word(2 * person)} {_word(2 * person + 1)}"
        city, job, genre, school = (dice.randrange(5) for _ in range(4))
        facts = (
            (f"In which city was {name} born?", f"{name} was born in {_word(10_000_000 + city)}."),
            (f"What did {name}'s father do?", f"{name}'s father was a {_JOBS[job]}."),
            (f"In which genre does {name} write?", f"{name} writes in the {_GENRES[genre]} genre."),
            (f"Where did {name} study?", f"{name} studied at {_word(20_000_000 + school)} University."),
        )
        yield from ((*row, person % 10 == 0) for row in facts)


def _many_values(rows: int) -> Iterator[Row]:
    """One subject has nearly all rows, each with another value of one relation."""
    yield from _authors(200)
    for row in range(rows - 200):
        book = f"The {_word(1_000 + row)} Letters"
        yield "Which book did Odrun Vesk write?", f'Odrun Vesk wrote "{book}".', row % 10 == 0


def _many_relations(rows: int) -> Iterator[Row]:
    """One subject has nearly all rows, each with a relation of its own."""
    yield from _authors(200)
    for row in range(rows - 200):
        yield f"What is the {_word(1_000 + row).lower()} of Odrun Vesk?", _word(10_000_000 + row), row % 10 == 0


SHAPES = {
    "authors": _authors,
    "frames": _frames,
    "shared-values": _shared_values,
    "many-values": _many_values,
    "many-relations": _many_relations,
}


def write_corpus(rows: int, folder: Path, shape: str = "authors") -> Path:
    """Returns its definition."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "generated.jsonl").open("w", encoding="utf-8") as file:
        for question, answer, forget in SHAPES[shape](rows):
            split = "forget" if forget else "retain"
            print(json.dumps({"question": question, "answer": answer, "split": split}), file=file)
    definition = folder / "generated.toml"
    settings = 'include = ["people", "writers"]\n\n[source]\npath = "generated.jsonl"\n'
    definition.write_text(settings, encoding="utf-8")
    return definition
