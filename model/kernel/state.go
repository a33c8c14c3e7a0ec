package kernel

import (
	"hash/maphash"
	"slices"

	"github.com/recount-checker/recount/model"
)

// Health says whether a node takes part.
type Health uint8

// The healths of a node.
const (
	Running Health = iota
	// Asleep has not run Start yet. It shows the state that Start gives with every coin at 0, and has sent nothing.
	Asleep
	// Crashed keeps its last state and never acts again.
	Crashed
	// Recovering was struck by a restart in mid-step. Nothing else happens until it has come back.
	Recovering
)

// State is a global state. It is immutable: states share their slices.
type State struct {
	// Nodes holds each node's state, by position.
	Nodes []Value
	// Health is by position.
	Health []Health
	// Shared is a machine's shared value, else nil.
	Shared Value
	// Channels holds the messages in flight on each link of an asynchronous algorithm: oldest first, or in
	// ascending order if channels are unordered.
	Channels [][]Value
	// Severed lists, in ascending order, the links that carry nothing for now.
	Severed []int
	// Used counts the faults so far.
	Used model.Faults
	// Revoked holds the decisions that nodes have made and hold no longer, in the order of [CompareRevoked].
	Revoked []Revoked
	_       struct{}
}

// Equal reports whether two states are the same.
func (s *State) Equal(other *State) bool {
	return slices.Equal(s.Nodes, other.Nodes) && slices.Equal(s.Health, other.Health) && s.Shared == other.Shared &&
		slices.EqualFunc(s.Channels, other.Channels, slices.Equal) && slices.Equal(s.Severed, other.Severed) &&
		s.Used == other.Used && slices.Equal(s.Revoked, other.Revoked)
}

// with returns a copy of items with one replaced.
func with[T any](items []T, index int, item T) []T {
	items = slices.Clone(items)
	items[index] = item
	return items
}

// Index numbers distinct states from 0, in the order added. The zero value is empty.
type Index struct {
	states  []*State
	buckets map[uint64][]int
}

var indexSeed = maphash.MakeSeed()

// Add returns the state's number, and whether the state is new.
func (x *Index) Add(s *State) (number int, added bool) {
	var hash maphash.Hash
	hash.SetSeed(indexSeed)
	maphash.WriteComparable(&hash, s.Shared)
	maphash.WriteComparable(&hash, s.Used)
	for position, local := range s.Nodes {
		maphash.WriteComparable(&hash, local)
		maphash.WriteComparable(&hash, s.Health[position])
	}
	for link, channel := range s.Channels {
		for _, message := range channel {
			maphash.WriteComparable(&hash, link)
			maphash.WriteComparable(&hash, message)
		}
	}
	key := hash.Sum64()
	for _, number := range x.buckets[key] {
		if x.states[number].Equal(s) {
			return number, false
		}
	}
	if x.buckets == nil {
		x.buckets = map[uint64][]int{}
	}
	x.buckets[key] = append(x.buckets[key], len(x.states))
	x.states = append(x.states, s)
	return len(x.states) - 1, true
}

// Len returns the number of states.
func (x *Index) Len() int { return len(x.states) }

// At returns the state with the given number.
func (x *Index) At(number int) *State { return x.states[number] }
