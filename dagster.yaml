# Dagster's own commands read this when they are run here with no DAGSTER_HOME.
telemetry:
  enabled: false
nux:
  enabled: false
