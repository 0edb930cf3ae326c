"""The SHA-1 of each published file of embeddings, and of the archive that it comes in."""

from importlib import resources

_LINES = resources.files(__package__).joinpath("checksums.txt").read_text("utf-8").splitlines()


def _table(is_glove: bool, suffix: str) -> dict[str, str]:
    entries = ((name, checksum) for checksum, name in map(str.split, _LINES))
    return {n: c for n, c in entries if n.endswith(suffix) and n.startswith("glove.") == is_glove}


GLOVE_FILES, GLOVE_ARCHIVES = _table(True, ".txt"), _table(True, ".zip")
FASTTEXT_FILES, FASTTEXT_ARCHIVES = _table(False, ".vec"), _table(False, ".zip")
