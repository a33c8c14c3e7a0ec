package tables

import (
	"encoding/binary"
	"math"
	"slices"
	"sync"

	"github.com/recount-checker/recount/model/kernel"
)

// machineRules has a group for the shared moves, and then one for each component.
type machineRules struct {
	t       *Tables
	program *kernel.Machine
	labels  interner[*Label]

	mu sync.Mutex
	// moves holds lists of moves: a count, then for each move its label, its local state and its shared value.
	moves list[uint32]
	// quiet finds the lists that leave the shared value alone, which many shared values have in common.
	quiet map[string]uint32
}

const (
	moveFields = 3
	unchanged  = math.MaxUint32
)

type moveName struct {
	position, index int
	name            string
	idle            bool
}

func (r *machineRules) Groups() []Group {
	environment, shared := r.t.EnvironmentSlot(), r.t.SharedSlot()
	groups := []Group{{Slots: []int{environment, shared}}}
	for position := range r.t.nodes {
		groups = append(groups, Group{Slots: []int{position, environment, shared}})
	}
	return groups
}

func (*machineRules) Starts(c *Cursor, yield func() bool) { c.KernelStarts(yield) }

func (r *machineRules) Expand(c *Cursor, group int, from Vector) bool {
	position, shared := group-1, r.t.SharedSlot()
	owner, key := shared, uint32(0)
	if position >= 0 {
		owner, key = position, from[shared]
	}
	e := r.t.entry(owner, from[owner])
	at, known := e.next.get(key)
	if !known {
		at = r.t.slots[owner].remember(c, &e.next, key, r.fill(c, position, e.value, r.t.Value(shared, from[shared])))
	}
	moves, busy := r.moves.from(at), false
	for i := range moves[0] {
		move, to := moves[1+i*moveFields:][:moveFields], c.Next()
		if position >= 0 {
			to[position] = move[1]
		}
		if move[2] != unchanged {
			to[shared] = move[2]
		}
		label := r.labels.at(move[0])
		busy = busy || !label.Idle
		c.Emit(label, to)
	}
	return busy
}

func (r *machineRules) fill(c *Cursor, position int, local, shared kernel.Value) uint32 {
	what := "Moves"
	if position < 0 {
		what = "SharedMoves"
	}
	offers := Call(c, what, func() []kernel.Offer {
		if position < 0 {
			return r.program.SharedMoves(shared)
		}
		return r.program.Moves(local, shared)
	}, slices.Equal)
	moves, quiet := append(make([]uint32, 0, 1+4*moveFields), uint32(len(offers))), true
	for _, offer := range offers {
		idle := offer.Shared == shared && (position < 0 || offer.Local == local)
		move := [moveFields]uint32{r.label(c, moveName{position, offer.Index, offer.Name, idle}), 0, unchanged}
		if position >= 0 {
			move[1] = c.Intern(position, offer.Local)
		}
		if offer.Shared != shared {
			move[2], quiet = c.Intern(r.t.SharedSlot(), offer.Shared), false
		}
		moves = append(moves, move[:]...)
	}
	return r.store(c, moves, quiet)
}

func (r *machineRules) label(c *Cursor, move moveName) uint32 {
	return r.labels.intern(c, move, func() (*Label, int) {
		const size = 256
		action := &kernel.Action{Verb: kernel.Move, Node: move.position, Name: move.name, Index: move.index}
		return &Label{Action: action, Idle: move.idle}, size
	})
}

func (r *machineRules) store(c *Cursor, moves []uint32, quiet bool) uint32 {
	r.mu.Lock()
	defer r.mu.Unlock()
	if quiet {
		c.key = c.key[:0]
		for _, number := range moves {
			c.key = binary.LittleEndian.AppendUint32(c.key, number)
		}
		if at, known := r.quiet[string(c.key)]; known {
			return at
		}
		if r.quiet == nil {
			r.quiet = map[string]uint32{}
		}
		r.quiet[string(c.key)] = r.moves.length.Load()
		const overhead = 48
		r.t.Charge(len(c.key) + overhead)
	}
	r.t.Charge(4 * len(moves))
	return r.moves.add(moves...)
}
