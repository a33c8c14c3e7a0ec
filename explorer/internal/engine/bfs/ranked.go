package bfs

import (
	"slices"

	"github.com/recount-checker/recount/explorer/internal/store/tables"
)

// rankedPairs is commutingPairs under symmetry, where the order of the groups means nothing, since renaming changes it. It
// orders steps by a rank that depends only on what a step makes of its process's state, up to renaming. That rank is
// also the same whichever of two commuting steps comes first, so a step is still left out only in favour of a lower one.
//
// A footprint is then a process, whether the step posts, and a rank. Two steps commute if they are different processes' own,
// leave the control cell alone, and the second does not take from a link on which the first may have posted.
type rankedPairs struct {
	ranks  int
	groups []rankedGroup
}

// rankedGroup has the process whose own steps a group holds, or None.
type rankedGroup struct {
	process  int
	needless *needless
}

// mostRanked is the most processes that leave a footprint room for a few ranks.
const mostRanked = 16

func (r *rankedPairs) footprint(process, posts, rank int) uint8 {
	return uint8(anyFootprint + 1 + (2*process+posts)*r.ranks + rank)
}

// newRankedPairs returns noPairs unless a post commutes with taking from the same queue, as it does without a bound.
func newRankedPairs(t *tables.Tables) *commutingPairs {
	if t.Nodes() > mostRanked || t.Rules().Bound > 0 {
		return noPairs
	}
	r, bySender := &rankedPairs{ranks: (noStep - 1) / (2 * t.Nodes())}, map[int]*needless{}
	for i := range t.Groups() {
		process, sender := ownerOf(t, &t.Groups()[i])
		if bySender[sender] == nil {
			bySender[sender] = r.table(t.Nodes(), sender)
		}
		r.groups = append(r.groups, rankedGroup{process, bySender[sender]})
	}
	return &commutingPairs{ranked: r}
}

// ownerOf returns the process, if a group touches only its cell and its ends of queues, and the sender of any that it takes from.
func ownerOf(t *tables.Tables, g *tables.Group) (process, sender int) {
	if process, sender = g.Slots[0], tables.None; process >= t.Nodes() {
		return tables.None, tables.None
	}
	for _, slot := range g.Slots[1:] {
		switch link := slot - t.ChannelSlot(0); {
		case slot == t.ControlSlot(), slices.Contains(g.Outputs, slot) && t.Rules().Links[link].From == process:
		case slices.Contains(g.Inputs, slot) && t.Rules().Links[link].To == process && !t.Rules().Merges:
			sender = t.Rules().Links[link].From
		default:
			return tables.None, tables.None
		}
	}
	return process, sender
}

// table is for the steps that take from a sender, or from None.
func (r *rankedPairs) table(processes, sender int) *needless {
	table := new(needless)
	for a := range table {
		table[a][noStep] = 1
	}
	for first := range 2 * processes {
		for second := range 2 * processes {
			if first/2 == second/2 || first/2 == sender && first%2 == 1 {
				continue
			}
			for rank := range r.ranks {
				row := table[r.footprint(first/2, first%2, rank)][r.footprint(second/2, second%2, 0):]
				for higher := rank + 1; higher < r.ranks; higher++ {
					row[higher] = 1
				}
			}
		}
	}
	return table
}

// rankedFootprint returns that of a group's step from w.vector.
func (w *worker) rankedFootprint(group int, to tables.Vector) uint8 {
	t, from, r := w.e.tables, w.vector, w.commuting.ranked
	process, posts := r.groups[group].process, 0
	if process == tables.None || to[t.ControlSlot()] != from[t.ControlSlot()] {
		return anyFootprint
	}
	if slices.ContainsFunc(t.Groups()[group].Outputs, func(slot int) bool { return to[slot] != from[slot] }) {
		posts = 1
	}
	rank := tables.Absorb(w.reducer.Symmetry.Colour(process, from[process]), w.reducer.Symmetry.Colour(process, to[process]))
	return r.footprint(process, posts, int(rank>>32%uint64(r.ranks)))
}

// renamed returns the footprint of a group's step, once its result has been made canonical.
func (r *rankedPairs) renamed(group int, footprint uint8, symmetry Symmetry) uint8 {
	if footprint == anyFootprint {
		return anyFootprint
	}
	process := r.groups[group].process
	if moved := symmetry.Moved(process); moved != tables.None {
		return footprint + r.footprint(moved, 0, 0) - r.footprint(process, 0, 0)
	}
	return anyFootprint
}
