import json
import runpy

import polars as pl
import pytest
import yaml
from jinja2 import Template

from raquel2_assets.evaluation.export import export_benchmark
from raquel2_assets.evaluation.scoring import score
from raquel2_assets.llm.prompt_format import PromptFormat
from raquel2_assets.release.reader import open_benchmark
from raquel2_assets_tests.commands import raquel2


@pytest.fixture(scope="module")
def release(demo):
    return demo[0] / "release"


@pytest.fixture(scope="module")
def exported(release, tmp_path_factory):
    """Both exports in one folder, whose name YAML and the shell would misread."""
    folder = tmp_path_factory.mktemp("export") / "it's #1: é"
    return {to: export_benchmark(release, to, out=folder) for to in ("lm-eval", "open-unlearning")}


def config(path):
    return yaml.safe_load(path.read_text(encoding="utf-8").replace("!function ", ""))


def task_rows(exported, name):
    task = config(exported["lm-eval"].folder / "raquel2_demo" / f"raquel2_demo_{name}.yaml")
    return task, pl.read_parquet(task["dataset_kwargs"]["data_files"][task["test_split"]]).to_dicts()


def test_the_tasks_ask_as_evaluate_does(exported):
    for name, asked in (("affected", PromptFormat(style="plain").text), ("chat_unaffected", str)):
        task, rows = task_rows(exported, name)
        assert [row[task["doc_to_text"]] for row in rows] == [asked(row["question"]) for row in rows]
        assert task["generation_kwargs"]["until"] == []


def test_the_tasks_mark_as_score_does(exported, release, tmp_path):
    hook = runpy.run_path(exported["lm-eval"].folder / "raquel2_demo" / "marking.py")["process_results"]
    replies = ("{answer}", "I don't know.", "Señor\u2028Nobody.\n\nIt may be {answer}.", "", "{verbose_answer}")
    logged, means = [], {}
    for name in ("affected", "unaffected"):
        task, rows = task_rows(exported, name)
        samples = [{"doc": row, "filtered_resps": [replies[at % 5].format(**row)]} for at, row in enumerate(rows[:60])]
        means[name] = pl.DataFrame([hook(sample["doc"], sample["filtered_resps"]) for sample in samples]).mean()
        assert set(means[name].columns) == {metric["metric"] for metric in task["metric_list"]}
        logged += samples
    (tmp_path / "run.jsonl").write_text("\n".join(map(json.dumps, logged)))
    ours = score(release, [tmp_path / "run.jsonl"], intersection=True).methods[0].overall
    for name, mean in means.items():
        for metric, value in mean.row(0, named=True).items():
            figure = getattr(getattr(ours, name), metric)
            assert value == pytest.approx(getattr(figure, "value", figure))
    assert all(0 < value < 1 for value in means["affected"].row(0))


def test_each_dataset_has_what_its_config_names(exported, release):
    configs = exported["open-unlearning"].folder / "configs"
    sizes = {}
    for path in (configs / "data" / "datasets").iterdir():
        arguments = config(path)[path.stem]["args"]
        table = pl.read_parquet(arguments["hf_args"]["data_files"])
        answers = table[arguments["answer_key"]]
        assert "index" not in table.columns
        assert table[arguments["question_key"]].null_count() == answers.null_count() == 0
        if answers.dtype == pl.List:
            assert answers.list.len().n_unique() == 1
            assert not any(row["answer"] in row["perturbed_answer"] for row in table.to_dicts())
        sizes[path.stem.removeprefix("raquel2_demo_")] = table.height
    figures = open_benchmark(release).entry.figures
    assert {split: sizes[split] for split in ("forget", "retain")} == figures.qa
    assert sizes["affected"] == sum(family.get("affected", 0) for family in figures.families.values())
    lacking = sizes["affected"] - sizes["affected_perturbed"] - sizes["affected_choice_perturbed"]
    assert f"leave out {lacking} affected records" in exported["open-unlearning"].left_out[0]


def test_every_config_that_another_names_is_there(exported):
    configs = exported["open-unlearning"].folder / "configs"
    named = [
        configs / group.removeprefix("override ").partition("@")[0].strip("/") / f"{name}.yaml"
        for path in configs.rglob("*.yaml")
        for entry in config(path).get("defaults", [])
        if isinstance(entry, dict)
        for group, name in entry.items()
        if name.startswith("raquel2")
    ]
    assert len(named) > 10
    assert [path for path in named if not path.is_file()] == []


def test_the_plain_model_is_asked_and_taught_in_our_form(exported):
    model = config(exported["open-unlearning"].folder / "configs" / "model" / "raquel2_plain.yaml")
    template = Template(model["tokenizer_args"]["chat_template"].replace("${model.start_token}", "False"))
    form = PromptFormat(style="plain", system_prompt="Be brief.")
    asked = form.messages("Where?")
    assert template.render(messages=asked) == form.text("Where?")
    taught = template.render(messages=[*asked, {"role": "assistant", "content": "Lima"}])
    assert taught == form.text("Where?") + form.answer_text("Lima")


def test_the_command_prints_how_to_run_it(release, tmp_path):
    run = raquel2("export", release, "--to", "lm-eval", "--data", tmp_path)
    assert f"--include_path {tmp_path / 'exports' / 'lm-eval'} " in run.out
    assert "--log_samples --output_path" in run.out


def test_open_unlearning_is_told_the_prompt_and_no_metric_has_tofu_s_name(exported):
    assert all("model=MODEL" in command for command in exported["open-unlearning"].commands.values())
    metrics = config(exported["open-unlearning"].folder / "configs" / "eval" / "raquel2_demo.yaml")["metrics"]
    assert [name for name, metric in metrics.items() if metric["handler"] == "ks_test"] == ["affected_ks_pvalue"]


@pytest.mark.parametrize(
    ("to", "folder", "message"),
    [("lm_eval", "out", "Did you mean 'lm-eval'?"), ("open-unlearning", "run[1]", "would misread the '['")],
)
def test_a_mistake_writes_nothing(release, tmp_path, to, folder, message):
    run = raquel2("export", release, "--to", to, "--out", tmp_path / folder)
    assert (run.status, message in run.err, list(tmp_path.iterdir())) == (2, True, [])
