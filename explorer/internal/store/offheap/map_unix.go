//go:build unix

package offheap

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// reserve maps memory. Huge pages need an aligned address, so it maps one more, which is never touched.
func reserve(size int) (mapping, aligned []byte, err error) {
	slack := 0
	if size >= HugePage {
		slack = HugePage
	}
	mapping, err = unix.Mmap(-1, 0, size+slack, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil || slack == 0 {
		return mapping, mapping, err
	}
	aligned = mapping[-uintptr(unsafe.Pointer(&mapping[0]))%HugePage:][:size]
	adviseHuge(aligned)
	return mapping, aligned, nil
}

func release(mapping []byte) {
	_ = unix.Munmap(mapping) // It fails only on an address that was not mapped.
}
