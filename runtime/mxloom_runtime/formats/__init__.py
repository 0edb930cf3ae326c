"""The file formats that mxloom reads and writes."""
