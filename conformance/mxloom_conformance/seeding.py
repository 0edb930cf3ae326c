"""Makes what Hypothesis draws depend on the seed alone."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from unittest import mock

from hypothesis.internal.conjecture import providers


@contextlib.contextmanager
def without_ambient_constants() -> Iterator[None]:
    """Hypothesis sometimes draws a number from the source of whatever modules are imported.

    It has no setting for that. A release that does it in another way is left as it is.
    """
    provider = getattr(providers, "HypothesisProvider", None)
    if not hasattr(provider, "_maybe_draw_constant"):
        yield
        return
    with mock.patch.object(provider, "_maybe_draw_constant", lambda *_, **__: None):
        yield
