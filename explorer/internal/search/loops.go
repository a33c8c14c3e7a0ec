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
	states   []uint64
	diamonds *diamonds
	// out receives the successors.
	out         steps
	transitions uint64
	// By state, arrivals holds the footprint of the step that queued it, and busy gathers the summaries' low bytes.
	arrivals, busy [chunkWords]uint8
}

// apply appends the cached successors of the chosen states. It returns how many it dealt with before one that is
// missing or spilled. It writes both successors and then counts those that are wanted, so that it has no branch to
// mispredict: x.out must have room for two more than that.
func apply[S shape](c *cache, x *expansion, chosen []uint16) (done int) {
	width := widthOf[S](len(c.mask))
	used := len(x.out.footprints)
	for ; done < len(chosen); done++ {
		index := int(chosen[done] % chunkWords)
		state, mask := at(unsafe.SliceData(x.states), index*width), unsafe.SliceData(c.mask)
		low, high := *state, *at(state, width-1)
		lowKey, highKey := low&*mask, high&*at(mask, width-1)
		hash := lowKey * multiplier
		if width > 1 {
			hash += highKey * rotated(width-1)
		}
		for j := 1; j < width-1; j++ {
			hash += *at(state, j) & *at(mask, j) * rotated(j)
		}
		entry := at(unsafe.SliceData(c.words), int(hash>>(c.shift&63))*stepStride(width))
		summary := *at(entry, width)
		differences := (*entry ^ lowKey) | summary&summarySpilled
		if width > 1 {
			differences |= *at(entry, width-1) ^ highKey
		}
		for j := 1; j < width-1; j++ {
			differences |= *at(entry, j) ^ *at(state, j)&*at(mask, j)
		}
		if differences != 0 {
			break
		}
		x.busy[index] |= uint8(summary)
		x.transitions += summary >> 32
		needless := &x.diamonds.needless[x.arrivals[index]]
		first, second := uint8(summary>>8), uint8(summary>>16)
		next := used + 1 - int(needless[first])
		words, footprints := unsafe.SliceData(x.out.words), unsafe.Pointer(unsafe.SliceData(x.out.footprints))
		one, two, deltas := at(words, used*width), at(words, next*width), at(entry, width+1)
		*(*uint8)(unsafe.Add(footprints, used)) = first
		*(*uint8)(unsafe.Add(footprints, next)) = second
		*one = low ^ *deltas
		*two = low ^ *at(deltas, width)
		if width > 1 {
			*at(one, width-1) = high ^ *at(deltas, width-1)
			*at(two, width-1) = high ^ *at(deltas, 2*width-1)
		}
		for j := 1; j < width-1; j++ {
			*at(one, j) = *at(state, j) ^ *at(deltas, j)
			*at(two, j) = *at(state, j) ^ *at(deltas, width+j)
		}
		used = next + 1 - int(needless[second])
	}
	x.out = steps{x.out.words[:used*width], x.out.footprints[:used]}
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
