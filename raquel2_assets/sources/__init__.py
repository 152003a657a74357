"""Files and the hub become QA rows, with quality flags."""
