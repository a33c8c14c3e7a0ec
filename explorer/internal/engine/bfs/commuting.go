package bfs

import (
	"slices"
	"sync"

	"github.com/recount-checker/recount/explorer/internal/store/tables"
)

// commutingPairs spares the visited set the successors that are certain to reach it another way. It is a sleep set
// (Godefroid) of one step: it drops no state, and changes no level and no count, since each step is still judged and counted.
//
// Let s be queued by a step a from p, and let b be a step from s, of a later group, such that b can be taken from p,
// and a after it, with the same result t. If t belongs to the next level, b(p) is in the level of s, and offers t by a.
// That step may be left out too, but only in favour of one of a still earlier group, and so some step to t is kept,
// whichever steps happened to queue the states.
type commutingPairs struct {
	needless needless
	// ranked takes the place of all the rest under symmetry.
	ranked *rankedPairs

	mu      sync.Mutex
	numbers map[footprint]uint8
	known   []access
}

// needless[a][b] is 1 if a step of footprint b need not be followed from a state that one of footprint a queued.
type needless [footprints][footprints]uint8

// of returns the table for a group's steps.
func (d *commutingPairs) of(group int) *needless {
	if d.ranked != nil {
		return d.ranked.groups[group].needless
	}
	return &d.needless
}

// footprint is what a step touches. Steps and queued states carry its number.
type footprint struct {
	group int
	// written has a bit for each of the group's slots.
	written uint64
	// backlog says that the step takes the oldest of several messages, and single that it posts at most one to a channel.
	backlog, single bool
}

// access is a footprint by slot. The inputs and outputs are the channels that it only takes from and only posts to.
type access struct {
	footprint
	reads, writes, inputs, outputs []int
}

// swaps reports whether a step b that follows a step a could have come before it, with the same result. It could if
// neither writes what the other reads, or if they meet only at the two ends of a channel and b's message is not a's.
func swaps(a, b *access) bool {
	return !slices.ContainsFunc(a.reads, func(slot int) bool {
		shared := slices.Contains(b.writes, slot) || slices.Contains(b.reads, slot) && slices.Contains(a.writes, slot)
		atEnds := slices.Contains(a.inputs, slot) && slices.Contains(b.outputs, slot) ||
			slices.Contains(a.outputs, slot) && slices.Contains(b.inputs, slot) && a.single && b.backlog
		return shared && !atEnds
	})
}

const (
	footprints = 256
	// anyFootprint conflicts with all, and noStep marks an unused delta in a cache.
	anyFootprint = 0
	noStep       = footprints - 1
)

// noPairs serves while the levels are too small to repay a table of their own.
var noPairs = newCommutingPairs()

func newCommutingPairs() *commutingPairs {
	d := &commutingPairs{numbers: map[footprint]uint8{}, known: make([]access, anyFootprint+1)}
	d.needless[anyFootprint][noStep] = 1
	return d
}

// number registers a footprint, as long as there are numbers left.
func (d *commutingPairs) number(t *tables.Tables, f footprint) uint8 {
	d.mu.Lock()
	defer d.mu.Unlock()
	number, known := d.numbers[f]
	if known || len(d.known) == noStep {
		return number
	}
	number = uint8(len(d.known))
	added := accessOf(t, f)
	for i := anyFootprint + 1; i < len(d.known); i++ {
		if other := &d.known[i]; other.group < f.group && swaps(other, &added) {
			d.needless[i][number] = 1
		} else if f.group < other.group && swaps(&added, other) {
			d.needless[number][i] = 1
		}
	}
	d.needless[number][noStep], d.numbers[f], d.known = 1, number, append(d.known, added)
	return number
}

func accessOf(t *tables.Tables, f footprint) access {
	group, a := &t.Groups()[f.group], access{footprint: f}
	for i, slot := range group.Slots {
		written, output := f.written>>i&1 != 0, slices.Contains(group.Outputs, slot)
		if written {
			a.writes = append(a.writes, slot)
		}
		if written || !output {
			a.reads = append(a.reads, slot)
		}
	}
	// Under a channel bound, whether a message may be posted depends on whether one has been taken.
	if t.Rules().Bound == 0 {
		a.inputs, a.outputs = group.Inputs, group.Outputs
	}
	return a
}

// footprint returns the number of the footprint of a group's step from w.vector.
func (w *worker) footprint(index int, to tables.Vector) uint8 {
	const mostSlots, mostInGroup = 64, 64
	switch {
	case w.commuting == noPairs || w.evaluator.Fleeting || len(w.groups) < 2 || index == tables.None:
		return anyFootprint
	case w.commuting.ranked != nil:
		return w.rankedFootprint(index, to)
	case len(w.e.tables.Groups()[index].Slots) > mostSlots:
		return anyFootprint
	}
	t, from, caches := w.e.tables, w.vector, &w.groups[index]
	group, f := &t.Groups()[index], footprint{group: index, single: true}
	for i, slot := range group.Slots {
		if to[slot] != from[slot] || slices.Contains(group.Empties, slot) {
			f.written |= 1 << i
		}
	}
	length := func(slot int, v tables.Vector) int { return len(t.Channel(slot-t.ChannelSlot(0), v[slot])) }
	for _, slot := range group.Outputs {
		f.single = f.single && (to[slot] == from[slot] || length(slot, to) == length(slot, from)+1)
	}
	for _, slot := range group.Inputs {
		f.backlog = !t.Rules().Unordered && length(slot, from) > 1
	}
	at := slices.Index(caches.footprints, f)
	if at < 0 && len(caches.footprints) == mostInGroup {
		return anyFootprint
	} else if at < 0 {
		at = len(caches.footprints)
		caches.footprints, caches.numbers = append(caches.footprints, f), append(caches.numbers, w.commuting.number(t, f))
	}
	return caches.numbers[at]
}
