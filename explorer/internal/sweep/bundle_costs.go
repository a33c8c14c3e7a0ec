package sweep

import (
	"math"
	"slices"

	"github.com/recount-checker/recount/properties/judge"
)

// countMessages counts, by lane, the messages of the rounds after lo up to hi.
func (b *bundled) countMessages(counts []int32, lo, hi int) {
	h := &b.run
	if len(b.list) < len(h.cells) {
		b.list = make([]int32, len(h.cells))
	}
	b.vector.shortfall(h, lo, hi, b.sum, b.list)
	var most int32
	for _, sent := range h.sent[lo+1 : hi+1] {
		most += int32(sent)
	}
	var word uint64
	for lane := range counts {
		if lane%lanesPerWord == 0 {
			word = b.sum[lane/lanesPerWord]
		}
		counts[lane], word = most-int32(uint16(word)), word>>16
	}
}

// countRounds finds each lane's last round in which something was sent or changed. It overwrites b.messages.
func (b *bundled) countRounds() {
	h := &b.run
	clear(b.rounds)
	for round, left := h.length, len(b.rounds); round > 0 && left > 0; round-- {
		b.countMessages(b.messages, round-1, round)
		for lane, sent := range b.messages {
			if b.rounds[lane] == 0 && (sent > 0 || b.changes(lane, round)) {
				b.rounds[lane] = int32(round)
				left--
			}
		}
	}
}

func (b *bundled) changes(lane, round int) bool {
	before, states := b.run.row(round-1), &b.vector.states
	for position, c := range b.run.row(round) {
		if from, to := before[position].local(), c.local(); from != to && states.at(from)[lane] != states.at(to)[lane] {
			return true
		}
	}
	return false
}

// summarise takes costs by lane, and the index of the first lane.
func summarise(byLane []int32, index uint64) costs {
	least, most, total := int32(math.MaxInt32), int32(0), int32(0)
	for _, cost := range byLane {
		least, most, total = min(least, cost), max(most, cost), total+cost
	}
	return costs{
		runs: uint64(len(byLane)), least: uint64(least), most: uint64(most), low: uint64(total),
		worst: index + uint64(slices.Index(byLane, most)),
	}
}

// affords reports whether every lane is surely within a bound. It may overwrite b.messages.
func (b *bundled) affords(limit *costLimit, messages, rounds *costs) bool {
	if limit.Phase == nil {
		spent := messages
		if limit.Measure == judge.Rounds {
			spent = rounds
		}
		return int(spent.least) >= limit.least && int(spent.most) <= limit.most
	}
	h := &b.run
	if limit.least > 0 || limit.Measure != judge.Messages {
		return false
	}
	// The cells' counts are those of their busiest lanes, and so most often settle it.
	if b.dearestPhase(limit, h) <= limit.most {
		return true
	}
	phases := b.phases[limit.claim.first()]
	for lo, hi := 0, 1; hi <= h.length; hi++ {
		if hi < h.length && phases[hi] == phases[lo] {
			continue
		}
		if b.countMessages(b.messages, lo, hi); int(slices.Max(b.messages)) > limit.most {
			return false
		}
		lo = hi
	}
	return true
}
