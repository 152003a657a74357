# Copied into the data folder by the first build. The copy is yours to edit.
telemetry:
  enabled: false
nux:
  enabled: false
# Capturing a step's output would take the terminal from the progress bars.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
# A model stays loaded between the steps of a run, so the pool admits runs, not steps.
concurrency:
  pools:
    default_limit: 1
    granularity: run
