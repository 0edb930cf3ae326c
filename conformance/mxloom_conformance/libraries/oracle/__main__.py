"""Started with the spec's folder and the scratch folder."""

import sys
from pathlib import Path

from mxloom_conformance.libraries.oracle.server import Server
from mxloom_generator.loader import load_library

Server(load_library(Path(sys.argv[1])), Path(sys.argv[2])).run()
