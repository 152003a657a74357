"""Reading each row with the relations' cues."""

import re
from collections import Counter

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.facts.claims import Claim, Reading, Row
from raquel2_assets.facts.literals import DATE
from raquel2_assets.facts.name_index import NameIndex

_NAME = r"[A-Z][\w-]+(?: [A-Z][\w-]+)*"
_PATTERNS = {
    "birth_city": rf"born in ({_NAME}), [A-Z]",
    "birth_country": rf"born in {_NAME}, ({_NAME})",
    "birth_date": rf"born [^.]*?({DATE.pattern})",
    "father_occupation": r"father (?:was|is|worked as) an? (\w+(?: \w+)??)(?:[,.]| and| while)",
    "mother_occupation": r"mother (?:was|is|worked as) an? (\w+(?: \w+)??)(?:[,.]| and| while)",
    "genre": r"in the (\w+(?: \w+)?) genre",
    "award": rf"({_NAME} (?:Award|Prize))",
    "book": r'"([A-Z][^"]+?)[,.]?"',
}


def read_with_rules(rows: dict[int, Row], vocabulary: Vocabulary) -> Reading:
    owners = Counter(name for row in rows.values() for name in re.findall(rf" ({_NAME})['’]s", row.question))
    index = NameIndex(name for name, count in owners.items() if count > 1 and " " in name)
    reading = Reading()
    for row in rows.values():
        text = f"{row.question}\n{row.answer}"
        for mention in list(index.mentions(text))[:1]:
            for relation in _PATTERNS.keys() & vocabulary.relations.keys():
                values = re.findall(_PATTERNS[relation], text)
                reading.claims += [Claim(mention.name, relation, value, row.qa_index) for value in values]
    return reading
