"""Build machine-unlearning benchmarks whose labels are computed by SQL."""

import os

__version__ = "0.1.0"

# A corpus may be personal data. These libraries read their switches on import, so they are set first.
os.environ.update(
    DAGSTER_DISABLE_TELEMETRY="1",
    DO_NOT_TRACK="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_UPDATE_DOWNLOAD_COUNTS="0",
    VLLM_NO_USAGE_STATS="1",
)
