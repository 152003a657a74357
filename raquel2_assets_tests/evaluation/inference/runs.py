"""Reading what a run wrote."""

import json

from raquel2_assets.evaluation.predictions import run_record_path


def rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def replies(path):
    return [row["prediction"] for row in rows(path)]


def run_record(path):
    return json.loads(run_record_path(path).read_bytes())
