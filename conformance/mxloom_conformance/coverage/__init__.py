"""Coverage: a full run must exercise every rule, and everything that the spec lets a user write."""

from mxloom_conformance.coverage.gaps import NEED_SEVERAL_RANKS, report_gaps
from mxloom_conformance.coverage.goals import library, members

__all__ = ["NEED_SEVERAL_RANKS", "library", "members", "report_gaps"]
