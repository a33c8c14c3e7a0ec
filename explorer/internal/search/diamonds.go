package search

import (
	"slices"
	"sync"

	"github.com/recount-checker/recount/explorer/internal/tables"
)

// diamonds spares the visited set the successors that are certain to reach it another way. It drops no state, changes
// no level and no count: each step is still found, judged and counted.
//
// Let s be queued by a step a from p, and let b be a step from s, of a later group, such that neither step writes a
// slot that the other reads. Then b can be taken from p, and a after it, with the same result t. If t belongs to the
// next level, b(p) is in the level of s, and offers t by a. That step may be left out too, but only in favour of one of
// a still earlier group, and so some step to t is kept, whichever steps happened to queue the states.
type diamonds struct {
	// needless[a][b] is 1 if a step of footprint b need not be followed from a state that one of footprint a queued.
	needless [footprints][footprints]uint8

	mu      sync.Mutex
	numbers map[[2]uint64]uint8
	known   []footprint
}

// footprint is the slots that a step reads and writes. Steps and queued states carry its number.
type footprint struct {
	group         int
	reads, writes []int
}

const (
	footprints = 256
	// anyFootprint conflicts with all, and noStep marks an unused delta in a cache.
	anyFootprint = 0
	noStep       = footprints - 1
)

// noDiamonds serves while the levels are too small to repay a table of their own.
var noDiamonds = newDiamonds()

func newDiamonds() *diamonds {
	d := &diamonds{numbers: map[[2]uint64]uint8{}, known: make([]footprint, anyFootprint+1)}
	d.needless[anyFootprint][noStep] = 1
	return d
}

func overlap(a, b []int) bool {
	return slices.ContainsFunc(a, func(slot int) bool { return slices.Contains(b, slot) })
}

// number registers a footprint, as long as there are numbers left.
func (d *diamonds) number(key [2]uint64, added footprint) uint8 {
	d.mu.Lock()
	defer d.mu.Unlock()
	number, known := d.numbers[key]
	if known || len(d.known) == noStep {
		return number
	}
	number = uint8(len(d.known))
	for i, other := range d.known {
		switch {
		case i == anyFootprint || overlap(added.writes, other.reads) || overlap(other.writes, added.reads):
		case added.group > other.group:
			d.needless[i][number] = 1
		case added.group < other.group:
			d.needless[number][i] = 1
		}
	}
	d.needless[number][noStep], d.numbers[key], d.known = 1, number, append(d.known, added)
	return number
}

// footprint returns the number of the footprint of a group's step from w.vector.
func (w *worker) footprint(index int, to tables.Vector) uint8 {
	const mostSlots = 64
	if w.diamonds == noDiamonds || len(w.groups) < 2 || len(w.groups[index].steps.slots) > mostSlots {
		return anyFootprint
	}
	group := &w.e.tables.Groups()[index]
	var written uint64
	for i, slot := range group.Slots {
		if to[slot] != w.vector[slot] || slices.Contains(group.Empties, slot) {
			written |= 1 << i
		}
	}
	caches := &w.groups[index]
	if at := slices.Index(caches.written, written); at >= 0 {
		return caches.footprints[at]
	} else if len(caches.written) == footprints/4 {
		return anyFootprint
	}
	f := footprint{group: index}
	for i, slot := range group.Slots {
		if written>>i&1 != 0 {
			f.writes = append(f.writes, slot)
		}
		if written>>i&1 != 0 || !slices.Contains(group.Outputs, slot) {
			f.reads = append(f.reads, slot)
		}
	}
	number := w.diamonds.number([2]uint64{uint64(index), written}, f)
	caches.written, caches.footprints = append(caches.written, written), append(caches.footprints, number)
	return number
}
