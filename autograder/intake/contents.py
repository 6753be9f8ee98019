"""A submission's files, of which only a few megabytes are held in memory."""

import io
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import BinaryIO

IN_MEMORY_BYTES = 4 * 2**20


class Contents(Mapping[str, bytes]):
    """File contents by name. One that is given as a path is read each time it is asked for."""

    def __init__(self, files: Mapping[str, bytes | Path] | None = None) -> None:
        known = files.places if isinstance(files, Contents) else files
        self.places: dict[str, bytes | Path] = dict(known or {})

    def __getitem__(self, name: str) -> bytes:
        place = self.places[name]
        return place.read_bytes() if isinstance(place, Path) else place

    def __iter__(self) -> Iterator[str]:
        return iter(self.places)

    def __len__(self) -> int:
        return len(self.places)

    def __contains__(self, name: object) -> bool:
        return name in self.places

    def size(self, name: str) -> int:
        place = self.places[name]
        return place.stat().st_size if isinstance(place, Path) else len(place)

    def open(self, name: str) -> BinaryIO:
        place = self.places[name]
        return place.open("rb") if isinstance(place, Path) else io.BytesIO(place)

    def head(self, name: str, size: int = 1000) -> bytes:
        with self.open(name) as stream:
            return stream.read(size)

    def without(self, names: list[str]) -> Contents:
        unwanted = set(names)
        return Contents({name: at for name, at in self.places.items() if name not in unwanted})
