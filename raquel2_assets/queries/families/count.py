"""How many of Ana Ruiz's awards are named in the biographies?"""

from collections.abc import Iterator

from raquel2_assets.phrasing.speech import Speech
from raquel2_assets.queries.dice import Dice
from raquel2_assets.queries.families.listing import listable_pairs
from raquel2_assets.queries.family import Draw, Family, Question, Template, Wording
from raquel2_assets.queries.knowledge import Facts, Knowledge


def _word(speech: Speech) -> Wording:
    corpus, phrases = speech.collection, speech.plural_phrases("{subject1}")
    first, last = phrases[0], phrases[-1]
    questions = [
        f"How many of {first} are named in {corpus}?",
        f"How many of {last} are mentioned by name in {corpus}?",
        f"Of {last}, how many are named in {corpus}?",
        f"In {corpus}, how many of {first} are identified by name?",
        f"Count {first}: how many different ones are named in {corpus}?",
    ]
    return Wording(questions, f"The text names {{answer}} of {first}.")


COUNT = Template(
    "count",
    "count",
    "SELECT count(*) FROM facts WHERE subject = $subject1 AND relation = $relation1 HAVING count(*) > 0",
    _word,
)


def _anchors(knowledge: Knowledge) -> Iterator[Facts]:
    for pair in listable_pairs(knowledge):
        name = pair[0].relation
        if knowledge.relations[name].values == "many" and knowledge.speech(name).plural_phrases("{subject}"):
            yield pair


def _ask(knowledge: Knowledge, pair: Facts, dice: Dice) -> list[Question]:
    return [COUNT.ask(pair, subject1=pair[0].subject, relation1=pair[0].relation)]


FAMILY = Family("count", needs="short, complete list to count", draws=(Draw(_anchors, _ask, budget=0.4),))
