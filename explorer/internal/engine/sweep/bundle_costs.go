package sweep

import (
	"bytes"
	"math"
	"slices"

	"github.com/recount-checker/recount/properties/judge"
)

// mostAdded is how many shortfalls can be added, eight lanes to a word, before a byte could overflow.
const mostAdded = math.MaxUint8 / 2

// shortfalls lists the places of the shortfalls of the rounds after lo up to hi. It also returns the messages that
// a lane with no shortfall would send in them.
func (b *bundled) shortfalls(lo, hi int) (places []int32, most int32) {
	h, count := &b.run, 0
	if len(b.list) < len(h.cells) {
		b.list = make([]int32, len(h.cells))
	}
	places = b.list
	for round := lo; round < hi; round++ {
		if most += int32(h.sent[round+1]); h.flags[round]&uneven == 0 {
			continue
		}
		for _, c := range h.row(round) { // A branch here would often be mispredicted.
			places[count] = int32(c.local())
			count += int(c / uneven & 1)
		}
	}
	places = places[:count]
	for i, state := range places {
		places[i] = b.vector.shortfallAt[state]
	}
	return places, most
}

// addUp returns, by lane, the sum of at most mostAdded shortfalls.
func (b *bundled) addUp(places []int32) []byte {
	sum, words := b.sum, b.vector.shortBytes
	clear(sum)
	for some := range slices.Chunk(places, 4) {
		var at [4]int32 // Place 0 holds no shortfall.
		copy(at[:], some)
		addFour(sum, words[at[0]:], words[at[1]:], words[at[2]:], words[at[3]:])
	}
	return bytesOf(b.sum)[:len(b.orders)]
}

// addFour is kept apart so that its loop has the registers to itself.
//
//go:noinline
func addFour(sum, a, b, c, d []uint64) {
	a, b, c, d = a[:len(sum)], b[:len(sum)], c[:len(sum)], d[:len(sum)]
	for i := range sum {
		sum[i] += a[i] + b[i] + c[i] + d[i]
	}
}

// countMessages fills b.messages with each lane's messages in the rounds after lo up to hi.
func (b *bundled) countMessages(lo, hi int) []int32 {
	places, most := b.shortfalls(lo, hi)
	first := min(len(places), mostAdded)
	counts := b.messages
	for lane, short := range b.addUp(places[:first])[:len(counts)] {
		counts[lane] = most - int32(short)
	}
	for rest := range slices.Chunk(places[first:], mostAdded) {
		for lane, short := range b.addUp(rest)[:len(counts)] {
			counts[lane] -= int32(short)
		}
	}
	return counts
}

// countAllMessages summarises the messages of the whole run. Mostly the shortfalls fit a byte, and need no list by lane.
func (b *bundled) countAllMessages(index uint64) costs {
	soFar := &b.quickTally.messages
	places, most := b.shortfalls(0, b.run.length)
	if len(places) > mostAdded || len(b.orders)%8 != 0 {
		return summarise(b.countMessages(0, b.run.length), index, soFar)
	}
	short, full := b.addUp(places), uint64(most)
	least, greatest, total := spanOfBytes(b.sum[:len(short)/8])
	if full-least >= soFar.most {
		index += uint64(bytes.IndexByte(short, byte(least)))
	}
	lanes := uint64(len(short))
	return costs{runs: lanes, least: full - greatest, most: full - least, low: full*lanes - total, worst: index}
}

// spanOfBytes returns the least, the greatest and the sum of the bytes in at most 128 words. It tests four bytes at once,
// each in 16 bits, and takes a word apart only if it holds a new extreme.
func spanOfBytes(words []uint64) (least, greatest, total uint64) {
	const ones, low, high = 0x0001_0001_0001_0001, 0x00ff_00ff_00ff_00ff, 0x8000_8000_8000_8000
	least, greatest = words[0]&0xff, words[0]&0xff
	floor, ceiling := high-least*ones, high+greatest*ones
	var sums uint64
	for _, word := range words {
		even, odd := word&low, word>>8&low
		if sums += even + odd; (even+floor)&(odd+floor)&(ceiling-even)&(ceiling-odd)&high == high {
			continue
		}
		for range 8 {
			least, greatest, word = min(least, word&0xff), max(greatest, word&0xff), word>>8
		}
		floor, ceiling = high-least*ones, high+greatest*ones
	}
	return least, greatest, sums&0xffff + sums>>16&0xffff + sums>>32&0xffff + sums>>48
}

// countRounds finds each lane's last round in which something was sent or changed.
func (b *bundled) countRounds(index uint64) costs {
	last, lanes := b.run.length, uint64(len(b.orders))
	if places, most := b.shortfalls(max(last-1, 0), last); bytes.IndexByte(b.addUp(places), byte(most)) < 0 {
		return costs{runs: lanes, least: uint64(last), most: uint64(last), worst: index, low: uint64(last) * lanes}
	}
	clear(b.rounds)
	for round, left := last, lanes; round > 0 && left > 0; round-- {
		for lane, sent := range b.countMessages(round-1, round) {
			if b.rounds[lane] == 0 && (sent > 0 || b.changes(lane, round)) {
				b.rounds[lane] = int32(round)
				left--
			}
		}
	}
	return summarise(b.rounds, index, &b.quickTally.rounds)
}

func (b *bundled) changes(lane, round int) bool {
	before, v := b.run.row(round-1), b.vector
	for position, c := range b.run.row(round) {
		if from := before[position]; from.local() != c.local() && v.state(from, lane) != v.state(c, lane) {
			return true
		}
	}
	return false
}

// summarise takes costs by lane, and the index of the first lane. It finds the worst lane only if that would be the
// worst so far.
func summarise(byLane []int32, index uint64, soFar *costs) costs {
	least, most, total := int32(math.MaxInt32), int32(0), int32(0)
	for _, cost := range byLane {
		least, most, total = min(least, cost), max(most, cost), total+cost
	}
	if uint64(most) >= soFar.most {
		index += uint64(slices.Index(byLane, most))
	}
	return costs{runs: uint64(len(byLane)), least: uint64(least), most: uint64(most), low: uint64(total), worst: index}
}

// affords reports whether every lane is surely within a bound.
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
		if int(slices.Max(b.countMessages(lo, hi))) > limit.most {
			return false
		}
		lo = hi
	}
	return true
}
