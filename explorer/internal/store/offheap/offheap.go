// Package offheap allocates large pointer-free arrays outside the garbage collector's sight, on huge pages where the
// system offers them. Such memory is returned at once when freed, and does not raise the collector's target.
package offheap

import (
	"fmt"
	"sync/atomic"
	"unsafe"
)

// HugePage is the size of a huge page. A block that is a multiple of it wastes nothing.
const HugePage = 2 << 20

// smallest is the least block, in words, that is worth a system call.
const smallest = 8 << 10

var inUse atomic.Int64

// InUse returns the bytes that the process has mapped through this package.
func InUse() uint64 { return uint64(inUse.Load()) }

// Block is a zeroed array. The zero Block is empty.
type Block struct {
	Words   []uint64
	mapping []byte
}

// Alloc returns a block of so many words. A small one comes from the heap.
func Alloc(words int) (Block, error) {
	if words < smallest {
		return Block{Words: make([]uint64, words)}, nil
	}
	mapping, aligned, err := reserve(8 * words)
	if err != nil {
		return Block{}, fmt.Errorf("the system refused %d bytes: %w", 8*words, err)
	}
	inUse.Add(int64(8 * words))
	return Block{Words: unsafe.Slice((*uint64)(unsafe.Pointer(&aligned[0])), words), mapping: mapping}, nil
}

// Discard gives the block's first huge pages back early, where the system can. What they held is lost.
func (b *Block) Discard(pages int) {
	if pages > 0 {
		discard(unsafe.Slice((*byte)(unsafe.Pointer(&b.Words[0])), 8*len(b.Words))[:pages*HugePage])
	}
}

// Free returns the memory, and empties the block. Nothing may refer to its words afterwards.
func (b *Block) Free() {
	if b.mapping != nil {
		inUse.Add(-int64(8 * len(b.Words)))
		release(b.mapping)
	}
	*b = Block{}
}

// OnHugePages returns a zeroed array of the collector's, for a large table that has no owner to free it.
func OnHugePages(words int) []uint64 {
	table := make([]uint64, words)
	if memory := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(table))), 8*words); len(memory) >= 2*HugePage {
		memory = memory[-uintptr(unsafe.Pointer(&memory[0]))%HugePage:]
		adviseHuge(memory[:len(memory)/HugePage*HugePage])
	}
	return table
}
