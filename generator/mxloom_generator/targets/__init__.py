"""One package for each kind of output. Each has `render(library)`, which yields its files."""
