"""`python -m mxloom_cli` is the `mxloom` command."""

from mxloom_cli.main import main

main()
