"""`mxloom doctor PATH`: reads a folder of scripts and models, and runs none of them."""
