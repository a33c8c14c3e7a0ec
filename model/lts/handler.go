package lts

import (
	"iter"
	"slices"
)

// Handler is one of the user's functions, at one place.
type Handler struct {
	// Name is the function's, for messages. A renaming maps a handler to the one of the same Name and Variant at the
	// renamed process and link.
	Name    string
	Variant int
	// Process owns the cell that the handler reads and writes, and Link brings its message. Either may be None.
	Process, Link int
	// Feigns holds the link, if any, by which it makes up messages that no queue holds. A renaming maps it as it does Link.
	Feigns []int
	// Posts lists the links on which it may send.
	Posts []int
	// Shared says that it reads and writes the shared cell. It then takes no message.
	Shared bool
	// Reads lists the other processes whose cells a handler of a joint rule reads, as it then does the control and shared
	// cells. Such a handler flips no coin.
	Reads []int
	// Anywhere says that it behaves the same at every process.
	Anywhere bool
	// Wakes says that it runs the starter first, and Resets that it brings a process back from a crash.
	Wakes, Resets bool
	// Ready, if set, is its guard on the process's state.
	Ready func(local Value) bool
	// Run yields the reactions, in an order that depends only on values, until yield returns false.
	Run func(in *Input, yield func(Reaction) bool)
}

// Input is all that a handler can read.
type Input struct {
	Local, Shared Value
	Messages      []Value
	// Cells, which is by process, and Control are for a handler with Reads.
	Cells   []Value
	Control Control
	// Coins, if set, decides the handler's coins. Otherwise it reacts once for each way that they can fall.
	Coins interface{ Choose(n int) int }
	// Searching, Want and Draw are as in [Frame].
	Searching bool
	Want      any
	Draw      func(n int) int
	// Trial, if set, says that the caller reads only what a reaction does, and only until yield returns or, of a handler
	// with Shared, until the next trial. A handler may then keep there what it would allocate for each call, and one without
	// Shared may leave out the Action.
	Trial *any
}

// Reaction is one way in which a handler answers its input.
type Reaction struct {
	*Label
	// Local and Shared are the new contents of the cells that the handler writes.
	Local, Shared Value
	// A [Caller] sets Stays if Local is the state that the process had, and may keep its own number for Local in Handle.
	Stays  bool
	Handle uint32
}

// Equal reports whether two runs of a handler came out the same.
func (r Reaction) Equal(other Reaction) bool {
	return r.Local == other.Local && r.Shared == other.Shared && r.Name == other.Name && r.Before == other.Before &&
		slices.Equal(r.Coins, other.Coins) && slices.Equal(r.Odds, other.Odds) && slices.Equal(r.Sent, other.Sent) &&
		slices.Equal(r.Emitted, other.Emitted)
}

// Product yields every way to take one reaction from each list, the last list turning fastest, with all their coins.
// It reuses the slice of reactions.
func Product(lists [][]Reaction) iter.Seq2[[]*Reaction, []int] {
	return func(yield func([]*Reaction, []int) bool) {
		places, chosen := make([]int, len(lists)), make([]*Reaction, len(lists))
		for turning := 0; turning >= 0; {
			flips := 0
			for i, place := range places {
				chosen[i] = &lists[i][place]
				flips += len(chosen[i].Coins)
			}
			coins := slices.Grow([]int(nil), flips)
			for i := 0; flips > 0 && i < len(chosen); i++ {
				coins = append(coins, chosen[i].Coins...)
			}
			if !yield(chosen, coins) {
				return
			}
			for turning = len(lists) - 1; turning >= 0; turning-- {
				if places[turning]++; places[turning] < len(lists[turning]) {
					break
				}
				places[turning] = 0
			}
		}
	}
}
