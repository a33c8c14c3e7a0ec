package search

import "unsafe"

// shape selects a copy of an inner loop at compile time: for states of one word, of two, or of any number.
type shape interface{ [1]byte | [2]byte | [3]byte }

func widthOf[S shape](width int) int {
	var s S
	if len(s) < 3 {
		return len(s)
	}
	return width
}

func at(words *uint64, index int) *uint64 {
	return (*uint64)(unsafe.Add(unsafe.Pointer(words), 8*index))
}

// sieve lists the states that have a bit of the mask set or, with invert at 1, those that have none.
func sieve[S shape](states, mask []uint64, invert int, chosen []uint16) []uint16 {
	width := widthOf[S](len(mask))
	count, first, last := 0, mask[0], mask[width-1]
	chosen = chosen[:len(states)/width]
	for i := range chosen {
		state := at(unsafe.SliceData(states), i*width)
		set := *state&first | *at(state, width-1)&last
		for j := 1; j < width-1; j++ {
			set |= *at(state, j) & mask[j]
		}
		chosen[count] = uint16(i)
		count += int((set|-set)>>63) ^ invert
	}
	return chosen[:count]
}

// sift looks up a test for each state from next on, and appends those that pass. It stops at the first miss.
func sift[S shape](c *cache, states []uint64, next int, chosen []uint16) (int, []uint16) {
	width := widthOf[S](len(c.mask))
	count, total, first, last := len(chosen), len(states)/width, c.mask[0], c.mask[width-1]
	chosen = chosen[:total]
	for ; next < total; next++ {
		state := at(unsafe.SliceData(states), next*width)
		low, high := *state&first, *at(state, width-1)&last
		hash := low * multiplier
		if width > 1 {
			hash += high * rotated(width-1)
		}
		for j := 1; j < width-1; j++ {
			hash += *at(state, j) & c.mask[j] * rotated(j)
		}
		entry := at(unsafe.SliceData(c.words), int(hash>>(c.shift&63))*(width+1))
		differences := (*entry ^ low) | (*at(entry, width-1) ^ high)
		for j := 1; j < width-1; j++ {
			differences |= *at(entry, j) ^ *at(state, j)&c.mask[j]
		}
		if differences != 0 {
			break
		}
		chosen[count] = uint16(next)
		count += int(*at(entry, width))
	}
	return next, chosen[:count]
}

func stepStride(width int) int { return (1+inlineDeltas)*width + 1 + width/2&1 }

// expansion is what apply reads and writes besides the cache.
type expansion struct {
	states []uint64
	// out receives the successors.
	out []uint64
	// busy gathers, by state, the low byte of the summaries.
	busy        [chunkWords]uint8
	transitions uint64
}

// apply appends the cached successors of the chosen states. It returns how many it dealt with before one that is
// missing or spilled. It writes both deltas and then counts, so that it has no branch to mispredict: x.out must have
// room for two successors of each state.
func apply[S shape](c *cache, x *expansion, chosen []uint16) int {
	width := widthOf[S](len(c.mask))
	first, last, shift := c.mask[0], c.mask[width-1], c.shift&63
	states, words, out := unsafe.SliceData(x.states), unsafe.SliceData(c.words), unsafe.SliceData(x.out)
	used, done := len(x.out), 0
	for ; done < len(chosen); done++ {
		index := int(chosen[done])
		state := at(states, index*width)
		low, high := *state, *at(state, width-1)
		hash := low & first * multiplier
		if width > 1 {
			hash += high & last * rotated(width-1)
		}
		for j := 1; j < width-1; j++ {
			hash += *at(state, j) & c.mask[j] * rotated(j)
		}
		entry := at(words, int(hash>>shift)*stepStride(width))
		summary := *at(entry, width)
		differences := (*entry ^ low&first) | summary&summarySpilled
		if width > 1 {
			differences |= *at(entry, width-1) ^ high&last
		}
		for j := 1; j < width-1; j++ {
			differences |= *at(entry, j) ^ *at(state, j)&c.mask[j]
		}
		if differences != 0 {
			break
		}
		to, deltas := at(out, used), at(entry, width+1)
		*to, *at(to, width) = low^*deltas, low^*at(deltas, width)
		if width > 1 {
			*at(to, width-1), *at(to, 2*width-1) = high^*at(deltas, width-1), high^*at(deltas, 2*width-1)
		}
		for j := 1; j < width-1; j++ {
			*at(to, j), *at(to, width+j) = *at(state, j)^*at(deltas, j), *at(state, j)^*at(deltas, width+j)
		}
		used += int(summary&summaryCount) * width
		x.busy[index%chunkWords] |= uint8(summary)
		x.transitions += summary >> 32
	}
	x.out = x.out[:used]
	return done
}

// loops are the inner loops for one width.
type loops struct {
	sieve func(states, mask []uint64, invert int, chosen []uint16) []uint16
	sift  func(c *cache, states []uint64, next int, chosen []uint16) (int, []uint16)
	apply func(c *cache, x *expansion, chosen []uint16) int
}

func loopsFor(width int) loops {
	switch width {
	case 1:
		return loops{sieve[[1]byte], sift[[1]byte], apply[[1]byte]}
	case 2:
		return loops{sieve[[2]byte], sift[[2]byte], apply[[2]byte]}
	default:
		return loops{sieve[[3]byte], sift[[3]byte], apply[[3]byte]}
	}
}
