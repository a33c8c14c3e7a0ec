package search

import (
	"sync"
	"sync/atomic"

	"github.com/recount-checker/recount/explorer/internal/offheap"
	"github.com/recount-checker/recount/explorer/internal/tables"
)

// ledger keeps a search within its memory.
type ledger struct {
	tables *tables.Tables
	// limit is zero if there is none.
	limit uint64
	held  atomic.Int64
}

func (l *ledger) used() uint64 { return uint64(l.held.Load()) + l.tables.Bytes() }

func (l *ledger) exceeded() bool { return l.limit > 0 && l.used() > l.limit }

// Reserve implements visited.Account.
func (l *ledger) Reserve(bytes int) bool {
	if l.held.Add(int64(bytes)); l.exceeded() {
		l.Release(bytes)
		return false
	}
	return true
}

// Release implements visited.Account.
func (l *ledger) Release(bytes int) { l.held.Add(-int64(bytes)) }

// chunkWords is the size of a chunk, which is the unit of work. It keeps a chunk's successors in the processor's cache.
const chunkWords = 1024

// chunk holds packed states of one width.
type chunk struct {
	width int
	words []uint64
}

// pile is the states of one level.
type pile struct {
	chunks []chunk
	count  uint64
}

// take moves another pile's states into p.
func (p *pile) take(other *pile) {
	p.chunks, p.count = append(p.chunks, other.chunks...), p.count+other.count
	other.chunks, other.count = other.chunks[:0], 0
}

// pool cuts chunks from slabs, and reuses them.
type pool struct {
	ledger *ledger
	mu     sync.Mutex
	slabs  []offheap.Block
	words  int
	spare  [][]uint64
}

// get never refuses, since a state that is in the visited set must be queued too. Workers watch the ledger instead.
func (p *pool) get(width int) []uint64 {
	if width > chunkWords {
		p.ledger.held.Add(int64(8 * width))
		return make([]uint64, 0, width)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.spare) == 0 {
		p.addSlab()
	}
	words := p.spare[len(p.spare)-1]
	p.spare = p.spare[:len(p.spare)-1]
	return words
}

func (p *pool) addSlab() {
	size := min(max(1, p.words/chunkWords/2)*chunkWords, offheap.HugePage/8)
	if limit := p.ledger.limit; limit > 0 {
		const share = 32 * 8 * chunkWords // A slab passes the limit by a 32nd at most.
		size = min(size, int(1+limit/share)*chunkWords)
	}
	slab, err := offheap.Alloc(size)
	if err != nil {
		size = chunkWords
		slab.Words = make([]uint64, size)
	}
	p.slabs, p.words = append(p.slabs, slab), p.words+size
	p.ledger.held.Add(int64(8 * size))
	for at := size - chunkWords; at >= 0; at -= chunkWords {
		p.spare = append(p.spare, slab.Words[at:at:at+chunkWords])
	}
}

// push appends states to a pile.
func (p *pool) push(to *pile, states []uint64, width int) {
	to.count += uint64(len(states) / width)
	for len(states) > 0 {
		last := len(to.chunks) - 1
		if last < 0 || to.chunks[last].width != width || cap(to.chunks[last].words)-len(to.chunks[last].words) < width {
			to.chunks, last = append(to.chunks, chunk{width, p.get(width)}), last+1
		}
		c := &to.chunks[last]
		fitting := min(len(states), (cap(c.words)-len(c.words))/width*width)
		c.words, states = append(c.words, states[:fitting]...), states[fitting:]
	}
}

// recycle empties a pile. No worker may be running.
func (p *pool) recycle(old *pile) {
	for _, c := range old.chunks {
		p.put(c.words)
	}
	old.chunks, old.count = old.chunks[:0], 0
}

func (p *pool) put(words []uint64) {
	if cap(words) == chunkWords {
		p.spare = append(p.spare, words[:0])
	} else {
		p.ledger.Release(8 * cap(words))
	}
}

// shrink moves a pile's half-empty chunks to the heap, before it is kept for long. It returns the pile's bytes.
func (p *pool) shrink(kept *pile) (bytes uint64) {
	for i, c := range kept.chunks {
		if len(c.words) < chunkWords/2 {
			kept.chunks[i].words = append(make([]uint64, 0, len(c.words)), c.words...)
			p.ledger.held.Add(int64(8 * len(c.words)))
			p.put(c.words)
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
	p.ledger.Release(8 * p.words)
	p.slabs, p.words, p.spare = nil, 0, nil
}
