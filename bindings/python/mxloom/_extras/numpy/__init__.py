"""NumPy mode's front end, written once for arrays and symbols."""
