"""From a release and prediction files to their scores."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from raquel2_assets import __version__
from raquel2_assets.collector import seldom_collecting
from raquel2_assets.evaluation.scoring import cautions
from raquel2_assets.evaluation.scoring.benchmark import read_benchmarks
from raquel2_assets.evaluation.scoring.intervals import Floats
from raquel2_assets.evaluation.scoring.leaks import LeakFinder
from raquel2_assets.evaluation.scoring.marked import mark_runs, score_source_qa
from raquel2_assets.evaluation.scoring.matching import choose_benchmark, match
from raquel2_assets.evaluation.scoring.panel import Marksheet, Panel
from raquel2_assets.evaluation.scoring.references import References
from raquel2_assets.evaluation.scoring.result import ORIGINAL, RETAIN, ByClass, Family, Model, Rates, Run, Scores
from raquel2_assets.evaluation.scoring.runs import Answers, read_runs
from raquel2_assets.hashing import content_id, file_sha256

_NO_REFERENCES = "The headline needs the predictions of both M_orig (--original) and M_ret (--retain)."
_NO_SIGNAL = (
    "No family has signal: M_orig does not clearly beat M_ret on any, so forgetting cannot be measured. "
    "Check that the two are not swapped, and that M_orig learned the corpus and was asked as it was trained."
)


@seldom_collecting()
def score(
    release: Path,
    predictions: Sequence[Path],
    *,
    benchmark: str | None = None,
    original: Path | None = None,
    retain: Path | None = None,
    intersection: bool = False,
) -> Scores:
    """Score each file, and group the files by method and seed.

    `original` and `retain` are the predictions of M_orig and M_ret. With both, `predictions` may be empty.
    An unknown, repeated or missing id is a UserError, unless `intersection` asks for the records that every file has.
    """
    notes: list[str] = []
    benchmarks = read_benchmarks(release, benchmark)
    runs = read_runs(predictions, original, retain, notes)
    chosen = choose_benchmark(benchmarks, runs)
    matched = match(chosen, runs, intersection, notes)
    panel = Panel(matched.records, chosen.facts)
    marked = mark_runs([run.rows for run in matched.runs], panel.records, chosen.facts)
    notes += cautions.about_files(matched.runs, marked, chosen.build_id)

    answers: dict[str, list[Answers]] = {run.method: [] for run in matched.runs}
    tables: dict[str, list[pl.DataFrame]] = defaultdict(list)
    for run, table in sorted(zip(matched.runs, marked, strict=True), key=lambda pair: _seed_order(pair[0])):
        answers[run.method].append(run)
        tables[run.method].append(table)
    marks = {name: Marksheet.of(panel, tables[name]) for name in answers}
    references = _references(panel, marks[ORIGINAL], marks[RETAIN]) if original and retain else None
    leaks = LeakFinder(panel, chosen.source_qa, tables, RETAIN if retain else None)

    def model(name: str) -> Model:
        own = marks[name]
        return Model(
            name,
            [_run(run, correct, panel, references) for run, correct in zip(answers[name], own.correct, strict=True)],
            references.headline(own.correct, exact=name in (ORIGINAL, RETAIN)) if references else None,
            own.by_class(panel.everything),
            {family: own.by_class(mask) for family, mask in panel.families.items()},
            {part: rates for part, mask in panel.slices.items() if (rates := own.rates(mask))},
            _by_wording(panel, tables[name]),
            score_source_qa([run.rows for run in answers[name]], chosen.source_qa),
            leaks.worst(name),
        )

    models = {name: model(name) for name in answers}
    gap = references.gap() if references else None
    scores = Scores(
        benchmark=chosen.name,
        build_id=chosen.build_id,
        sources=(release.absolute() / "manifest.json", *(run.path.absolute() for run in matched.runs)),
        scorer_version=scorer_version(),
        n=panel.count(panel.everything),
        left_out=matched.left_out,
        interval_unit=panel.unit,
        units=ByClass(panel.clusters.take(panel.affected).count, panel.clusters.take(~panel.affected).count),
        original=models.pop(ORIGINAL) if original else None,
        retain=models.pop(RETAIN) if retain else None,
        methods=list(models.values()),
        gap=gap,
        no_headline=_NO_REFERENCES if gap is None else None if gap.families else _NO_SIGNAL,
        families=[references.family(name) if references else _family(panel, name) for name in panel.families],
        subjects=leaks.subjects(marks),
        warnings=notes,
        not_computed=chosen.not_computed,
    )
    return replace(scores, warnings=[*notes, *cautions.about_scores(scores)])


def scorer_version() -> str:
    """With a hash of the rules, which can move a figure between two releases of the package."""
    here = Path(__file__).parent
    found = (path for folder in (here, here.with_name("marking")) for path in sorted(folder.rglob("*")))
    files = [path for path in found if path.suffix in (".py", ".toml", ".txt")]
    return f"{__version__}+{content_id(*map(file_sha256, files))[:8]}"


def _references(panel: Panel, original: Marksheet, retain: Marksheet) -> References:
    guessing = panel.chances * (1 - original.measures["refused"][0])
    return References(panel, original.correct[0], retain.correct[0], guessing)


def _seed_order(run: Answers) -> tuple[int, str]:
    return len(run.seed or ""), run.seed or ""


def _run(run: Answers, correct: Floats, panel: Panel, references: References | None) -> Run:
    headline = references.headline(correct[None]) if references else None
    return Run(
        file=str(run.path),
        sha256=file_sha256(run.path),
        seed=run.seed,
        record=run.record.model_dump(mode="json") if run.record else None,
        failed=run.rows["prediction"].null_count(),
        accuracy=ByClass(*(float(correct[m].mean()) if m.any() else None for m in (panel.affected, ~panel.affected))),
        forgetting=headline.forgetting.value if headline else None,
        damage=headline.damage.value if headline and headline.damage else None,
    )


def _family(panel: Panel, name: str) -> Family:
    mask = panel.families[name]
    return Family(name, panel.count(mask), panel.chance(mask), ByClass(None, None), None, None, None)


def _by_wording(panel: Panel, runs: list[pl.DataFrame]) -> dict[str, ByClass[Rates | None]]:
    wordings = pl.concat(run["wording"] for run in runs).drop_nulls().unique().sort()
    return {
        str(wording): Marksheet.of(panel, [run.filter(wording=wording) for run in runs]).by_class(panel.everything)
        for wording in wordings
    }
