package sweep

import "math"

// vector has a value for each lane of a bundle. It is stored as the number of a pattern, which divides the lanes into
// groups, followed by the distinct value of each group. Few patterns occur, since they depend on where the UIDs stand
// and not on what they are. So work on a vector follows its groups, and only a new pattern costs a pass over the lanes.
type vector []uint16

func (v vector) pattern() uint16  { return v[0] }
func (v vector) values() []uint16 { return v[1:] }
func (v vector) uniform() bool    { return len(v) == 2 }

// patterns numbers the ways to group lanes. Groups are numbered by their first lanes, so that equal vectors are stored
// alike. Pattern 0 has one group.
type patterns struct {
	scalar *automaton
	// groups holds each pattern's group by lane. Separate is the pattern with a group for each lane.
	groups   pool
	separate uint16
	// mergers lists a pattern and the new group of each of its groups, and merged holds the pattern that results.
	mergers pool
	merged  []uint16
	// joins indexes joined by three patterns.
	joins  table
	joined pool

	groupOf              []uint16 // By value, each group plus 1, and all 0 between calls.
	result, merger, work []uint16
}

func newPatterns(scalar *automaton, lanes int) patterns {
	p := patterns{
		scalar: scalar, groups: newPool(make([]uint16, lanes)...), work: make([]uint16, lanes),
		mergers: newPool(0, 0), merged: []uint16{0}, joins: newTable(), joined: newPool(0),
		groupOf: make([]uint16, math.MaxUint16+1),
	}
	for lane := range p.work {
		p.work[lane] = uint16(lane)
	}
	p.separate = p.intern(p.work)
	return p
}

func (p *patterns) size() int {
	return len(p.groups.entries) + len(p.mergers.entries) + len(p.joined.entries)
}

func (p *patterns) intern(groups []uint16) uint16 {
	p.scalar.reserve(p.groups.len(), math.MaxUint16)
	number, _ := p.groups.intern(groups)
	return uint16(number)
}

func (p *patterns) at(v vector, lane int) uint16 {
	return v.values()[p.groups.at(int(v.pattern()))[lane]]
}

// vector merges the groups of a pattern that have equal values. The result is valid until the next call.
func (p *patterns) vector(pattern uint16, values []uint16) vector {
	result, merger := p.result[:0], p.merger[:0]
	result, merger = append(result, pattern), append(merger, pattern)
	for _, value := range values {
		if p.groupOf[value] == 0 {
			p.groupOf[value], result = uint16(len(result)), append(result, value)
		}
		merger = append(merger, p.groupOf[value]-1)
	}
	for _, value := range result[1:] {
		p.groupOf[value] = 0
	}
	p.result, p.merger = result, merger
	if vector(result).uniform() {
		result[0] = 0
	} else if len(result) < len(merger) {
		result[0] = p.merge(merger)
	}
	return result
}

func (p *patterns) merge(merger []uint16) uint16 {
	number, added := p.mergers.intern(merger)
	if added {
		for lane, group := range p.groups.at(int(merger[0])) {
			p.work[lane] = merger[1+group]
		}
		p.merged = append(p.merged, p.intern(p.work))
	}
	return p.merged[number]
}

// join returns the pattern in whose groups three vectors are all constant, and for each group its group in each.
func (p *patterns) join(a, b, c vector) (pattern uint16, triples []uint16) {
	pack := func(a, b, c uint16) uint64 { return continued | uint64(a) | uint64(b)<<16 | uint64(c)<<32 }
	key := pack(a.pattern(), b.pattern(), c.pattern())
	number := int(p.joins.get(key))
	if number == 0 {
		inA, inB, inC := p.groups.at(int(a.pattern())), p.groups.at(int(b.pattern())), p.groups.at(int(c.pattern()))
		found, seen := []uint16{0}, newTable()
		for lane := range p.work {
			group := int(seen.number(pack(inA[lane], inB[lane], inC[lane]))) - 1
			if p.work[lane] = uint16(group); 3*group+1 == len(found) {
				found = append(found, inA[lane], inB[lane], inC[lane])
			}
		}
		found[0] = p.intern(p.work)
		number, _ = p.joined.intern(found)
		p.joins.put(key, uint64(number))
	}
	found := p.joined.at(number)
	return found[0], found[1:]
}
