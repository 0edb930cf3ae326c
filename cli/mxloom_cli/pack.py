"""`mxloom pack`."""

from __future__ import annotations

import os
import random
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from mxloom_cli.model_files import ModelError, reporting_errors
from mxloom_cli.terminal import as_text

_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".webp")
_IMAGES_AT_ONCE = 64

Entry = tuple[int, int, Path]
"""An image's id, its class and its file."""


def pack(
    folder: Annotated[
        Path, typer.Argument(exists=True, file_okay=False, help="Has a folder for each class.")
    ],
    prefix: Annotated[Path, typer.Argument(help="What comes before .rec, .idx and .lst.")],
    resize: Annotated[
        int | None, typer.Option(min=1, help="Give each image's shorter side this length.")
    ] = None,
    quality: Annotated[int, typer.Option(min=1, max=100, help="Of the resized JPEGs.")] = 95,
    shuffle: Annotated[bool, typer.Option(help="Mix the classes, always in the same way.")] = True,
) -> None:
    """Pack a folder of images into a record file, with an index and a list."""
    with reporting_errors():
        files = _image_files(folder)
        classes = sorted({_class_of(file) for file in files})
        numbers = {name: number for number, name in enumerate(classes)}
        entries = [(key, numbers[_class_of(file)], file) for key, file in enumerate(files)]
        if shuffle:
            random.Random(0).shuffle(entries)
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".mxloom-pack-", dir=prefix.parent) as scratch:
            _write(Path(scratch), folder, entries, resize, quality)
            for suffix in ("lst", "idx", "rec"):
                Path(scratch, suffix).replace(f"{prefix}.{suffix}")
    for name, number in numbers.items():
        print(f"{number}\t{as_text(name)}")
    print(as_text(f"{prefix}.rec: {len(entries)} images in {len(classes)} classes"))


def _class_of(file: Path) -> str:
    return file.parts[0] if file.parts[1:] else "."


def _image_files(folder: Path) -> list[Path]:
    def below(path: Path) -> Iterator[Path]:
        for each in sorted(path.iterdir()):
            if each.name.startswith("."):
                continue
            if each.is_dir() and not path.resolve().is_relative_to(each.resolve()):
                yield from below(each)
            elif each.suffix.lower() in _SUFFIXES:
                yield each.relative_to(folder)

    if not (files := list(below(folder))):
        raise ModelError(f"{folder} has no file that ends in {', '.join(_SUFFIXES)}")
    for file in (file for file in files if set(str(file)) & set("\t\n\r")):
        raise ModelError(f"the name {str(file)!r} has a tab or a line break, which a list cannot")
    return files


def _record(folder: Path, resize: int | None, quality: int, entry: Entry) -> bytes:
    import mxloom as mx

    key, label, file = entry
    header = mx.recordio.IRHeader(0, label, key, 0)
    # Decoded even when it is stored as it is, so that a damaged image stops this and no training.
    image = mx.image.imread(folder / file, to_rgb=False)
    if resize is None:
        return mx.recordio.pack(header, (folder / file).read_bytes())
    return mx.recordio.pack_img(header, mx.image.resize_short(image, resize, 9), quality)


def _write(to: Path, folder: Path, entries: list[Entry], resize: int | None, quality: int) -> None:
    import mxloom as mx

    writer = mx.recordio.MXIndexedRecordIO(to / "idx", to / "rec", "w")
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for start in range(0, len(entries), _IMAGES_AT_ONCE):
            some = entries[start : start + _IMAGES_AT_ONCE]
            records = pool.map(partial(_record, folder, resize, quality), some)
            for (key, _, _), record in zip(some, records, strict=True):
                writer.write_idx(key, record)
    writer.close()
    lines = (b"%d\t%d\t%b\n" % (key, label, bytes(file)) for key, label, file in entries)
    (to / "lst").write_bytes(b"".join(lines))
