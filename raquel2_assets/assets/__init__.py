"""The asset graph. This is the only code that knows Dagster."""
