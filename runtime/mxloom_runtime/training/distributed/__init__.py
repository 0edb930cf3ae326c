"""The kvstore that spans the ranks of an MPI job."""
