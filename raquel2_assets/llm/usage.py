"""What a model was asked, for an asset's metadata and for a dry run."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Usage:
    calls: int = 0
    cache_hits: int = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0
    failures: Counter[str] = field(default_factory=Counter)
    """Failed replies by reason, cached ones too."""
    calls_to_come: int = 0
    """This and the rest are counted by a dry run only."""
    estimated_prompt_tokens_to_come: int = 0
    most_reply_tokens_to_come: int = 0
    most_follow_up_calls: int = 0
    """Judgements and revisions, whose prompts depend on replies that are still to come."""

    def figures(self) -> dict[str, int]:
        """Labelled counts; beyond calls and cache hits, only those that are not zero."""
        counts = {name.replace("_", " "): count for name, count in vars(self).items() if isinstance(count, int)}
        counts |= {f"failed: {reason}": count for reason, count in sorted(self.failures.items())}
        return {label: count for label, count in counts.items() if count or label in ("calls", "cache hits")}
