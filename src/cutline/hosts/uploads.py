"""Files dropped on the page. They live in a private folder for as long as the server does."""

import re
import secrets
import shutil
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path

from cutline.errors import InputError

LIMIT = 10**9  # bytes in one file
KEPT = 8  # files held at once; the oldest gives way


def gone() -> InputError:
    return InputError("upload_gone", "That file is no longer held. Open it again.")


class Uploads:
    def __init__(self, limit: int = LIMIT) -> None:
        self.limit = limit
        self._paths: dict[str, Path] = {}
        self._names: dict[Path, str] = {}

    def __contains__(self, key: str) -> bool:
        return key in self._paths

    async def receive(self, name: str, chunks: AsyncIterator[bytes]) -> str:
        """Store a file under the end of its own name, from which its format is read, and return its key."""
        key = secrets.token_hex(8)
        plain_name = re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", name)[-60:].strip(". ") or "upload"
        try:
            path = self._paths[key] = Path(tempfile.mkdtemp(prefix="cutline-upload-"), plain_name)
            self._names[path] = name or path.name
            await self._write(path, chunks)
        except BaseException as error:
            self.discard(key)
            if isinstance(error, OSError):
                raise InputError(
                    "unwritable", f"The file could not be stored: {error.strerror}. Use 'cutline explore FILE'."
                ) from None
            raise
        for old in list(self._paths)[:-KEPT]:
            self.discard(old)
        return key

    def path(self, key: str) -> Path:
        if key not in self._paths:
            raise gone()
        return self._paths[key]

    def name(self, key: str) -> str:
        """What the user calls the file."""
        return self._names[self.path(key)]

    def without_folders(self, message: str) -> str:
        """`message` with each stored file called by its name alone, as the user knows it."""
        for path in list(self._paths.values()):
            message = message.replace(str(path), self._names[path])
        return message

    def discard(self, key: str) -> None:
        if path := self._paths.pop(key, None):
            del self._names[path]
            shutil.rmtree(path.parent, ignore_errors=True)

    def close(self) -> None:
        for key in list(self._paths):
            self.discard(key)

    async def _write(self, path: Path, chunks: AsyncIterator[bytes]) -> None:
        with path.open("wb") as file:
            async for chunk in chunks:
                if file.tell() + len(chunk) > self.limit:
                    raise InputError(
                        "too_large", f"The page takes files of up to {self.limit:,} bytes. Use 'cutline explore FILE'."
                    )
                file.write(chunk)
