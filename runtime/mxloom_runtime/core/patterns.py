"""Regular expressions that users give."""

import re

from mxloom_runtime.core.errors import BadValueError


def compile_pattern(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except re.error as error:
        raise BadValueError(f"'{pattern}' is no regular expression: {error}") from None
