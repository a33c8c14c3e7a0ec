package sweep

// A bundle is the instances of a ring that differ only in the order of the last few UIDs. Each is a lane. What one
// node is in, or sends, across all lanes is a vector, and vectors repeat from bundle to bundle much as local states do
// from instance to instance. So they are numbered and their steps memoised in turn: one look-up then takes a node
// through a round in every lane. Every lane is a real instance, so the algorithm sees no input that it otherwise would
// not.

// uneven marks a vector cell whose lanes are not all about to send the same number of messages. Such a cell's count
// of messages is that of its busiest lane. Its other flags are the union of the lanes', with beyond for illegal too.
const uneven cell = 1 << 60

// lanesPerWord is how many counts of 16 bits are added at once.
const lanesPerWord = 4

// vectorFacts are what follows from a vector of local states alone.
type vectorFacts struct {
	cell  cell
	kinds uint64
	// classes numbers the vector of the lanes' classes on each panel, or is 0 until it is needed.
	classes [2]int32
}

// vectorAutomaton is an automaton applied to every lane at once.
type vectorAutomaton struct {
	scalar *automaton
	lanes  int

	states, messages, classes pool
	facts                     []vectorFacts // By state.
	steps                     table

	// shortfallOf numbers, by state, the vector of how many messages each lane sends fewer than the busiest.
	// packedShortfalls holds those in words.
	shortfallOf      []int32
	shortfalls       pool
	packedShortfalls []uint64
	words            int

	next, scratch []uint16
	misses        uint64
}

func newVectorAutomaton(scalar *automaton, lanes int) *vectorAutomaton {
	words := (lanes + lanesPerWord - 1) / lanesPerWord
	return &vectorAutomaton{
		scalar: scalar, lanes: lanes, words: words, steps: newTable(),
		states: newPool(lanes), messages: newPool(lanes), classes: newPool(lanes), shortfalls: newPool(lanes),
		facts: make([]vectorFacts, 1), shortfallOf: make([]int32, 1), packedShortfalls: make([]uint64, words),
		next: make([]uint16, lanes), scratch: make([]uint16, lanes),
	}
}

// crowded reports whether it is time for new tables.
func (v *vectorAutomaton) crowded() bool {
	room := v.scalar.room
	return v.steps.count > room.entries || v.messages.len() > 1<<(messageBits-1) ||
		v.states.len() > 1<<(aheadShift-1) || (v.states.len()+v.messages.len())*v.lanes > 32*room.entries
}

// intern returns the cell of the vector of local states in v.next.
func (v *vectorAutomaton) intern() cell {
	v.scalar.reserve(v.states.len(), 1<<aheadShift)
	v.scalar.reserve(v.messages.len()+1, 1<<messageBits)
	number, added := v.states.intern(v.next)
	if !added {
		return v.facts[number].cell
	}
	f, locals := vectorFacts{cell: cell(number)}, v.scalar.locals
	for _, shift := range []int{aheadShift, behindShift} {
		var sent uint16
		for lane, state := range v.next {
			v.scratch[lane] = uint16(locals[state].cell >> shift)
			sent |= v.scratch[lane]
		}
		if sent != 0 {
			message, _ := v.messages.intern(v.scratch)
			f.cell |= cell(message) << shift
		}
	}
	var most uint16
	for lane, state := range v.next {
		l := &locals[state]
		v.scratch[lane], most = uint16(l.sent), max(most, uint16(l.sent))
		f.cell, f.kinds = f.cell|l.cell&beyond, f.kinds|l.kinds
	}
	shortfall := 0
	if !uniform(v.scratch) {
		f.cell, shortfall = f.cell|uneven, v.internShortfall(most)
	}
	v.facts, v.shortfallOf = append(v.facts, f), append(v.shortfallOf, int32(shortfall))
	return f.cell
}

// internShortfall takes the lanes' counts of messages from v.scratch.
func (v *vectorAutomaton) internShortfall(most uint16) int {
	for lane, sent := range v.scratch {
		v.scratch[lane] = most - sent
	}
	number, added := v.shortfalls.intern(v.scratch)
	if added {
		v.packedShortfalls = append(v.packedShortfalls, make([]uint64, v.words)...)
		for lane, short := range v.scratch {
			v.packedShortfalls[number*v.words+lane/lanesPerWord] |= uint64(short) << (lane % lanesPerWord * 16)
		}
	}
	return number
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

// learn takes a step in each lane.
func (v *vectorAutomaton) learn(key uint64) {
	v.misses++
	states := v.states.at(cell(key).local())
	fromBehind := v.messages.at(int(cell(key) & aheadMask >> aheadShift))[:len(states)]
	fromAhead := v.messages.at(int(cell(key) & behindMask >> behindShift))[:len(states)]
	var flags, next, most cell
	var previous uint64
	for lane, state := range states {
		own := uint64(state) | uint64(fromBehind[lane])<<aheadShift | uint64(fromAhead[lane])<<behindShift
		if own != previous {
			if previous, next = own, cell(v.scalar.steps.get(own)); next == 0 {
				next = v.scalar.learnOnRing(own)
			}
			flags, most = flags|next, max(most, next>>sentShift)
		}
		v.next[lane] = uint16(next)
	}
	to := v.intern() | flags&(busy|visible) | most<<sentShift
	if flags&illegal != 0 {
		to |= beyond
	}
	v.steps.put(key, uint64(to))
}

// shortfall adds up, by lane, how many messages fewer than its cells' counts a run sends from the rows lo up to hi.
func (v *vectorAutomaton) shortfall(h *history, lo, hi int, sum []uint64, list []int32) {
	count := 0
	for round := lo; round < hi; round++ {
		if h.flags[round]&uneven == 0 {
			continue
		}
		for _, c := range h.row(round) {
			list[count] = int32(c.local())
			count += int(c / uneven & 1)
		}
	}
	clear(sum)
	for _, state := range list[:count] {
		for i, word := range v.packedShortfalls[int(v.shortfallOf[state])*len(sum):][:len(sum)] {
			sum[i] += word
		}
	}
}
