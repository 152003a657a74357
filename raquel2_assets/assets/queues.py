"""The names by which a run and its workers find each other."""

BROKER_VARIABLE = "RAQUEL2_BROKER"
CPU_QUEUE, GPU_QUEUE = "dagster", "gpu"
ON_A_GPU = {"dagster-celery/queue": GPU_QUEUE}
"""The `op_tags` of an asset that loads a model."""
