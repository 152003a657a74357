"""From validated candidates to one table of facts."""
