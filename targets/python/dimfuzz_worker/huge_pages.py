"""Makes forks cheaper. Each copies the page tables of its parent, and frees them as it exits."""

import contextlib
import ctypes

#: From Linux 6.1 on. Older kernels reject it, which does no harm.
MADV_COLLAPSE = 25


def move_heap_to_huge_pages() -> None:
    """A huge page needs one entry of a page table in place of 512. A write still copies only 4 kB of it."""
    madvise = ctypes.CDLL(None).madvise
    madvise.argtypes = (ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int)
    for start, end in _heap_ranges():
        madvise(start, end - start, MADV_COLLAPSE)


def _heap_ranges() -> list[tuple[int, int]]:
    ranges = []
    with contextlib.suppress(OSError), open("/proc/self/maps", "rb") as maps:
        for addresses, access, _offset, _device, _inode, *name in map(bytes.split, maps):
            if access == b"rw-p" and name in ([], [b"[heap]"]):
                start, end = addresses.split(b"-")
                ranges.append((int(start, 16), int(end, 16)))
    return ranges
