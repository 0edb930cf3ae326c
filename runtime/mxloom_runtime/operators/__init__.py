"""The one operator table that imperative calls, autograd and executors share."""
