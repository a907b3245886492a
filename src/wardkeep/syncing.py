"""Makes what was written outlast a power cut."""

import os
import sys


def sync_to_drive(descriptor: int) -> None:
    if sys.platform == "darwin":
        import fcntl

        # There, a plain sync stops at the drive's cache.
        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
        except OSError:  # Some file systems lack it.
            os.fsync(descriptor)
    else:
        os.fsync(descriptor)
