package reduce

import (
	"math/bits"
	"slices"

	"github.com/recount-checker/recount/explorer/internal/store/tables"
	"github.com/recount-checker/recount/model/lts"
)

// dropper is one worker's bfs.Stale. It remembers by the tables' numbers what it has told and been told.
type dropper struct {
	shared    *staleness
	t         *tables.Tables
	evaluator *tables.Evaluator
	// steps is by process.
	steps []tables.Memo
	links []linkMemo
	epoch int
	// numbers holds, by slot, the shared numbers of its states or messages.
	numbers [][]uint32
	// queue and dropping are working space.
	queue, dropping []uint32
}

// linkMemo is what a worker knows of one link. Its sets settle most queues without a look at their messages.
type linkMemo struct {
	// holds is by queue, and is empty if unknown. Verdicts is by the receiver's state.
	holds    []messageSet
	verdicts []struct{ live, relied messageSet }
	// without is keyed by a queue and a message. Kept is keyed by a state and a queue with a message that sets have no bit for.
	without, kept tables.Memo
}

// messageSet has a bit for each of a link's first messages, and one for all the others, which no verdict sets.
type messageSet [2]uint64

const otherMessages = 127

func (s *messageSet) add(message uint32) {
	message = min(message, otherMessages)
	s[message/64] |= 1 << (message % 64)
}

func (s messageSet) less(other messageSet) messageSet {
	return messageSet{s[0] &^ other[0], s[1] &^ other[1]}
}

func (s messageSet) empty() bool { return s[0]|s[1] == 0 }

func (s *staleness) newDropper(evaluator *tables.Evaluator) *dropper {
	t := evaluator.Tables()
	return &dropper{
		shared: s, t: t, evaluator: evaluator, steps: make([]tables.Memo, t.Nodes()), links: make([]linkMemo, t.Links()),
		numbers: make([][]uint32, t.Width()),
	}
}

// number returns the shared number of a node's state, or of a message in a queue's slot.
func (d *dropper) number(slot int, own uint32) uint32 {
	known := cell(&d.numbers[slot], own)
	if *known == noValue && slot < d.t.Nodes() {
		*known = d.shared.number(d.t.Value(slot, own))
	} else if *known == noValue {
		*known = d.shared.number(d.t.Message(slot-d.t.ChannelSlot(0), own))
	}
	return *known
}

// lock precedes every change to what is shared, which a snapshot's journal must then have in its place.
func (d *dropper) lock() (unlock func()) {
	d.evaluator.Order()
	d.shared.Lock()
	return d.shared.Unlock
}

func (d *dropper) Record(from tables.Vector, steps []tables.Step) {
	for i := range steps {
		for process := 0; process < len(d.steps) && !steps[i].Pruned; process++ {
			if before, after := from[process], steps[i].To[process]; before != after {
				if _, known := d.steps[process].Get(before, after); !known {
					d.record(process, before, after)
				}
			}
		}
	}
}

func (d *dropper) record(process int, before, after uint32) {
	defer d.lock()()
	d.steps[process].Put(before, after, 0)
	d.t.Charge(tables.MemoBytes)
	d.shared.pending = append(d.shared.pending, localStep{process, d.number(process, before), d.number(process, after)})
}

func (d *dropper) Keep(link int, v tables.Vector) uint32 {
	s, known := d.shared, &d.links[link]
	process, queue := s.rules.Links[link].To, v[d.t.ChannelSlot(link)]
	if queue == 0 || s.rules.Sleepers && d.t.Control(v[d.t.ControlSlot()]).Status(process) == lts.Dormant {
		return queue
	}
	local := v[process]
	if d.epoch != s.epoch || int(local) >= len(known.verdicts) || int(queue) >= len(known.holds) || known.holds[queue].empty() {
		d.prepare(link, local, queue)
	}
	doubtful := known.holds[queue].less(known.verdicts[local].live)
	switch {
	case doubtful.empty():
		return queue
	case doubtful.less(known.verdicts[local].relied).empty():
		for i, word := range doubtful {
			for ; word != 0; word &= word - 1 {
				queue = d.remove(link, queue, uint32(64*i+bits.TrailingZeros64(word)))
			}
		}
		return queue
	case s.scouting || doubtful[1]>>(otherMessages%64) == 0:
		return d.sift(link, local, queue)
	}
	kept, found := known.kept.Get(local, queue)
	if !found {
		kept = d.sift(link, local, queue)
		known.kept.Put(local, queue, kept)
		d.t.Charge(tables.MemoBytes)
	}
	return kept
}

// prepare brings a link's memo up to date for a state and a queue.
func (d *dropper) prepare(link int, local, queue uint32) {
	for i := 0; d.epoch != d.shared.epoch && i < len(d.links); i++ {
		known := &d.links[i]
		for j := range known.verdicts {
			known.verdicts[j].relied = messageSet{}
		}
		d.t.Charge(-tables.MemoBytes * known.kept.Len())
		known.kept = tables.Memo{}
	}
	d.epoch = d.shared.epoch
	const setBytes = 16
	known := &d.links[link]
	before := len(known.holds) + 2*len(known.verdicts)
	cell(&known.verdicts, local)
	for _, message := range d.t.Channel(link, queue) {
		cell(&known.holds, queue).add(message)
	}
	d.t.Charge(setBytes * (len(known.holds) + 2*len(known.verdicts) - before))
}

// remove returns a queue without any copy of a message. Messages are always removed one by one, by ascending number, so that
// a journal numbers the same queues on the way whatever a worker happens to know.
func (d *dropper) remove(link int, queue, message uint32) uint32 {
	rest, known := d.links[link].without.Get(queue, message)
	if !known {
		d.queue = slices.DeleteFunc(append(d.queue[:0], d.t.Channel(link, queue)...), func(m uint32) bool { return m == message })
		rest = d.evaluator.InternChannel(link, d.queue)
		d.links[link].without.Put(queue, message, rest)
		d.t.Charge(tables.MemoBytes)
	}
	return rest
}

// sift asks what is shared about each message of a queue.
func (d *dropper) sift(link int, local, queue uint32) uint32 {
	defer d.lock()()
	s, verdict := d.shared, &d.links[link].verdicts[local]
	state := d.number(s.rules.Links[link].To, local)
	d.dropping = d.dropping[:0]
	for _, message := range d.t.Channel(link, queue) {
		a, set := arrival{s.letter(letter{uint32(link), d.number(d.t.ChannelSlot(link), message)}), state}, &verdict.live
		if s.settle(a, d.evaluator.Poll) != live {
			if d.dropping = append(d.dropping, message); s.scouting {
				continue
			}
			s.set(a, relied)
			s.dropped, set = true, &verdict.relied
		}
		if message < otherMessages {
			set.add(message)
		}
	}
	slices.Sort(d.dropping)
	for _, message := range slices.Compact(d.dropping) {
		queue = d.remove(link, queue, message)
	}
	return queue
}

func (d *dropper) Learn() bool {
	if len(d.shared.pending) == 0 {
		return false
	}
	defer d.lock()()
	return d.shared.learn(d.evaluator.Poll)
}

func (d *dropper) Dropped() bool { return d.shared.dropped }

func (d *dropper) Scout(on bool) {
	defer d.lock()()
	d.shared.scouting = on
}

func (d *dropper) Forget() {
	d.shared.epoch, d.shared.dropped = d.shared.epoch+1, false
	d.shared.release()
}
