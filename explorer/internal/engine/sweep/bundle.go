package sweep

import (
	"math"
	"slices"
)

// A bundle is the instances of a ring that differ only in the order of the last few UIDs. Each is a lane. What one
// node is in, or sends, across all lanes is a vector, and vectors repeat from bundle to bundle much as local states do
// from instance to instance. So they are numbered and their steps memoised in turn: one look-up then takes a node
// through a round in every lane. Every lane is a real instance, so the algorithm sees no input that it otherwise would
// not.

// uneven marks a vector cell whose lanes are not all about to send the same number of messages. Such a cell's count
// of messages is that of its busiest lane. Its other flags are the union of the lanes', with beyond for illegal too.
const uneven cell = 1 << 60

// vectorFacts are what follows from a vector of local states alone.
type vectorFacts struct {
	cell  cell
	kinds uint64
	// classes numbers the vector of the lanes' classes on each condition cache, or is 0 until it is needed.
	classes [2]int32
}

// vectorAutomaton is an automaton applied to every lane at once.
type vectorAutomaton struct {
	patterns
	states, messages, classes pool
	facts                     []vectorFacts // By state.
	steps                     table

	// A shortfall is the vector of how many messages each lane sends fewer than the busiest. shortBytes spells each
	// out, a byte to a lane, in so many words, and shortfallAt indexes that by state.
	shortfalls  pool
	shortBytes  []uint64
	words       int
	shortfallAt []int32

	values []uint16
	// laneSteps counts the steps taken in the scalar automaton.
	laneSteps uint64
}

func newVectorAutomaton(scalar *automaton, lanes int) *vectorAutomaton {
	words := (lanes + 7) / 8
	return &vectorAutomaton{
		patterns: newPatterns(scalar, lanes), words: words, steps: newTable(),
		states: newPool(0, 0), messages: newPool(0, 0), classes: newPool(0, 0), shortfalls: newPool(0, 0),
		facts: make([]vectorFacts, 1), shortfallAt: make([]int32, 1), shortBytes: make([]uint64, words),
	}
}

// crowded reports whether it is time for new tables.
func (v *vectorAutomaton) crowded() bool {
	room := v.scalar.room.entries
	return v.steps.count > 2*room || v.messages.len() > 1<<(messageBits-1) || v.states.len() > 1<<(aheadShift-1) ||
		v.groups.len() > math.MaxUint16/2 ||
		v.steps.count > 0 && len(v.states.entries)+len(v.messages.entries)+v.size()+4*len(v.shortBytes) > 32*room
}

// state returns one lane's local state.
func (v *vectorAutomaton) state(c cell, lane int) uint16 { return v.at(v.states.at(c.local()), lane) }

// mapped returns some function of each group's value. The result is valid until the next call.
func (v *vectorAutomaton) mapped(from vector, of func(uint16) uint16) []uint16 {
	v.values = v.values[:0]
	for _, value := range from.values() {
		v.values = append(v.values, of(value))
	}
	return v.values
}

// derive returns the vector of some function of each lane's local state.
func (v *vectorAutomaton) derive(states vector, of func(state uint16) uint16) vector {
	return v.vector(states.pattern(), v.mapped(states, of))
}

// cell returns the cell that has these local states in the groups of a pattern.
func (v *vectorAutomaton) cell(pattern uint16, values []uint16) cell {
	v.scalar.reserve(v.states.len(), 1<<aheadShift)
	v.scalar.reserve(v.messages.len()+1, 1<<messageBits)
	number, added := v.states.intern(v.vector(pattern, values))
	if !added {
		return v.facts[number].cell
	}
	f, states, locals := vectorFacts{cell: cell(number)}, vector(v.states.at(number)), v.scalar.locals
	var union cell
	least, most := math.MaxInt, 0
	for _, state := range states.values() {
		l := &locals[state]
		union, f.kinds, least, most = union|l.cell, f.kinds|l.kinds, min(least, l.sent), max(most, l.sent)
	}
	f.cell |= union & beyond
	for _, shift := range []int{aheadShift, behindShift} {
		if uint16(union>>shift) != 0 {
			message, _ := v.messages.intern(v.derive(states, func(s uint16) uint16 { return uint16(locals[s].cell >> shift) }))
			f.cell |= cell(message) << shift
		}
	}
	shortfall := 0
	if least < most {
		f.cell |= uneven
		shortfall = v.spell(v.derive(states, func(s uint16) uint16 { return uint16(most - locals[s].sent) }))
	}
	v.facts, v.shortfallAt = append(v.facts, f), append(v.shortfallAt, int32(shortfall))
	return f.cell
}

// spell returns the place of a shortfall in shortBytes.
func (v *vectorAutomaton) spell(shortfall vector) int {
	number, added := v.shortfalls.intern(shortfall)
	if added {
		v.shortBytes = append(v.shortBytes, make([]uint64, v.words)...)
		bytes := bytesOf(v.shortBytes[number*v.words:])
		for lane, group := range v.groups.at(int(shortfall.pattern())) {
			bytes[lane] = byte(shortfall.values()[group])
		}
	}
	return number * v.words
}

func (v *vectorAutomaton) round(from, to []cell) (flags cell, sent int) {
	for {
		flags, sent, missing := ringRound(v.steps.slots, v.steps.shift, from, to)
		if missing < 0 {
			return flags, sent
		}
		for position := missing; position < len(from); position++ {
			if key := ringKeyAt(from, position); v.steps.get(key) == 0 {
				v.learn(key)
			}
		}
	}
}

// learn takes a step in each group of lanes that agree on its state and inbox.
func (v *vectorAutomaton) learn(key uint64) {
	states := vector(v.states.at(cell(key).local()))
	fromBehind := vector(v.messages.at(int(cell(key) & aheadMask >> aheadShift)))
	fromAhead := vector(v.messages.at(int(cell(key) & behindMask >> behindShift)))
	pattern, triples := v.join(states, fromBehind, fromAhead)
	var flags, most cell
	v.values = v.values[:0]
	for groups := range slices.Chunk(triples, 3) {
		own := uint64(states.values()[groups[0]]) |
			uint64(fromBehind.values()[groups[1]])<<aheadShift | uint64(fromAhead.values()[groups[2]])<<behindShift
		next := cell(v.scalar.steps.get(own))
		if next == 0 {
			next = v.scalar.learnOnRing(own)
		}
		v.values, flags, most = append(v.values, uint16(next)), flags|next, max(most, next>>sentShift)
	}
	v.laneSteps += uint64(len(v.values))
	to := v.cell(pattern, v.values) | flags&(busy|visible) | most<<sentShift
	if flags&illegal != 0 {
		to |= beyond
	}
	v.steps.put(key, uint64(to))
}
