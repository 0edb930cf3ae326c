"""`foreach`, `while_loop` and `cond`, on arrays and in graphs."""
