"""Fine-tuning the reference models: M_orig on all source QA, and M_ret on the retain rows."""
