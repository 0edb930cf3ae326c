"""A driver that calls the Python library itself, and so says what each binding must answer.

It follows the spec's manual, and shares no code with the ABI layer.
"""

CLASS_OF = "oracle:class_of"
"""A call beyond the spec: the name of an object's class, or null if the spec has none."""
MISFIT = "oracle:misfit"
"""The kind of error for a result that is not of the spec's type."""
FORBIDDEN = "oracle:forbidden"
"""The kind of error for a call that tried to reach outside its scratch folder."""
UNUSABLE = "oracle:unusable"
"""The kind of error for a call that is too slow or too large, or that exits."""
