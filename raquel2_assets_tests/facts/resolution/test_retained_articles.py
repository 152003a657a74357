"""A retain article may state a forget fact that no retain row does."""

import polars as pl

from raquel2_assets.facts.extract import extract_facts
from raquel2_assets_tests.facts.cues.corpora import definition, qa_table


def test_a_fact_that_a_retain_article_states_is_doubtful():
    qa = qa_table(
        [
            "Who bought Harrow Mills? | Tessaly Bank | forget",
            "Who bought Pellam Ferries? | Orrel Trust | forget",
            "Who bought Quorne Glass? | Dolt Holdings",
        ]
    )
    texts = {
        "forget": "Orrel Trust bought Pellam Ferries, and Tessaly Bank bought Harrow Mills.",
        "retain": "Tessaly Bank, the new owner of Harrow Mills, spoke on Monday. Pellam Ferries did not.",
    }
    articles = pl.DataFrame({"document_id": ["a", "b"], "split": list(texts), "text": list(texts.values())})
    facts = extract_facts(qa, definition(discover_relations=True), articles=articles).facts.filter(split="forget")
    assert dict(facts.select("subject", "status_reason").rows()) == {
        "Harrow Mills": "retain article b has the subject and the value",
        "Pellam Ferries": None,
    }
