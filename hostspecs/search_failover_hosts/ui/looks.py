"""The chosen language and theme. A browser would forget them, as the page's port changes at each launch."""

from contextlib import suppress
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel

from search_failover_hosts.writing import write_atomically


class Looks(BaseModel):
    lang: Literal["en", "zh"] | None = None
    theme: Literal["light", "dark"] | None = None

    @classmethod
    def read(cls, file: Path) -> Self:
        with suppress(OSError, ValueError):
            return cls.model_validate_json(file.read_bytes())
        return cls()

    def save(self, file: Path) -> None:
        """Adds these choices to those made before, if the folder can be written."""
        merged = self.read(file).model_copy(update=self.model_dump(exclude_none=True))
        with suppress(OSError):
            write_atomically(file, merged.model_dump_json(exclude_none=True).encode())
