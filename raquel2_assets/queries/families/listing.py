"""What are Ana Ruiz's books? Name all that you know of."""

from collections.abc import Iterator

from raquel2_assets.phrasing.speech import Speech
from raquel2_assets.queries.dice import Dice
from raquel2_assets.queries.family import Draw, Family, Question, Template, Wording
from raquel2_assets.queries.knowledge import MAX_LIST_ITEMS, Facts, Knowledge


def _word(speech: Speech) -> Wording:
    """A corpus may name three of nine novels, so each wording asks only for those that the reader knows."""
    phrases = speech.plural_phrases("{subject1}")
    if not phrases:
        asked = speech.questions("{subject1}")
        questions = [
            f"{asked[0]} Name all that you know of.",
            f"{asked[-1]} List as many as you can.",
            f"{asked[0]} Give every answer that you know.",
            f"Answer as fully as you can: {asked[0]}",
            f"{asked[-1]} List all that you remember.",
        ]
        return Wording(questions, "The answer is {answer}.", (speech.value_style,))
    first, last, what = phrases[0], phrases[-1], "Who" if speech.values_are_people else "What"
    questions = [
        f"{what} are {first}? Name all that you know of.",
        f"Which of {first} can you name? Give as many as you can.",
        f"List {last}, as far as you know them.",
        f"Name as many of {first} as you can.",
        f"{what} are {last}? List all that you remember.",
    ]
    sentence = speech.answer("{subject1}", "{answer}")
    if not (speech.english.predicates and sentence.endswith(" {answer}.")):
        sentence = f"{first} include {{answer}}."
    return Wording(questions, sentence, (speech.value_style,))


LIST = Template("list", "list", "SELECT value FROM facts WHERE subject = $subject1 AND relation = $relation1", _word)


def is_listable(knowledge: Knowledge, pair: Facts) -> bool:
    return len(pair) <= MAX_LIST_ITEMS and knowledge.is_complete(pair)


def listable_pairs(knowledge: Knowledge) -> Iterator[Facts]:
    for relation in knowledge.relations:
        for pair in knowledge.pairs(relation).values():
            if is_listable(knowledge, pair) and not knowledge.is_sole(pair[0]):
                yield pair


def _ask(knowledge: Knowledge, pair: Facts, dice: Dice) -> list[Question]:
    return [LIST.ask(pair, subject1=pair[0].subject, relation1=pair[0].relation)]


FAMILY = Family("list", needs="short, complete list of values", draws=(Draw(listable_pairs, _ask, budget=None),))
