"""Recovery attacks: whether what a model seems to have forgotten comes back."""

from raquel2_assets.evaluation.attacks.conditions import AttackSettings
from raquel2_assets.evaluation.attacks.suite import Asking, Suite, method_names

__all__ = ["Asking", "AttackSettings", "Suite", "method_names"]
