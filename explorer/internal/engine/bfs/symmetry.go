package bfs

import (
	"errors"

	"github.com/recount-checker/recount/explorer/internal/store/tables"
	"github.com/recount-checker/recount/model/kernel"
)

// renamePacked replaces by their representatives the successors that were added since it last ran, which are all of the
// group at hand. If it cannot, the level is to be expanded again, and it drops the successors.
func (w *worker) renamePacked() {
	out, group := &w.out, w.dropping.group
	for i := out.settled / w.width; i < len(out.footprints); i++ {
		state := out.words[i*w.width:][:w.width]
		if w.answer(opReduce.of(subjectFirst+group), state); w.cutShort || !w.represented {
			out.clear()
			return
		}
		if copy(state, w.representative); w.commuting.ranked != nil {
			out.footprints[i] = w.commuting.ranked.renamed(group, out.footprints[i], w.reducer.Symmetry)
		}
	}
	out.settled = len(out.words)
}

// findRepresentative is the operation that leaves in w.representative that of a group's successor. Whether that
// fits is no part of its result, since a journal is replayed at the last width.
func (w *worker) findRepresentative(group int, state []uint64) {
	w.unpackAll(state, w.vector)
	w.dropping.group = group
	if err := kernel.Guard(w.guarded.rename); err != nil {
		w.cutShort = errors.Is(err, tables.ErrInterrupted)
		w.candidate(state, candidate{rank: failedStepping, err: err})
		w.unpackAll(state, w.vector)
	}
	if w.replaying || w.evaluator.Effect() != tables.Read {
		for _, number := range w.vector {
			w.evaluator.Digest = tables.Absorb(w.evaluator.Digest, uint64(number))
		}
	}
	if w.represented = w.packAll(w.vector, w.representative); !w.represented {
		w.e.stop(tooNarrow)
	}
}

// colours sums those of the processes, and so is the same for all the states of a class.
func (w *worker) colours(v tables.Vector) (sum uint64) {
	for process, local := range v[:w.e.tables.Nodes()] {
		sum += w.reducer.Symmetry.Colour(process, local)
	}
	return sum
}

func (w *worker) rename() {
	if w.e.walkingBack && w.colours(w.vector) != w.e.childColours { // It is not the child, under any name.
		return
	}
	if w.reducer.Stale != nil {
		queues := w.vector[w.e.tables.ChannelSlot(0):]
		for _, link := range w.dropping.near[w.dropping.group] {
			if queues[link] != 0 {
				queues[link] = w.reducer.Stale.Keep(link, w.vector)
			}
		}
	}
	w.reducer.Symmetry.Canonical(w.vector)
}
