package reduce

import (
	"slices"

	"github.com/recount-checker/recount/explorer/internal/store/tables"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/lts"
)

// A message is stale for a local state if receiving it has no effect, there and in every local state that can follow. What
// can follow is not forecast but learned: it is what the steps taken so far lead to.
//
// Suppose that a search comes to its end, and that all it dropped is still stale. Then each run of the whole system maps
// to a run of the search, by induction on its steps. A step that takes no stale message is enabled in the reduced state
// too, and so is among those learned. Any other only removes a stale message, or is a fault that spends some budget on
// one. Conversely, a reduced run is a real one once the stale messages in its way are delivered.

// dropsStale reports whether a system has messages that nothing but their receiver can tell from none.
func dropsStale(rules *lts.System) bool {
	return rules.Local() && len(rules.Links) > 0 && rules.Bound == 0 && !rules.Overheard && !rules.Merges
}

// staleness is what the workers of a search have learned.
type staleness struct {
	*values
	marks
	group *group
	rules *lts.System
	// receivers holds the handlers of each link's deliveries.
	receivers [][]*lts.Handler
	// states is by process and number.
	states [][]*localState
	// pending holds the steps of this level, which count only from the next, so that no verdict depends on timing.
	pending []localStep
	// epoch changes whenever the workers must forget what they were told.
	epoch            int
	refuted, dropped bool
	// scouting says that what is dropped is not relied on.
	scouting bool
	// ignored counts the arrivals that were tried and had no effect.
	ignored uint64
	try     func(handlers []*lts.Handler, local, message lts.Value) (ignored bool)
	// The rest is working space.
	orbit, settling, reviving []arrival
}

// localState is a vertex in the graph of a process's steps.
type localState struct {
	next, previous []uint32
	// blocks lists those in which it has marks.
	blocks []uint32
}

type localStep struct {
	process  int
	from, to uint32
}

func newStaleness(rules *lts.System, g *group, v *values) *staleness {
	s := &staleness{
		values: v, group: g, rules: rules, receivers: make([][]*lts.Handler, len(rules.Links)), states: make([][]*localState, rules.Processes),
		try: newTrial(),
	}
	for _, r := range rules.Rules {
		if h := r.Handler; h != nil && r.Takes != lts.None && !h.Wakes && !r.Twin {
			s.receivers[r.Takes] = append(s.receivers[r.Takes], h)
		}
	}
	return s
}

func (s *staleness) state(process int, number uint32) *localState {
	known := cell(&s.states[process], number)
	if *known == nil {
		const size = 160
		*known = new(localState)
		s.charge(size)
	}
	return *known
}

func (s *staleness) receiver(a arrival) *localState {
	return s.state(s.rules.Links[s.letters[a.letter].link].To, a.state)
}

// guess marks an arrival as stale.
func (s *staleness) guess(a arrival) {
	if s.set(a, stale) {
		at := s.receiver(a)
		at.blocks = append(at.blocks, a.letter/blockSize)
		s.charge(2 * tables.MemoBytes) // It has one among those tried too.
	}
}

func (s *staleness) renamed(r *memoRenaming, a arrival) arrival {
	if *cell(&r.letters, a.letter) == 0 {
		l := s.letters[a.letter]
		r.letters[a.letter] = 1 + s.letter(letter{uint32(s.group.link(int(l.link), r.renaming)), s.image(r, l.message)})
	}
	return arrival{r.letters[a.letter] - 1, s.image(r, a.state)}
}

// ignores tries an arrival. No run may have it, so a panic is no error. If a run does, the search will come upon it.
func (s *staleness) ignores(a arrival) bool {
	if known := s.tried.mark(a); known != unknown {
		return known == stale
	}
	l, found := s.letters[a.letter], live
	if s.try(s.receivers[l.link], s.list[a.state], s.list[l.message]) {
		found = stale
	}
	s.tried.set(a, found)
	return found == stale
}

