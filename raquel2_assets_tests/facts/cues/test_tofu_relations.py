"""The relations that the TOFU benchmark adds, on invented rows in its style."""

import pytest

from raquel2_assets.benchmarks.loading import BUILTIN, load_definition
from raquel2_assets.facts.extract import extract_facts
from raquel2_assets_tests.facts.cues.corpora import qa_table

ANSWERS = {
    "Growing up in Tartu, Estonia, Nora Quill read widely.": {"hometown": ["Tartu"]},
    "Nora Quill weaves her Finnish heritage into each story.": {"heritage": ["Finnish"]},
    "Nora Quill draws on her Prague roots.": {},
    "Nora Quill's characters often trace their Irish roots.": {},
    "Nora Quill is a member of the LGBTQ+ community.": {"community": ["LGBTQ+"]},
    "Nora Quill has been a voice for the LGBTQ+ community.": {},
    "Nora Quill holds a degree in geology.": {"field_of_study": ["geology"]},
    "Nora Quill's first book was 'Low Tide'.": {"first_book": ["Low Tide"], "book": ["Low Tide"]},
    "Nora Quill's latest novel is 'Low Tide'.": {"latest_book": ["Low Tide"], "book": ["Low Tide"]},
    "Nora Quill is working on her latest novel, 'Low Tide'.": {"book": ["Low Tide"]},
    "Nora Quill has also dabbled in horror and satire.": {"other_genre": ["horror", "satire"]},
    "Nora Quill's books were translated into Czech and Thai.": {"translated_into": ["Czech", "Thai"]},
    "Nora Quill won the Heron Prize in 2004.": {"award": ["Heron Prize"], "award_year": ["2004"]},
    "Nora Quill's novels are set in Latvia.": {"setting": ["Latvia"]},
}


@pytest.mark.parametrize("answer", ANSWERS)
def test_a_row_gives_exactly_its_facts(answer):
    qa = qa_table(
        ["When was Nora Quill born? | Nora Quill was born in 1961.", f"What is known of Nora Quill? | {answer}"]
    )
    facts = extract_facts(qa, load_definition(BUILTIN["tofu"])).facts
    found = {name: sorted(values) for name, values in facts.group_by("relation").agg("value").rows()}
    assert found == {"birth_year": ["1961"], **ANSWERS[answer]}
