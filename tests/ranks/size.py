"""Says what a rank has been given."""

import os
import sys

import mxloom as mx

ranks, cores = mx.kv.create("dist_sync").num_workers, len(os.sched_getaffinity(0))
sys.stdout.write(f"{ranks} ranks, {cores} cores, Slurm job {os.environ.get('SLURM_JOBID')}\n")
