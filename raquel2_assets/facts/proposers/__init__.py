"""Each proposer turns rows into candidate facts, and changes nothing else."""
