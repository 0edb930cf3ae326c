"""An ordinary Python package, which knows nothing of mxloom."""

from orchard._growing import *  # noqa: F403
from orchard._sums import *  # noqa: F403
