package tables

import (
	"math/bits"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/recount-checker/recount/model/kernel"
)

// list is an append-only array of immutable items. Readers take no lock; writers hold their owner's.
type list[T any] struct {
	items  atomic.Pointer[[]T]
	length atomic.Uint32
}

func (l *list[T]) at(index uint32) T { return (*l.items.Load())[index] }

// add returns the index of the first item added.
func (l *list[T]) add(added ...T) uint32 {
	index := l.length.Load()
	var items []T
	if old := l.items.Load(); old != nil {
		items = *old
	}
	if needed := int(index) + len(added); needed > len(items) {
		grown := make([]T, max(4, needed+needed/2))
		copy(grown, items)
		l.items.Store(&grown)
		items = grown
	}
	copy(items[index:], added)
	l.length.Add(uint32(len(added)))
	return index
}

// row maps small integers to small integers. Readers take no lock; writers hold their owner's.
type row struct {
	// header is followed by the cells, whose number it holds above the number in use. A slice would cost a further cache miss.
	header atomic.Pointer[atomic.Uint64]
}

func (r *row) cells() (cells []atomic.Uint64, used uint32) {
	header := r.header.Load()
	if header == nil {
		return nil, 0
	}
	sizes := header.Load()
	return unsafe.Slice(header, sizes>>32+1)[1:], uint32(sizes)
}

// find returns the cell that holds a key, or would. A cell holds key+1 above its value, so that zero is empty.
func find(cells []atomic.Uint64, key uint32) (cell *atomic.Uint64, content uint64) {
	for at, _ := bits.Mul32(key*0x9E3779B1, uint32(len(cells))); ; at++ {
		if int(at) == len(cells) {
			at = 0
		}
		if content = cells[at].Load(); uint32(content>>32) == key+1 || content == 0 {
			return &cells[at], content
		}
	}
}

func (r *row) get(key uint32) (uint32, bool) {
	cells, _ := r.cells()
	if cells == nil {
		return 0, false
	}
	_, content := find(cells, key)
	return uint32(content), content != 0
}

// put keeps an earlier value of the key. It returns the number of bytes by which the row grew.
func (r *row) put(key, value uint32) (grown int) {
	if _, known := r.get(key); known {
		return 0
	}
	cells, used := r.cells()
	if int(used+1)*4 > len(cells)*3 {
		larger := make([]atomic.Uint64, max(4, 2*(len(cells)+1)))
		for i := range cells {
			if content := cells[i].Load(); content != 0 {
				cell, _ := find(larger[1:], uint32(content>>32)-1)
				cell.Store(content)
			}
		}
		larger[0].Store(uint64(len(larger)-1)<<32 | uint64(used))
		r.header.Store(&larger[0])
		cells, grown = larger[1:], 8*(len(larger)-len(cells))
	}
	cell, _ := find(cells, key)
	cell.Store(uint64(key+1)<<32 | uint64(value))
	r.header.Load().Add(1)
	return grown
}

// interner numbers distinct keys from 0, and keeps an item for each.
type interner[T any] struct {
	mu      sync.Mutex
	numbers map[kernel.Value]uint32
	list[T]
}

func (n *interner[T]) find(key kernel.Value) (uint32, bool) {
	n.mu.Lock()
	number, known := n.numbers[key]
	n.mu.Unlock()
	return number, known
}

// intern returns the number of a key. For a new key it calls create, which gives the item and its size in bytes.
func (n *interner[T]) intern(c *Evaluator, key kernel.Value, create func() (T, int)) uint32 {
	if number, known := n.find(key); known {
		return number
	}
	c.Order()
	item, bytes := create()
	n.mu.Lock()
	defer n.mu.Unlock()
	number, known := n.numbers[key]
	if !known {
		if n.numbers == nil {
			n.numbers = map[kernel.Value]uint32{}
		}
		number = n.add(item)
		n.numbers[key] = number
		const overhead = 64 // A place in the map and one in the list.
		c.t.Charge(bytes + overhead)
	}
	return number
}

// remember stores a memo entry in a row that belongs to one of the interner's items.
func (n *interner[T]) remember(c *Evaluator, r *row, key, value uint32) uint32 {
	n.mu.Lock()
	grown := r.put(key, value)
	n.mu.Unlock()
	if grown > 0 {
		c.t.Charge(grown)
	}
	return value
}