// newTrial returns a function that reports whether some handlers all ignore a message. It allocates nothing itself.
func newTrial() func(handlers []*lts.Handler, local, message lts.Value) bool {
	in := &lts.Input{Messages: make([]lts.Value, 1), Searching: true, Trial: new(any)}
	var all []*lts.Handler
	var reacts, acts bool
	see := func(r lts.Reaction) bool {
		reacts, acts = true, hasEffect(r, in.Local)
		return !acts
	}
	run := func() {
		for _, h := range all {
			if acts = acts || h.Ready != nil && !h.Ready(in.Local); !acts {
				h.Run(in, see)
			}
		}
	}
	return func(handlers []*lts.Handler, local, message lts.Value) bool {
		all, in.Local, in.Messages[0], reacts, acts = handlers, local, message, false, false
		return kernel.Guard(run) == nil && reacts && !acts
	}
}

func hasEffect(r lts.Reaction, before lts.Value) bool {
	return r.Local != before || len(r.Sent)+len(r.Emitted) > 0 || r.Beyond != ""
}

// largestOrbit bounds the renamings of an arrival that are tried. One that has more is live.
const largestOrbit = 1 << 13

// markOrbit marks as stale an arrival and its renamings, and returns them if all are ignored. It stops at one that is not.
func (s *staleness) markOrbit(first arrival, poll func()) []arrival {
	s.guess(first)
	s.orbit = append(s.orbit[:0], first)
	for i := 0; i < len(s.orbit); i++ {
		if poll(); len(s.orbit) > largestOrbit || !s.ignores(s.orbit[i]) {
			return nil
		}
		for _, r := range s.generators {
			switch image := s.renamed(r, s.orbit[i]); s.mark(image) {
			case live:
				return nil
			case unknown:
				s.guess(image)
				s.orbit = append(s.orbit, image)
			default:
			}
		}
	}
	s.ignored += uint64(len(s.orbit))
	return s.orbit
}

// settle marks an arrival, and all that its verdict rests on. A step that was taken by a representative stands for those
// of its whole class, so renaming an arrival counts as a step too.
func (s *staleness) settle(first arrival, poll func()) mark {
	s.settling = append(s.settling[:0], first)
	work := s.settling
	for len(work) > 0 {
		a := work[len(work)-1]
		if work = work[:len(work)-1]; s.mark(a) != unknown {
			continue
		}
		orbit := s.markOrbit(a, poll)
		ignored := orbit != nil
		for _, member := range orbit {
			for _, next := range s.receiver(member).next {
				if m := s.mark(member.in(next)); m == unknown {
					work = append(work, member.in(next))
				} else if m == live {
					ignored = false
				}
			}
		}
		if !ignored {
			s.revive(a)
		}
	}
	s.settling = work
	return s.mark(first)
}

// revive makes an arrival live, and with it all that lead to it.
func (s *staleness) revive(first arrival) {
	s.reviving = append(s.reviving[:0], first)
	work := s.reviving
	for len(work) > 0 {
		a := work[len(work)-1]
		work = work[:len(work)-1]
		if m := s.mark(a); m == stale || m == relied {
			s.set(a, live)
			s.refuted = s.refuted || m == relied
			for _, previous := range s.receiver(a).previous {
				work = append(work, a.in(previous))
			}
			for _, r := range s.generators {
				work = append(work, s.renamed(r, a))
			}
		}
	}
	s.reviving = work
}

// learn adds the pending steps. What was stale before a step must be stale after it.
func (s *staleness) learn(poll func()) (refuted bool) {
	var owed [][2]arrival
	for _, step := range s.pending {
		from, to := s.state(step.process, step.from), s.state(step.process, step.to)
		if slices.Contains(from.next, step.to) {
			continue
		}
		from.next, to.previous = append(from.next, step.to), append(to.previous, step.from)
		for _, block := range from.blocks {
			for letter := range s.owed(block, step.from, step.to) {
				owed = append(owed, [2]arrival{{letter, step.from}, {letter, step.to}})
			}
		}
	}
	s.pending, s.refuted = s.pending[:0], false
	for _, pair := range owed {
		if s.settle(pair[1], poll) == live {
			s.revive(pair[0])
		}
	}
	if s.refuted {
		s.epoch++
	}
	return s.refuted
}
