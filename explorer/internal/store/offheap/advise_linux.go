package offheap

import "golang.org/x/sys/unix"

func adviseHuge(memory []byte) {
	_ = unix.Madvise(memory, unix.MADV_HUGEPAGE) // Small pages work too, only more slowly.
}

func discard(memory []byte) {
	_ = unix.Madvise(memory, unix.MADV_DONTNEED) // Otherwise the pages go back when the block is freed.
}
