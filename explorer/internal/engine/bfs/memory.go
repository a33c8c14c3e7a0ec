package bfs

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/recount-checker/recount/explorer/internal/store/offheap"
	"github.com/recount-checker/recount/explorer/internal/store/tables"
)

// memoryBudget keeps a search within its memory.
type memoryBudget struct {
	tables *tables.Tables
	// limit is zero if there is none.
	limit uint64
	held  atomic.Int64
}

func (l *memoryBudget) used() uint64 { return uint64(l.held.Load()) + l.tables.Bytes() }

func (l *memoryBudget) exceeded(more uint64) bool { return l.limit > 0 && l.used()+more > l.limit }

// Reserve implements visited.Account.
func (l *memoryBudget) Reserve(bytes int) bool {
	if l.held.Add(int64(bytes)); l.exceeded(0) {
		l.Release(bytes)
		return false
	}
	return true
}

// Release implements visited.Account.
func (l *memoryBudget) Release(bytes int) { l.held.Add(-int64(bytes)) }

// chunkWords is the size of a chunk, which is the unit of work. It keeps a chunk's successors in the processor's cache.
const chunkWords = 2048

// chunkRoom has room for the arrivals too.
const chunkRoom = chunkWords + chunkWords/8

// chunk holds packed states of one width.
type chunk struct {
	width int
	words []uint64
	// arrivals holds the footprint of the step that queued each state. It may be nil.
	arrivals []uint8
}

// frontier is the states of one level.
type frontier struct {
	chunks []chunk
	count  uint64
}

// take moves another frontier's states into p.
func (p *frontier) take(other *frontier) {
	p.chunks, p.count = append(p.chunks, other.chunks...), p.count+other.count
	other.chunks, other.count = other.chunks[:0], 0
}

// pool cuts chunks from slabs, and reuses them.
type pool struct {
	budget *memoryBudget
	mu     sync.Mutex
	slabs  []offheap.Block
	words  int
	spare  []chunk
}

// get never refuses, since a state that is in the visited set must be queued too. Workers watch the budget instead.
func (p *pool) get(width int) chunk {
	if width > chunkWords {
		p.budget.held.Add(int64(8 * width))
		return chunk{width: width, words: make([]uint64, 0, width)}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.spare) == 0 {
		p.addSlab()
	}
	c := p.spare[len(p.spare)-1]
	p.spare, c.width = p.spare[:len(p.spare)-1], width
	return c
}

func (p *pool) addSlab() {
	size := min(max(1, p.words/chunkRoom/2)*chunkRoom, offheap.HugePage/8)
	if limit := p.budget.limit; limit > 0 {
		const share = 32 * 8 * chunkRoom // A slab passes the limit by a 32nd at most.
		size = min(size, int(1+limit/share)*chunkRoom)
	}
	slab, err := offheap.Alloc(size)
	if err != nil {
		size = chunkRoom
		slab.Words = make([]uint64, size)
	}
	p.slabs, p.words = append(p.slabs, slab), p.words+size
	p.budget.held.Add(int64(8 * size))
	for at := size - chunkRoom; at >= 0; at -= chunkRoom {
		arrivals := unsafe.Slice((*uint8)(unsafe.Pointer(&slab.Words[at+chunkWords])), chunkWords)
		p.spare = append(p.spare, chunk{words: slab.Words[at : at : at+chunkWords], arrivals: arrivals[:0]})
	}
}

// push appends states and their arrivals to a frontier.
func (p *pool) push(to *frontier, states []uint64, arrivals []uint8, width int) {
	to.count += uint64(len(states) / width)
	for len(states) > 0 {
		last := len(to.chunks) - 1
		if last < 0 || to.chunks[last].width != width || max(chunkFill, width)-len(to.chunks[last].words) < width {
			to.chunks, last = append(to.chunks, p.get(width)), last+1
		}
		c := &to.chunks[last]
		fitting := min(len(states), (max(chunkFill, width)-len(c.words))/width*width)
		c.words, states = append(c.words, states[:fitting]...), states[fitting:]
		c.arrivals, arrivals = append(c.arrivals, arrivals[:fitting/width]...), arrivals[fitting/width:]
	}
}

// recycle empties a frontier. No worker may be running.
func (p *pool) recycle(old *frontier) {
	for _, c := range old.chunks {
		p.put(c)
	}
	old.chunks, old.count = old.chunks[:0], 0
}

func (p *pool) put(c chunk) {
	if cap(c.words) == chunkWords {
		p.spare = append(p.spare, chunk{words: c.words[:0], arrivals: c.arrivals[:0]})
	} else {
		p.budget.Release(8 * cap(c.words))
	}
}

// shrink moves a frontier's half-empty chunks to the heap, before it is kept for long. It returns the frontier's bytes.
func (p *pool) shrink(kept *frontier) (bytes uint64) {
	for i, c := range kept.chunks {
		if len(c.words) < chunkWords/2 {
			kept.chunks[i] = chunk{width: c.width, words: append(make([]uint64, 0, len(c.words)), c.words...)}
			p.budget.held.Add(int64(8 * len(c.words)))
			p.put(c)
		}
		const overhead = 96
		bytes += uint64(8*cap(kept.chunks[i].words) + overhead)
	}
	return bytes
}

func (p *pool) free() {
	for i := range p.slabs {
		p.slabs[i].Free()
	}
	p.budget.Release(8 * p.words)
	p.slabs, p.words, p.spare = nil, 0, nil
}
