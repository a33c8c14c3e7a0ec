package sweep

import (
	"context"
	"slices"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
)

func lanesOf(width int) int {
	if width <= 1 {
		return 1
	}
	return width * lanesOf(width-1)
}

// permutations lists the orders of 0 to n-1, lexicographically.
func permutations(n int) (all [][]int) {
	if n == 0 {
		return [][]int{nil}
	}
	for _, shorter := range permutations(n - 1) {
		for place := range n {
			all = append(all, slices.Insert(slices.Clone(shorter), place, n-1))
		}
	}
	slices.SortFunc(all, slices.Compare)
	return all
}

// bundleWidth returns how many of so many permuted positions should vary in a bundle. A bundle pays for its vectors
// only if many others have the same UIDs in those positions.
func bundleWidth(permuted int) int {
	const leastInHead, most = 4, 6
	return min(max(permuted-leastInHead, 1), most)
}

// bundled covers the placements of a ring a bundle at a time. It only ever vouches for a bundle in which every run
// ends and violates nothing, and leaves any other to be taken an instance at a time.
type bundled struct {
	*tabled
	// width is the number of positions that vary in a bundle, and orders lists their ranks by lane.
	width  int
	orders [][]int
	// ranks is the same by position.
	ranks  []vector
	vector *vectorAutomaton
	run    history

	block topology.Block
	uids  []model.UID // Those of the current bundle's first lane.
	// alike holds, by local state, the vector cell with it in every lane. tails indexes tailCells by the UIDs that vary.
	alike     []cell
	tails     table
	tailCells []cell

	surveys [2]rowCache
	lane    placement
	laneRow []cell
	sum     []uint64
	list    []int32
	// messages and rounds are by lane.
	messages, rounds []int32

	// fallbacks rises with each bundle that falls back, and falls with each vouched for.
	vouched, fallbacks uint64
}

func newBundled(t *tabled, width int) *bundled {
	n := t.history.n
	b := &bundled{tabled: t, width: width, orders: permutations(width), run: history{n: n, halted: t.history.halted}}
	b.messages, b.rounds, b.laneRow = make([]int32, len(b.orders)), make([]int32, len(b.orders)), make([]cell, n)
	b.run.grow()
	b.vector = newVectorAutomaton(b.automaton, len(b.orders))
	byLane := make([]uint16, len(b.orders))
	for i := range width {
		for lane, order := range b.orders {
			byLane[lane] = uint16(order[i])
		}
		b.ranks = append(b.ranks, slices.Clone(b.vector.vector(b.vector.separate, byLane)))
	}
	b.sum = make([]uint64, b.vector.words)
	b.surveys = [2]rowCache{newRowCache(b.automaton.watched, 0), newRowCache(b.automaton.final, 1)}
	return b
}

// tooWide reports whether filling the tables has cost so much more than using them that narrower bundles, of which
// there are width times as many, would be quicker.
func (b *bundled) tooWide() bool {
	const lookUpsPerStep = 4
	return b.vector.laneSteps*lookUpsPerStep > b.run.rounds*uint64(b.run.n*b.width)
}

// cover takes bundles from an index on, advancing it. It stops at instances that must be taken one at a time, and
// returns the index that follows them.
func (b *bundled) cover(ctx context.Context, space *topology.Space, next *uint64, hi uint64, own share) uint64 {
	if *next < b.block.Lo || *next >= b.block.Hi {
		b.block, b.tails, b.tailCells = space.BlockAt(*next), newTable(), nil
	}
	block, lanes := &b.block, uint64(len(b.orders))
	hi = min(hi, block.Hi)
	if !block.Permutes || !block.Network.IsRing() || block.Fixed == 0 || block.Fixed+b.width > len(block.UIDs) {
		return hi
	}
	if past := (*next - block.Lo) % lanes; past != 0 || hi-*next < lanes {
		return *next + min(lanes-past, hi-*next)
	}
	for b.uids = space.At(*next).UIDs; hi-*next >= lanes; *next += lanes {
		if ctx.Err() != nil || b.vector.crowded() {
			return *next
		}
		if own.owns(b.varying()) {
			if !b.vouch(*next) {
				b.fallbacks++
				return *next + lanes
			}
			b.vouched, b.fallbacks = b.vouched+1, b.fallbacks-min(b.fallbacks, 1)
		}
		nextBundle(b.uids, b.width)
	}
	return hi
}

