package cycles

const (
	pageBits = 16
	pageSize = 1 << pageBits
)

// column is an array that grows by pages, so that growing never copies it or doubles its memory.
type column[T any] struct {
	pages [][]T
	size  uint32
}

func (c *column[T]) at(i uint32) T { return c.pages[i>>pageBits][i&(pageSize-1)] }

func (c *column[T]) push(item T) {
	page := int(c.size >> pageBits)
	if page == len(c.pages) {
		// The first page starts empty, since most graphs are small.
		c.pages = append(c.pages, make([]T, 0, min(page, 1)*pageSize))
	}
	c.pages[page] = append(c.pages[page], item)
	c.size++
}

// stateSet is a set of states, one bit each. The zero value is empty.
type stateSet []uint64

func (b stateSet) has(state uint32) bool {
	return int(state>>6) < len(b) && b[state>>6]&(1<<(state&63)) != 0
}

func (b *stateSet) add(state uint32) {
	for int(state>>6) >= len(*b) {
		*b = append(*b, 0)
	}
	(*b)[state>>6] |= 1 << (state & 63)
}

// remove takes out a state that was added.
func (b stateSet) remove(state uint32) { b[state>>6] &^= 1 << (state & 63) }

func (b stateSet) lacks(state uint32) bool { return !b.has(state) }

func anyState(uint32) bool { return true }
