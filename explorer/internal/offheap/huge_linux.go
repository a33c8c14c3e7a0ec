package offheap

import "golang.org/x/sys/unix"

func adviseHuge(memory []byte) {
	_ = unix.Madvise(memory, unix.MADV_HUGEPAGE) // Small pages work too, only more slowly.
}
