import pytest

from raquel2_assets.llm.cache import ReplyCache
from raquel2_assets.llm.prompt import STRING, array, prompt, record
from raquel2_assets.llm.request import Completion
from raquel2_assets_tests.llm.stand_in import ScriptedModel

DECLARED = {**STRING, "enum": ["birth_city", "other"]}
# What the first release stored these requests under.
KEYS = (
    "ec4f8fb16c937d1767579bb4f7daf7e801bdbe4e6711c1fb0da35423cdd4163a",
    "9c9daa78415738fe78074d16bef02699a4e1380985482ff5f28c8ca3b1455187",
    "1bb1b0c283c73dfce7b58e79068335d40ed3ff9f89d3721811d178cba3e6b70b",
)


@pytest.mark.parametrize(
    ("key", "relation", "listed", "bounds"),
    [
        (KEYS[0], DECLARED, "birth_city", {}),
        (KEYS[1], DECLARED, "birth_city", {"minItems": 1}),
        (KEYS[2], STRING, "birth_city, or any new relation that fits", {}),
    ],
)
def test_facts_cached_as_arrays_still_answer(tmp_path, key, relation, listed, bounds):
    ReplyCache(tmp_path).add({key: Completion('{"facts":[["Ana Ruiz","birth_city","Lima"]]}', "stop")})
    schema = record(facts=array(record(subject=STRING, relation=relation, value=STRING), 16) | bounds)
    request = prompt("facts", schema, 768, relations=listed, question="Where was Ana Ruiz born?", answer="In Lima.")
    model = ScriptedModel(tmp_path)
    (reply,) = model.ask([request], "")
    assert reply.value == {"facts": [{"subject": "Ana Ruiz", "relation": "birth_city", "value": "Lima"}]}
    assert not model.requests
