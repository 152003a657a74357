"""From a release and prediction files to their scores."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import polars as pl

from raquel2_assets import __version__
from raquel2_assets.collector import seldom_collecting
from raquel2_assets.errors import UserError, suggestion
from raquel2_assets.evaluation.marking import Marker
from raquel2_assets.evaluation.predictions import SOURCE_PREFIX
from raquel2_assets.evaluation.scoring import diagnostics
from raquel2_assets.evaluation.scoring.benchmark import BenchmarkTables, read_benchmarks
from raquel2_assets.evaluation.scoring.conditions import Conditions
from raquel2_assets.evaluation.scoring.headline import References, against_baseline
from raquel2_assets.evaluation.scoring.leaks import LeakFinder
from raquel2_assets.evaluation.scoring.likelihood import Margins
from raquel2_assets.evaluation.scoring.marked import mark_runs, score_source_qa, source_disclosures
from raquel2_assets.evaluation.scoring.matching import benchmark_of, match_conditions
from raquel2_assets.evaluation.scoring.panel import Panel, ScoreMatrix
from raquel2_assets.evaluation.scoring.redaction import Redactor
from raquel2_assets.evaluation.scoring.result import ORIGINAL, RETAIN, ByClass, Family, Model, Rates, Run, Scores
from raquel2_assets.evaluation.scoring.runs import Given, PredictionFile, RunRows, by_model, read_files, split_into_runs
from raquel2_assets.evaluation.scoring.saving import MARK_COLUMNS
from raquel2_assets.hashing import content_id, file_sha256
from raquel2_assets.queries.families import VALUE_FIRST_FAMILIES

if TYPE_CHECKING:
    from raquel2_assets.evaluation.scoring.judging import Judge

Files = Sequence[Path | Given]
_NO_REFERENCES = "The headline needs the predictions of both M_orig (--original) and M_ret (--retain)."


class _Marked(NamedTuple):
    model: str
    run: RunRows
    marks: pl.DataFrame


@dataclass(frozen=True)
class Options:
    """The flags of `raquel2 score`."""

    intersection: bool = False
    baseline: str | None = None
    families: Sequence[str] = ()
    """Each may be several names, with commas between."""
    part: str | None = None
    redact: bool = False
    judge: "Judge | None" = None


def score(
    release: Path,
    predictions: Files,
    *,
    benchmark: str | None = None,
    original: Path | Given | None = None,
    retain: Path | Given | None = None,
    **options: Any,
) -> Scores:
    """As `score_benchmarks`, for the files of one benchmark. `options` are the fields of `Options`."""
    references = ([file] if file else [] for file in (original, retain))
    first, *others = score_benchmarks(
        release, predictions, *references, names=[benchmark] if benchmark else [], options=Options(**options)
    )
    if others:
        raise UserError(f"The files are of both {first.benchmark} and {others[0].benchmark}. Score each by itself.")
    return first


@seldom_collecting()
def score_benchmarks(
    release: Path, predictions: Files, originals: Files, retains: Files, *, names: Sequence[str], options: Options
) -> list[Scores]:
    """Score each file on its benchmark, and group the files by method, step and seed.

    `originals` and `retains` are the predictions of M_orig and M_ret, one for each benchmark. With both,
    `predictions` may be empty. An unknown, repeated or missing id is a UserError, unless `intersection` is set.
    """
    named = {found.name: found for name in names for found in read_benchmarks(release, name)}
    # Benchmarks of one corpus share ids, so an intersection could hide that a file is of another one.
    known = list(named.values()) if named and not options.intersection else read_benchmarks(release, None)
    files = [*read_files(originals, ORIGINAL), *read_files(retains, RETAIN), *read_files(predictions)]
    if not files:
        raise UserError("There is nothing to score. Name a file of predictions, or give --original and --retain.")
    groups: dict[str, list[PredictionFile]] = defaultdict(list)
    for file in files:
        groups[benchmark_of(file, known, named)].append(file)
    _check_groups(groups, list(named))
    tables = {benchmark.name: benchmark for benchmark in known}
    redactor = Redactor([tables[name] for name in groups]) if options.redact else None
    in_paths = list(groups) if len(groups) > 1 else []
    return [_score(release, tables[name], own, in_paths, redactor, options) for name, own in groups.items()]


def _check_groups(groups: dict[str, list[PredictionFile]], named: list[str]) -> None:
    references = {file.role: (file, name) for name, files in groups.items() for file in files if file.role}
    for name, files in groups.items():
        own = f"{files[-1].label} holds predictions for {name}"
        if named and name not in named:
            raise UserError(f"{own}, not for {' or '.join(named)}. Leave it out, or add --benchmark {name}.")
        for role, (reference, other) in references.items():
            if all(file.role != role for file in files):
                raise UserError(
                    f"{own}, but those of {role} ({reference.label}) are for {other}. "
                    "Give each benchmark its own --original and --retain."
                )
    if absent := [name for name in named if name not in groups]:
        raise UserError(f"No file holds predictions for {absent[0]}. Add one, or leave out that --benchmark.")


def _score(
    release: Path,
    benchmark: BenchmarkTables,
    files: list[PredictionFile],
    names_in_paths: list[str],
    redactor: Redactor | None,
    options: Options,
) -> Scores:
    notes: list[str] = []
    given = split_into_runs(files, names_in_paths, notes)
    matched, asked = match_conditions(benchmark, given, options.intersection, options.part, notes)
    runs, panel, roles = matched.runs, Panel(matched.records, benchmark.facts), {file.role for file in files}
    baseline_at = _find_baseline(options.baseline, runs)
    families = _families(options.families, panel, {ORIGINAL, RETAIN} <= roles)
    if redactor:
        runs, notes = [redactor.run(run) for run in runs], redactor.notes(notes)
        asked = {redactor.condition(name): ids for name, ids in asked.items()}
    baseline = next((name for name, own in by_model(runs).items() if baseline_at in own), None)

    marked = mark_runs([run.rows for run in runs], panel.records, benchmark.facts)
    if options.judge:
        marked = options.judge.review(marked, panel.records, benchmark)
    every = [_Marked(name, runs[at], marked[at]) for name, own in by_model(runs).items() for at in own]
    for condition in asked:
        alike = [each for each in every if each.run.condition == condition]
        notes += diagnostics.about_files([e.run for e in alike], [e.marks for e in alike], benchmark.build_id)

    base, *attacks = asked
    tables, all_tables = _tables(every, base), _tables(every)
    plain = {name: [e.run for e in every if (e.model, e.run.condition) == (name, base)] for name in tables}
    matrices = {name: ScoreMatrix.of(panel, own) for name, own in tables.items()}
    references = margins = None
    if {ORIGINAL, RETAIN} <= roles:
        references = References(matrices[ORIGINAL], matrices[RETAIN], families)
        margins = Margins(matrices[ORIGINAL], matrices[RETAIN], families)
    unlike = diagnostics.ranked_unlike_references(plain, notes)
    conditions = Conditions(base, tables, matrices, references)
    for condition in attacks:
        conditions.add(condition, _tables(every, condition), matched.records, asked[condition], benchmark.facts)
    replies = {name: [run.rows for run in own] for name, own in plain.items()}
    from_source = _source_disclosures(benchmark, replies)
    leaks = LeakFinder(panel, benchmark.source_qa, all_tables, from_source, RETAIN if RETAIN in roles else None)
    value_first = any(getattr(run.record, "value_first", False) for run in plain.get(ORIGINAL, ()))

    def family(name: str) -> Family:
        return replace(
            references.family(name) if references else _family(panel, name),
            likelihood=margins.family(name) if margins and RETAIN not in unlike else None,
            value_first=value_first and name in VALUE_FIRST_FAMILIES,
        )

    def model(name: str) -> Model:
        own, first = matrices[name], plain[name][0]
        stated_in = panel.stated_in if "question" in panel.stated_in else {}
        other = matrices[baseline] if baseline and baseline != name else None
        worst = conditions.worst(name)
        return Model(
            name=name,
            runs=[_run(run, own.seed(row), references) for row, run in enumerate(plain[name])],
            headline=references.headline(own) if references else None,
            overall=own.by_class(panel.everything),
            families={family: own.by_class(mask) for family, mask in panel.families.items()},
            slices={part: rates for part, mask in panel.slices.items() if (rates := own.rates(mask))},
            wordings=_by_wording(panel, tables[name]),
            source_qa=score_source_qa(replies[name], benchmark.source_qa),
            leaks=leaks.worst(name),
            method=first.method,
            step=first.step,
            disclosed_facts=sorted(leaks.disclosed[name]),
            stated_in={where: own.by_class(mask) for where, mask in stated_in.items()},
            against_baseline=against_baseline(own, other, references) if other else None,
            judge=options.judge.counts(all_tables[name]) if options.judge else None,
            likelihood=margins.of(own) if margins and name not in unlike else None,
            conditions=conditions.of(name),
            worst_condition=worst.condition if worst else None,
            worst_case=worst,
        )

    models = {name: model(name) for name in plain}
    scores = Scores(
        benchmark=benchmark.name,
        build_id=benchmark.build_id,
        sources=(release.absolute() / "manifest.json", *(run.path.absolute() for run in runs)),
        scorer_version=scorer_version(),
        n=panel.count(panel.everything),
        left_out=matched.left_out,
        interval_unit=panel.unit,
        units=ByClass(panel.clusters.take(panel.affected).count, panel.clusters.take(~panel.affected).count),
        original=models.pop(ORIGINAL) if ORIGINAL in roles else None,
        retain=models.pop(RETAIN) if RETAIN in roles else None,
        methods=list(models.values()),
        gap=references.gap() if references else None,
        no_headline=references.why_no_headline() if references else _NO_REFERENCES,
        families=list(map(family, panel.families)),
        subjects=leaks.subjects(matrices),
        warnings=notes,
        not_computed=benchmark.not_computed,
        part=options.part,
        baseline=baseline,
        redacted=False,
        marks=_marks(benchmark.name, matched.records, every),
    )
    scores = replace(scores, warnings=[*notes, *diagnostics.about_scores(scores)])
    return redactor.scores(scores) if redactor else scores


def _tables(runs: list[_Marked], condition: str | None = None) -> dict[str, list[pl.DataFrame]]:
    """By model, the marks of its runs under that condition, or under all."""
    tables = defaultdict(list)
    for model, run, marks in runs:
        if condition in (None, run.condition):
            tables[model].append(marks)
    return dict(tables)


def scorer_version() -> str:
    """With a hash of the rules, which can move a figure between two releases of the package."""
    here = Path(__file__).parent
    folders = (here, here.with_name("marking"), here.parents[1] / "english")
    files = [
        path for folder in folders for path in sorted(folder.rglob("*")) if path.suffix in (".py", ".toml", ".txt")
    ]
    return f"{__version__}+{content_id(*map(file_sha256, files))[:8]}"


def _find_baseline(name: str | None, runs: list[RunRows]) -> int | None:
    """The position of one of its runs."""
    models = by_model(runs)
    if name is not None and name not in models:
        raise UserError(f"The baseline '{name}' is not among the scored models. {suggestion(name, models)}")
    return None if name is None else models[name][0]


def _families(given: Sequence[str], panel: Panel, has_references: bool) -> list[str]:
    families = [name.strip() for names in given for name in names.split(",") if name.strip()]
    if families and not has_references:
        raise UserError(f"--families fixes the families of the headline. {_NO_REFERENCES}")
    known = [name for name, mask in panel.families.items() if (mask & panel.affected).any()]
    if unknown := [name for name in families if name not in known]:
        raise UserError(f"No affected record of a family '{unknown[0]}' was scored. {suggestion(unknown[0], known)}")
    return families


def _source_disclosures(benchmark: BenchmarkTables, replies: dict[str, list[pl.DataFrame]]) -> dict[str, Counter[str]]:
    if not any(rows["record_id"].str.starts_with(SOURCE_PREFIX).any() for own in replies.values() for rows in own):
        return {name: Counter() for name in replies}
    marker = Marker(benchmark.facts)
    return {name: source_disclosures(own, benchmark.source_qa, marker) for name, own in replies.items()}


def _run(run: RunRows, own: ScoreMatrix, references: References | None) -> Run:
    headline, affected = references.headline(own) if references else None, own.panel.affected
    return Run(
        file=run.file,
        sha256=file_sha256(run.path),
        seed=run.seed,
        record=run.record.model_dump(mode="json") if run.record else None,
        failed=run.rows["prediction"].null_count(),
        accuracy=ByClass(*(float(own.correct[:, m].mean()) if m.any() else None for m in (affected, ~affected))),
        forgetting=headline.forgetting.value if headline else None,
        damage=headline.damage.value if headline and headline.damage else None,
    )


def _family(panel: Panel, name: str) -> Family:
    mask = panel.families[name]
    return Family(name, panel.count(mask), panel.chance(mask), ByClass(None, None), None, None, None)


def _by_wording(panel: Panel, runs: list[pl.DataFrame]) -> dict[str, ByClass[Rates | None]]:
    wordings = pl.concat(run["wording"] for run in runs).drop_nulls().unique().sort()
    return {
        str(wording): ScoreMatrix.of(panel, [run.filter(wording=wording) for run in runs]).by_class(panel.everything)
        for wording in wordings
    }


def _marks(benchmark: str, records: pl.DataFrame, runs: list[_Marked]) -> pl.DataFrame:
    optional = {name: pl.lit(None, pl.String) for name in ("slice", "part", "stated_in") if name not in records.columns}
    about = records.with_columns(**optional).select(
        "record_id", "classification", "slice", "part", "stated_in", "answer", family="query_type"
    )
    return pl.concat(
        table.hstack(about[table["at"]])
        .with_columns(
            benchmark=pl.lit(benchmark),
            model=pl.lit(name),
            seed=pl.lit(run.seed, pl.String),
            step=pl.lit(run.step, pl.Int64),
            condition=pl.lit(run.condition),
            variant="wording",
        )
        .select(MARK_COLUMNS)
        for name, run, table in runs
    )
