"""What the rules predict, in plain NumPy. Nothing here knows of drivers or of the runtime."""
