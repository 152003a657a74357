"""Recomputing every label and hash of a release."""

from raquel2_assets.release.verify.run import Finding, verify_release

__all__ = ["Finding", "verify_release"]
