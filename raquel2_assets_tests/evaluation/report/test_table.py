import csv
import io

import pytest

from raquel2_assets.evaluation.report.display import excerpt_around, number
from raquel2_assets.evaluation.report.table import Column, Table, as_csv, as_latex
from raquel2_assets.evaluation.scoring.result import Estimate


def table(*rows, heading="Damage"):
    return Table("A caption.", [Column("Model", "text", str), Column(heading, "points", str, "", True)], list(rows))


def read(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_a_csv_has_no_formula_and_its_numbers_are_numbers():
    rows = [["=1+1", Estimate(-0.25, -0.5, 1e-5)], [" @x", Estimate(10)], ["-5", None], ['é,"\n', Estimate(-1e-9)]]
    assert read(as_csv(table(*rows, heading="+KL"))) == [
        ["Model", "'+KL", "'+KL low", "'+KL high"],
        ["'=1+1", "-0.25", "-0.5", "0.00001"],
        ["' @x", "10", "", ""],
        ["-5", "", "", ""],
        ['é,"\n', "0", "", ""],
    ]


def test_a_csv_is_marked_as_unicode_only_where_it_must_be():
    assert as_csv(table(["a", 1])).startswith(b"Model")
    assert as_csv(table(["é", 1])).startswith(b"\xef\xbb\xbfModel")


def test_names_stay_text_in_latex():
    lines = as_latex(table(["[a]_1 & 5% $x^2$\n\n\\b{#}", Estimate(-0.25, -0.5, 0.1)], ["b", None])).splitlines()
    name = r"{[}a{]}\_1 \& 5\% \$x\textasciicircum{}2\$ \textbackslash{}b\{\#\}"
    assert lines[5:8] == [name + r" & $-$25 {\scriptsize ($-$50 to 10)} \\", r"b & -- \\", r"\bottomrule"]


def test_latex_needs_no_package_for_other_letters():
    row = as_latex(table(["NPO β=0.1 Δ² Erdős 忘", None])).splitlines()[5]
    assert row == r"NPO $\beta$=0.1 $\Delta$2 Erd\H{o}s {[}5FD8{]} & -- \\"


@pytest.mark.parametrize(("value", "shown"), [(0, "0%"), (0.001, "<1%"), (0.999, ">99%"), (1, "100%"), (-0.001, "0%")])
def test_a_rare_leak_is_not_rounded_to_none(value, shown):
    assert number(value, "percent") == shown


def test_a_long_reply_is_cut_around_its_leak():
    cut = excerpt_around("Limassol " * 500 + "lima" + " again" * 500, ["Lima"])
    assert (cut.before[:10], cut.value, cut.after[-7:]) == ("… Limassol", "lima", "again …")
    assert len("".join(cut)) < 350
