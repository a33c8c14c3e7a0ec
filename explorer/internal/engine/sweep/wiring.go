package sweep

import (
	"slices"

	"github.com/recount-checker/recount/model"
)

// wiring is a network laid out for the tables.
type wiring struct {
	automaton *automaton
	network   *model.Network
	shapes    []shape
	// ring selects the round in which only neighbouring cells meet.
	ring bool
	// feeds lists, by node and then by port, where each message comes from.
	feeds [][]feed
	// starts remembers first cells, by position and the low bits of the UID.
	starts [][16]start
	inbox  []uint16
}

type feed struct{ from, port int32 }

type start struct {
	uid  model.UID
	root bool
	cell cell
}

func (c *wiring) lay(net *model.Network) {
	n := net.Size()
	if c.shapes == nil {
		c.shapes, c.feeds, c.starts = make([]shape, n), make([][]feed, n), make([][16]start, n)
	}
	c.network, c.ring = net, net.IsRing() && n >= 3
	clear(c.starts)
	for position := range n {
		s := shape{in: int32(len(net.In(position))), out: int32(len(net.Out(position))), onRing: c.ring}
		if c.ring {
			s.clockwise = int8(net.Layout().Clockwise[position])
		}
		c.shapes[position], c.feeds[position] = s, c.feeds[position][:0]
		for _, index := range net.In(position) {
			link := net.Link(index)
			c.feeds[position] = append(c.feeds[position], feed{int32(link.From), int32(link.FromPort)})
		}
	}
}

// begin fills a row with the start of an instance on the wiring's network, and returns the union of its flags.
func (c *wiring) begin(instance *model.Instance, row []cell) (flags cell) {
	for position := range row {
		row[position] = c.start(instance, position)
		flags |= row[position]
	}
	return flags
}

func (c *wiring) start(instance *model.Instance, position int) cell {
	a, uid := c.automaton, instance.UIDs[position]
	known, root := &c.starts[position][uid&15], position == instance.Root && a.knows.Has(model.KnowsRoot)
	if known.uid != uid || known.root != root || a.knows.Has(model.KnowsNeighbourUIDs) {
		*known = start{uid, root, a.start(instance, position, c.shapes[position])}
	}
	return known.cell
}

func (c *wiring) round(from, to []cell) (flags cell, sent int) {
	a := c.automaton
	if !c.ring {
		return c.anyRound(a, from, to)
	}
	for {
		flags, sent, missing := ringRound(a.steps.slots, a.steps.shift, from, to)
		if missing < 0 {
			return flags, sent
		}
		for position := missing; position < len(from); position++ {
			if key := ringKeyAt(from, position); a.steps.get(key) == 0 {
				a.learnOnRing(key)
			}
		}
	}
}

func ringKey(behind, here, ahead cell) uint64 {
	return uint64(behind&aheadMask | here&localMask | ahead&behindMask)
}

// ringKeyAt takes a row that ringRound has seen.
func ringKeyAt(row []cell, position int) uint64 {
	behind := row[len(row)-1]
	if position > 0 {
		behind = row[position-1]
	}
	return ringKey(behind, row[position], row[:len(row)+1][position+1])
}

// ringRound is the innermost loop, and so calls nothing. It stops at the first position whose step is missing.
func ringRound(slots []slot, shift uint8, from, to []cell) (flags cell, sent, missing int) {
	behind, here := from[len(from)-1], from[0]
	// Every row is followed by a copy of its first cell.
	from, to = from[:len(from)+1], to[:len(from)+1]
	from[len(from)-1] = here
	for position, ahead := range from[1:] {
		key := ringKey(behind, here, ahead)
		i := key * golden >> (shift & 63)
		for slots[i].key != key {
			if slots[i].key == 0 {
				return 0, 0, position
			}
			i = (i + 1) & uint64(len(slots)-1)
		}
		next := cell(slots[i].value)
		to[position], flags, sent = next, flags|next, sent+int(next>>sentShift)
		behind, here = here, ahead
	}
	return flags, sent, -1
}

func (a *automaton) learnOnRing(key uint64) cell {
	s := a.locals[cell(key).local()].shape
	inbox := []uint16{uint16(key >> aheadShift), uint16(key >> behindShift)}[:s.in]
	if s.clockwise == 0 {
		slices.Reverse(inbox)
	}
	return a.learn(key, cell(key), inbox...)
}

// anyRound looks a step up two ports at a time.
func (c *wiring) anyRound(a *automaton, from, to []cell) (flags cell, sent int) {
	for position, feeds := range c.feeds {
		key, shift := uint64(from[position]&localMask), aheadShift
		for _, f := range feeds {
			if shift > behindShift {
				key, shift = continued|a.steps.number(key), aheadShift
			}
			message := a.sends[from[f.from].sends()+int(f.port)]
			key, shift, sent = key|uint64(message)<<(shift&63), shift+messageBits, sent+int(min(message, 1))
		}
		next := cell(a.steps.get(key))
		if next == 0 {
			c.inbox = c.inbox[:0]
			for _, f := range feeds {
				c.inbox = append(c.inbox, a.sends[from[f.from].sends()+int(f.port)])
			}
			next = a.learn(key, from[position], c.inbox...)
		}
		to[position], flags = next, flags|next
	}
	return flags, sent
}
