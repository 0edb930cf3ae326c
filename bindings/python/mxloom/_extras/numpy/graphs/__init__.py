"""The functions that may have no array among their arguments, as `sym` offers them."""
