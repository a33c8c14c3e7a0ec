//go:build linux

package main

import (
	"math/bits"
	"time"

	"golang.org/x/sys/unix"
)

// randomAccess returns the nanoseconds that one read-modify-write takes at a random place in a table on huge pages.
// No address depends on what was read, so the cache misses overlap as far as the processor allows.
func randomAccess(size int) (float64, error) {
	table, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return 0, err
	}
	_ = unix.Madvise(table, unix.MADV_HUGEPAGE) // Where there are none, the search lacks them too.
	for i := range table {
		table[i] = 1
	}
	const accesses, multiplier = 1 << 25, 6364136223846793005
	began, random := time.Now(), uint64(1)
	for range accesses {
		random = random*multiplier + 1
		place, _ := bits.Mul64(random, uint64(size))
		table[place]++
	}
	return float64(time.Since(began).Nanoseconds()) / accesses, unix.Munmap(table)
}
