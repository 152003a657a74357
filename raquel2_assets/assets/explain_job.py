"""`raquel2 explain` as a job, so that a look-up can be made from the UI."""

import re

import dagster as dg
from pydantic import Field

from raquel2_assets.assets.reporting import reporting
from raquel2_assets.assets.resources import BuildSettings
from raquel2_assets.assets.tracing import trace

_DESCRIPTION = (
    "From a record to its facts and their sentences, or from a fact or a QA row to the records that rest on it. "
    "Give the id in the Launchpad and launch: the run's log has the answer. It changes nothing."
)


class LookUp(dg.Config):
    id: str = Field(description="A record_id or a fact_id, in quotes; or qa:12 for a QA row.")
    benchmark: str = Field(default="", description="Needed where several benchmarks have the id.")


def explain_job(loaded: BuildSettings) -> dg.JobDefinition:
    @dg.op(description=_DESCRIPTION, out=dg.Out(dg.Nothing))
    def look_up(context: dg.OpExecutionContext, config: LookUp, settings: BuildSettings) -> None:
        settings, benchmark = settings.over(loaded), config.benchmark or None
        with reporting(context):
            lines = trace(settings.release, config.id, benchmark, [settings.data_folder], every_record=True)
        text = "\n".join(line.text for line in lines)
        context.log.info(text)
        # No text of the corpus can close a longer fence, and so none turns into links or images.
        fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
        context.add_output_metadata({"explanation": dg.MetadataValue.md(f"{fence}text\n{text}\n{fence}")})

    @dg.job(
        description=_DESCRIPTION,
        executor_def=dg.in_process_executor,
        config={"ops": {"look_up": {"config": {"id": "qa:0", "benchmark": ""}}}},
    )
    def explain() -> None:
        look_up()

    return explain
