"""Several files as one archive, so that they are one upload."""

import tarfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from tempfile import TemporaryFile

from django.core.files import File


@contextmanager
def bundled(files: Sequence[File]) -> Iterator[File]:
    with TemporaryFile() as bundle:
        with tarfile.open(fileobj=bundle, mode="w") as archive:
            for file in files:
                entry = tarfile.TarInfo(file.name or "file")
                entry.size = file.size
                archive.addfile(entry, file)
        bundle.seek(0)
        yield File(bundle, f"{len(files)} files")
