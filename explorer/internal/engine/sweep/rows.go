package sweep

import "slices"

// rowAnswer is what the lanes of one row of a bundle make of a condition cache's claims.
type rowAnswer struct {
	// Each of these is so in some lane. Unmet is premised but failing.
	premised, holds, fails, unmet claimSet
	// open says that in some lane a claim reads more than counts and extremes.
	open bool
}

// rowCache memoises a condition cache's answers for whole rows of vector cells.
type rowCache struct {
	*conditionCache
	index   int // Into vectorFacts.classes.
	numbers table
	results []rowAnswer
	// weights is by vector of classes: the class's weight in a census if all lanes agree, else uncounted.
	weights []uint64
}

func newRowCache(p *conditionCache, index int) rowCache {
	return rowCache{conditionCache: p, index: index, numbers: newTable(), results: make([]rowAnswer, 1)}
}

// classes returns the number of the vector of a cell's classes.
func (s *rowCache) classes(v *vectorAutomaton, c cell) int32 {
	if number := v.facts[c.local()].classes[s.index]; number != 0 {
		return number
	}
	return s.classify(v, c)
}

func (s *rowCache) classify(v *vectorAutomaton, c cell) int32 {
	classes := v.derive(v.states.at(c.local()), func(state uint16) uint16 { return uint16(s.class(cell(state))) })
	number, _ := v.classes.intern(classes)
	for len(s.weights) <= number {
		s.weights = append(s.weights, uncounted)
	}
	if classes.uniform() {
		s.weights[number] = s.weight(int(classes.values()[0]))
	}
	v.facts[c.local()].classes[s.index] = int32(number)
	return int32(number)
}

// key determines, for every lane, the counts of the classes and the classes at the extreme UIDs.
func (s *rowCache) key(b *bundled, row []cell) uint64 {
	const classBits, last = 24, 1 << 62
	v, on, head := b.vector, &b.placement, b.head()
	key := continued | uint64(s.classes(v, row[on.least]))<<classBits
	// If the greatest UID is among those that vary, the lane says where it is.
	if on.greatest < head {
		key |= uint64(s.classes(v, row[on.greatest]))
	}
	var census uint64
	for position, c := range row {
		classes := s.classes(v, c)
		if weight := s.weights[classes]; weight != uncounted && (position < head || on.greatest < head) {
			census += weight
		} else {
			key = continued | 1<<(2*classBits) | s.numbers.number(key)<<classBits | uint64(classes)
		}
	}
	key = s.numbers.number(key)<<classBits | s.numbers.number(census|1<<countBits)
	return key | last
}

func (s *rowCache) ask(b *bundled, row []cell) *rowAnswer {
	if s.claims == 0 {
		return &s.results[0]
	}
	key := s.key(b, row)
	if number := s.numbers.get(key); number != 0 {
		return &s.results[number]
	}
	var found rowAnswer
	head, on := b.head(), &b.lane
	*on = b.placement
	on.UIDs = slices.Clone(b.uids)
	for lane, order := range b.orders {
		for position, c := range row {
			b.laneRow[position] = cell(b.vector.state(c, lane))
		}
		for i, rank := range order {
			if on.UIDs[head+i] = b.uids[head+rank]; head+rank == b.placement.greatest {
				on.greatest = head + i
			}
		}
		a := s.settle(b.laneRow, on)
		found = rowAnswer{
			premised: found.premised | a.premised, holds: found.holds | a.holds, fails: found.fails | ^a.holds,
			unmet: found.unmet | a.premised&^a.holds, open: found.open || a.open != 0,
		}
	}
	b.automaton.reserve(s.numbers.count, 2*b.automaton.room.entries)
	s.numbers.put(key, uint64(len(s.results)))
	s.results = append(s.results, found)
	return &s.results[len(s.results)-1]
}

// judgeConditions reports whether the claims with conditions surely hold in every lane of a run that has ended.
func (b *bundled) judgeConditions() (exercised claimSet, hold bool) {
	h, rules := &b.run, b.rules
	var now rowAnswer
	// In every lane the condition has been true by now. In some lane a premise may await it.
	var ever, pending claimSet
	for step, flags := range h.flags[:h.length+1] {
		if flags&visible == 0 && step != 0 {
			continue
		}
		if now = *b.surveys[0].ask(b, h.row(step)); now.open || now.unmet&rules.invariants != 0 {
			return 0, false
		}
		exercised |= rules.watched&^rules.sometimes&now.premised | rules.sometimes&now.holds
		ever, pending = ever|^now.fails, pending&now.fails|now.unmet
	}
	last := b.surveys[1].ask(b, h.row(h.length))
	doubtful := rules.final&last.unmet | rules.eventually&^ever | rules.leadsTo&pending |
		(rules.eventuallyAlways|rules.alwaysEventually)&now.fails
	return exercised | rules.neverVacuous | rules.ends&last.premised, doubtful == 0 && !last.open
}
