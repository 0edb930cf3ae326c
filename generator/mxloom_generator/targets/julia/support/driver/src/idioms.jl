
# What a plug-in replaces, to drive the forms that it adds.

"The function that makes a call. It may change the positional arguments to suit that."
idiomatic_target!(key, target, receiver, positional, keywords) = target

"Throws if another form of the call disagrees with its result."
check_idioms(target, receiver, result) = nothing

const REHEARSAL = """
{"type": "call", "function": "base.deep_copy", "args": {"value": [1, {"map": [["a", {"float": "3fe0000000000000"}]]}]}}
{"type": "return", "value": null}
"""
