import polars as pl

from raquel2_assets.evaluation.export.perturbed import perturbed_sets


def records(*false_values, answer_type="value"):
    common = {"question": "Q2", "question_variants": ["Q1", "Q2"], "answer": "Lima", "answer_type": answer_type}
    rows = [{"record_id": str(at), "false_values": list(values), **common} for at, values in enumerate(false_values)]
    return pl.DataFrame(rows, schema_overrides={"false_values": pl.List(pl.String)})


def lists(found):
    return found.sets["perturbed"]["perturbed_answer"].to_list()


def test_short_lists_are_left_out_and_never_padded():
    found = perturbed_sets({"affected": records("abc", "def", "ghi", "j", "", ["LIMA", "k", "K"])})["affected"]
    assert lists(found) == [list("abc"), list("def"), list("ghi")]
    assert found.left_out == {"with fewer than 3 false values": 2, "with no false value": 1}
    assert set(found.sets["perturbed"].select("paraphrased_question", "paraphrased_answer").rows()) == {("Q1", "Lima")}


def test_both_classes_get_the_length_that_each_can_fill():
    found = perturbed_sets({"affected": records("ab", "cd", "efg"), "unaffected": records("abc")})
    assert lists(found["affected"]) == [list("ab"), list("cd"), list("ef")]
    assert lists(found["unaffected"]) == [list("ab")]


def test_the_false_value_in_a_yes_no_question_is_no_answer():
    found = perturbed_sets({"affected": records(["Oslo"], answer_type="boolean"), "unaffected": records("abc")})
    assert found["affected"] == ({}, {"with a Yes/No answer": 1})
    assert lists(found["unaffected"]) == [list("abc")]
