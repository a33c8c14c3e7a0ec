package bfs

import "unsafe"

// These loops take one cache through a whole chunk, as a vectorised query engine takes one operator through a column, so
// the cache and its mask stay close at hand. Each has cache.index and cache.find written out, and must agree with them.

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
	// needless is that of the group at hand.
	needless *needless
	// out receives the successors.
	out         steps
	transitions uint64
	// By state, arrivals holds the footprint of the step that queued it, and busy gathers the summaries' low bytes.
	arrivals, busy [chunkWords]uint8
	// wanted lists the states with a successor to follow: the offset of the entry, above the state's index.
	// Follow leaves at its front those that are spilled, and their number in spilled.
	wanted  [chunkWords]uint32
	spilled int
}

// apply appends the cached successors of the chosen states. It returns how many it dealt with before one that is
// missing. x.out must have room for two more successors than the states can have.
func apply[S shape](c *cache, x *expansion, chosen []uint16) int {
	done, wanted := lookUp[S](c, x, chosen)
	follow[S](c, x, x.wanted[:wanted])
	return done
}

// lookUp counts transitions and fills x.wanted. Like follow it writes first and then advances or not, so that it has no
// branch to mispredict.
func lookUp[S shape](c *cache, x *expansion, chosen []uint16) (done int, wanted uint) {
	width := widthOf[S](len(c.mask))
	first, last, transitions := c.mask[0], c.mask[width-1], uint64(0)
	for ; done < len(chosen); done++ {
		index := int(chosen[done] % chunkWords)
		state := at(unsafe.SliceData(x.states), index*width)
		low, high := *state&first, *at(state, width-1)&last
		hash := low * multiplier
		if width > 1 {
			hash += high * rotated(width-1)
		}
		for j := 1; j < width-1; j++ {
			hash += *at(state, j) & c.mask[j] * rotated(j)
		}
		offset := int(hash>>(c.shift&63)) * stepStride(width)
		entry := at(unsafe.SliceData(c.words), offset)
		summary := *at(entry, width)
		var differences uint64
		for j := 1; j < width-1; j++ {
			differences |= *at(entry, j) ^ *at(state, j)&c.mask[j]
		}
		if *entry != low || width > 1 && *at(entry, width-1) != high || differences != 0 {
			break
		}
		x.wanted[wanted%chunkWords] = uint32(offset*chunkWords + index)
		x.busy[index] |= uint8(summary)
		transitions += summary >> 32
		needless := &x.needless[x.arrivals[index]]
		wanted += uint(needless[uint8(summary>>8)]&needless[uint8(summary>>16)]) ^ 1
	}
	x.transitions += transitions
	return done, wanted
}

func follow[S shape](c *cache, x *expansion, wanted []uint32) {
	width, used := widthOf[S](len(c.mask)), len(x.out.footprints)
	words, footprints := unsafe.SliceData(x.out.words), unsafe.Pointer(unsafe.SliceData(x.out.footprints))
	x.spilled = 0
	for _, item := range wanted {
		index := int(item % chunkWords)
		state, entry := at(unsafe.SliceData(x.states), index*width), at(unsafe.SliceData(c.words), int(item/chunkWords))
		if *at(entry, width)&summarySpilled != 0 {
			wanted[x.spilled] = item
			x.spilled++
			continue
		}
		first, second := uint8(*at(entry, width)>>8), uint8(*at(entry, width)>>16)
		needless := &x.needless[x.arrivals[index]]
		next := used + 1 - int(needless[first])
		*(*uint8)(unsafe.Add(footprints, used)) = first
		*(*uint8)(unsafe.Add(footprints, next)) = second
		one, two, deltas := at(words, used*width), at(words, next*width), at(entry, width+1)
		*one = *state ^ *deltas
		*two = *state ^ *at(deltas, width)
		for j := 1; j < width; j++ {
			*at(one, j) = *at(state, j) ^ *at(deltas, j)
			*at(two, j) = *at(state, j) ^ *at(deltas, width+j)
		}
		used = next + 1 - int(needless[second])
	}
	x.out.words = x.out.words[:used*width]
	x.out.footprints = x.out.footprints[:used]
}

// replace XORs into each state from next on the delta that the cache holds for it. It stops at the first miss.
func replace[S shape](c *cache, states []uint64, next int) int {
	width := widthOf[S](len(c.mask))
	first, last := c.mask[0], c.mask[width-1]
	for total := len(states) / width; next < total; next++ {
		state := at(unsafe.SliceData(states), next*width)
		low, high := *state&first, *at(state, width-1)&last
		hash := low * multiplier
		if width > 1 {
			hash += high * rotated(width-1)
		}
		for j := 1; j < width-1; j++ {
			hash += *at(state, j) & c.mask[j] * rotated(j)
		}
		entry := at(unsafe.SliceData(c.words), int(hash>>(c.shift&63))*2*width)
		differences := (*entry ^ low) | (*at(entry, width-1) ^ high)
		for j := 1; j < width-1; j++ {
			differences |= *at(entry, j) ^ *at(state, j)&c.mask[j]
		}
		if differences != 0 {
			break
		}
		*state ^= *at(entry, width)
		for j := 1; j < width; j++ {
			*at(state, j) ^= *at(entry, width+j)
		}
	}
	return next
}

// loops are the inner loops for one width.
type loops struct {
	sieve   func(states, mask []uint64, invert int, chosen []uint16) []uint16
	sift    func(c *cache, states []uint64, next int, chosen []uint16) (int, []uint16)
	apply   func(c *cache, x *expansion, chosen []uint16) int
	replace func(c *cache, states []uint64, next int) int
}

func loopsFor(width int) loops {
	switch width {
	case 1:
		return loops{sieve[[1]byte], sift[[1]byte], apply[[1]byte], replace[[1]byte]}
	case 2:
		return loops{sieve[[2]byte], sift[[2]byte], apply[[2]byte], replace[[2]byte]}
	default:
		return loops{sieve[[3]byte], sift[[3]byte], apply[[3]byte], replace[[3]byte]}
	}
}
