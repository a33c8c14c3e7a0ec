package tables

import (
	"slices"

	"github.com/recount-checker/recount/model/kernel"
)

// fieldOpening is one export that a node can start with, and the coins that give it.
type fieldOpening struct {
	export uint32
	coins  []int
}

// Starts lists each node's first exports once and combines them, in the kernel's order.
func (r *fieldRules) Starts(c *Cursor, yield func() bool) {
	for action := range r.reference.AllStarts {
		openings, listed := r.openings(c, action)
		if !listed { // It goes through every start again, and a search passes over those that it has.
			c.KernelStarts(yield)
			return
		}
		first := make(Vector, r.t.Width())
		c.Vector(must(r.t.sys.Apply(nil, action, nil)).State, first)
		chosen := make([]int, r.t.nodes)
		for more := true; more; more = advance(chosen, openings) {
			to, label := c.Next(), &Label{Action: &action}
			copy(to, first)
			flips := 0
			for position, i := range chosen {
				flips += len(openings[position][i].coins)
			}
			label.Coins = slices.Grow(label.Coins, flips)
			for position, i := range chosen {
				to[position], label.Coins = openings[position][i].export, append(label.Coins, openings[position][i].coins...)
			}
			if c.Emit(label, to); !yield() {
				return
			}
		}
	}
}

// advance counts on like an odometer, and reports false once it has gone round.
func advance(chosen []int, openings [][]fieldOpening) bool {
	for position := len(chosen) - 1; position >= 0; position-- {
		if chosen[position]++; chosen[position] < len(openings[position]) {
			return true
		}
		chosen[position] = 0
	}
	return false
}

// openings gives up when there are so many that listing them could not be interrupted in good time.
func (r *fieldRules) openings(c *Cursor, start kernel.Action) (openings [][]fieldOpening, listed bool) {
	left := 1<<16 + r.t.nodes
	openings = make([][]fieldOpening, r.t.nodes)
	for position := range openings {
		for coins := range kernel.AllCoins() {
			if left--; left < 0 {
				return nil, false
			}
			first := r.reference.First(start, position, coins)
			flipped := coins.Flipped()
			calls := 0
			export := callComparable(c, "Clean or Arbitrary", func() kernel.Value {
				if calls++; calls == 1 {
					return first
				}
				return r.reference.First(start, position, kernel.Scripted(flipped))
			})
			openings[position] = append(openings[position], fieldOpening{c.Intern(position, export), flipped})
		}
	}
	return openings, true
}
