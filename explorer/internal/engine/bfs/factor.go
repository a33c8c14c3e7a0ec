package bfs

import (
	"slices"

	"github.com/recount-checker/recount/explorer/internal/store/tables"
)

// A group whose cache keeps missing is factored: its steps are cached as if the channels that it only appends to, or
// only empties, were empty. Each step then carries edits, which bring those channels up to date from caches of their
// own. That costs a little for every step, but has far fewer keys.

// edit is a step's change to one channel: it appends the messages of another, or if that is the empty one, empties it.
type edit struct {
	slot  int
	added uint32
	// deltas is keyed by the channel.
	deltas cache
}

// factoring is a worker's space for factored groups.
type factoring struct {
	edits map[[2]int]*edit
	// masks holds the bits of each slot that some edit changes.
	masks [][]uint64
	bare  []uint64
}

// A group is factored if, with its cache at full size, one lookup in so many still misses.
const tolerableMisses, missWindow = 32, 512

// factoredShares is how many shares of the cache a factored group may take, since its entries are worth more.
const factoredShares = 4

// countMiss may factor a group.
func (w *worker) countMiss(index int) {
	g, group := &w.groups[index], &w.e.tables.Groups()[index]
	if g.misses++; g.misses < missWindow && !factorAtOnce {
		return
	}
	thrashing := !g.steps.canGrow(g.mostBytes) && g.lookups < tolerableMisses*g.misses
	if g.misses, g.lookups = 0, 0; !thrashing && !factorAtOnce || g.aside != nil || !w.e.tables.Factors(group) {
		return
	}
	g.aside = slices.Concat(group.Outputs, group.Empties)
	core := slices.DeleteFunc(slices.Clone(group.Slots), func(slot int) bool { return slices.Contains(g.aside, slot) })
	g.steps, g.mostBytes = newCache(core, w.width, stepStride(w.width)), factoredShares*w.cacheBytes
	w.e.tables.Charge(g.mostBytes)
	w.mask(core, g.steps.mask)
}

// factoredSteps is compute for a factored group.
func (w *worker) factoredSteps(index int, state []uint64) (summary uint64, reusable bool) {
	f, group := &w.factoring, &w.e.tables.Groups()[index]
	f.bare = append(f.bare[:0], state...)
	for _, slot := range w.groups[index].aside {
		clearBits(f.bare, w.slotMask(slot))
	}
	w.standIn = state
	summary, reusable = w.compute(opSteps.of(index), f.bare)
	w.standIn = nil
	for delta := range slices.Chunk(w.deltas.words, w.width) {
		var edits []*edit
		w.unpack(delta, group.Outputs, w.vector)
		for _, slot := range group.Outputs {
			if added := w.vector[slot]; added != 0 {
				edits = append(edits, w.edit(slot, added))
				w.flip(delta, slot, added)
			}
		}
		for _, slot := range group.Empties {
			edits = append(edits, w.edit(slot, 0))
		}
		w.deltas.edits = append(w.deltas.edits, edits)
	}
	return summary, reusable
}

func clearBits(state, mask []uint64) {
	for i, word := range mask {
		state[i] &^= word
	}
}

func (w *worker) slotMask(slot int) []uint64 {
	f := &w.factoring
	if f.masks == nil {
		f.masks, f.edits = make([][]uint64, len(w.vector)), map[[2]int]*edit{}
	}
	if f.masks[slot] == nil {
		f.masks[slot] = make([]uint64, w.width)
		w.mask(w.e.everySlot[slot:slot+1], f.masks[slot])
	}
	return f.masks[slot]
}

func (w *worker) edit(slot int, added uint32) *edit {
	key := [2]int{slot, int(added)}
	if w.factoring.edits[key] == nil {
		e := &edit{slot, added, newCache(nil, w.width, 2*w.width)}
		e.deltas.mask, w.factoring.edits[key] = w.slotMask(slot), e
		const overhead = 256
		w.e.tables.Charge(overhead + 8*len(e.deltas.words))
	}
	return w.factoring.edits[key]
}

// applyEdit changes a successor of a state. It fails if the result needs wider states.
func (w *worker) applyEdit(e *edit, state, successor []uint64) (fits bool) {
	if e.added == 0 {
		clearBits(successor, e.deltas.mask)
		return true
	}
	delta := e.deltas.find(state)
	if delta == nil {
		if w.compute(opAppend.of(e.slot+int(e.added)*len(w.vector)), state); len(w.appended) == 0 {
			return false
		}
		before := len(e.deltas.words)
		delta = e.deltas.store(state, w.cacheBytes/4)
		copy(delta, w.appended)
		w.e.tables.Charge(8 * (len(e.deltas.words) - before))
	}
	for i := range successor {
		successor[i] ^= delta[i]
	}
	return true
}

// findAppended is the operation that leaves in w.appended the delta of an edit, if it fits.
func (w *worker) findAppended(state []uint64, subject int) {
	slot, added := subject%len(w.vector), uint32(subject/len(w.vector))
	w.unpack(state, w.e.everySlot[slot:slot+1], w.vector)
	longer := w.evaluator.Append(slot, w.vector[slot], added)
	w.evaluator.Digest = tables.Absorb(w.evaluator.Digest, uint64(longer))
	w.appended = append(w.appended[:0], make([]uint64, w.width)...)
	if !w.flip(w.appended, slot, w.vector[slot]^longer) {
		w.e.stop(tooNarrow)
		w.appended = w.appended[:0]
	}
}