// nextBundle steps to the next order of all but the last few UIDs, which ascend before and after.
func nextBundle(uids []model.UID, width int) {
	slices.Reverse(uids[len(uids)-width:])
	pivot := len(uids) - 2
	for pivot >= 0 && uids[pivot] > uids[pivot+1] {
		pivot--
	}
	slices.Reverse(uids[pivot+1:])
	if pivot >= 0 {
		larger, _ := slices.BinarySearch(uids[pivot+1:], uids[pivot])
		uids[pivot], uids[pivot+1+larger] = uids[pivot+1+larger], uids[pivot]
	}
}

// head is the number of positions that have the same UID in every lane.
func (b *bundled) head() int { return len(b.uids) - b.width }

// vouch adds the current bundle to the quick tally, or returns false.
func (b *bundled) vouch(index uint64) bool {
	root, h := b.block.Root(b.uids), &b.run
	if root >= b.head() {
		return false
	}
	allowed := b.place(model.Instance{Network: b.block.Network, UIDs: b.uids, Root: root})
	h.flags[0] = b.begin(h.row(0))
	if h.run(b.vector, min(allowed.rounds, mostCells/(2*h.n))); h.stop != ended {
		return false
	}
	exercised, holds := b.judgeConditions()
	if !holds {
		return false
	}
	messages, rounds := b.countAllMessages(index), b.countRounds(index)
	for i := range allowed.costs {
		if !b.affords(&allowed.costs[i], &messages, &rounds) {
			return false
		}
	}
	l := &b.quickTally
	l.messages.merge(&messages)
	l.rounds.merge(&rounds)
	l.exercised, l.mostSteps = l.exercised|exercised, max(l.mostSteps, h.length+1)
	if l.kinds != 1<<len(b.automaton.kinds)-1 {
		for _, c := range h.cells[:h.length*(h.n+1)] {
			l.kinds |= b.vector.facts[c.local()].kinds
		}
	}
	return true
}

// begin fills a row with the bundle's start, and returns the union of its flags.
func (b *bundled) begin(row []cell) (flags cell) {
	head, v := b.head(), b.vector
	b.wiring.begin(&b.placement.Instance, row[:head])
	for position, c := range row[:head] {
		if c.local() >= len(b.alike) {
			b.alike = append(b.alike, make([]cell, len(b.automaton.locals)-len(b.alike))...)
		}
		if b.alike[c.local()] == 0 {
			b.alike[c.local()] = v.cell(0, []uint16{uint16(c)})
		}
		row[position] = b.alike[c.local()]
	}
	copy(row[head:], b.tail())
	for _, c := range row {
		flags |= c
	}
	return flags
}

// varying returns a bit for the rank of each UID that varies.
func (b *bundled) varying() (ranks uint64) {
	rank := 0
	for _, uid := range b.uids[b.head():] {
		for b.block.UIDs[rank] != uid {
			rank++
		}
		ranks |= 1 << rank
	}
	return ranks
}

// tail returns the first cells of the positions that vary.
func (b *bundled) tail() []cell {
	head, v, key := b.head(), b.vector, b.varying()
	if end := b.tails.get(key); end != 0 {
		return b.tailCells[int(end)-b.width : end]
	}
	cells := make([]cell, b.width)
	instance, byRank := b.placement.Instance, make([]uint16, b.width)
	instance.UIDs = make([]model.UID, len(b.uids))
	for i := range cells {
		for rank := range byRank {
			copy(instance.UIDs, b.uids)
			instance.UIDs[head+i], instance.UIDs[head+rank] = b.uids[head+rank], b.uids[head+i]
			byRank[rank] = uint16(b.wiring.start(&instance, head+i))
		}
		ranks := b.ranks[i]
		cells[i] = v.cell(ranks.pattern(), v.mapped(ranks, func(rank uint16) uint16 { return byRank[rank] }))
	}
	b.tailCells = append(b.tailCells, cells...)
	b.tails.put(key, uint64(len(b.tailCells)))
	return cells
}
