"""On PYTHONPATH, this takes from each process what Windows lacks or refuses."""

import errno
import fcntl
import os
from pathlib import Path

for name in "nice", "O_DIRECTORY", "killpg", "setsid", "mkfifo":
    if hasattr(os, name):
        delattr(os, name)

_open, _fsync = os.open, os.fsync


def open_no_folder(path, *arguments, **options):
    if Path(os.fsdecode(path)).is_dir():
        raise PermissionError(errno.EACCES, "Permission denied", path)
    return _open(path, *arguments, **options)


def fsync_if_writable(descriptor):
    if fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY:
        raise OSError(errno.EBADF, "Bad file descriptor")
    _fsync(descriptor)


os.open, os.fsync = open_no_folder, fsync_if_writable
