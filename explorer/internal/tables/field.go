package tables

import (
	"slices"

	"github.com/recount-checker/recount/model/kernel"
)

// fieldRules memoise each node's firing on its neighbourhood. They have one group, since whether a firing that changes
// nothing is a step, and what the environment may do, depend on whether every other node has settled.
type fieldRules struct {
	t         *Tables
	reference *kernel.FieldRules
	round     *Label
	// fire and idle are by node: a firing that changes something, and one that does not.
	fire, idle []Label
	// reads lists, for each node, the slots of the exports that it reads, its own among them.
	reads [][]int
}

func newFieldRules(t *Tables, _ *kernel.Field) *fieldRules {
	r := &fieldRules{
		t: t, reference: t.sys.Field(), round: &Label{Action: &kernel.Action{Verb: kernel.Round}},
		fire: make([]Label, t.nodes), idle: make([]Label, t.nodes), reads: make([][]int, t.nodes),
	}
	for position := range t.nodes {
		r.fire[position].Action = &kernel.Action{Verb: kernel.Fire, Node: position}
		r.idle[position].Action, r.idle[position].Idle = r.fire[position].Action, true
		reads := []int{position}
		for _, link := range r.reference.Site(position).Links {
			reads = append(reads, link.From)
		}
		slices.Sort(reads)
		r.reads[position] = slices.Compact(reads)
	}
	return r
}

// fieldMemo is one cursor's memory of firings, which needs no lock.
type fieldMemo struct {
	scenes  map[[2]uint32]*fieldScene
	entries int
	// next holds what each node would export, and state the source as the kernel sees it, once some firing needs it.
	next  []uint32
	state *kernel.State
	// vetted holds the positions and exports that vet has passed.
	vetted map[[2]uint32]bool
}

// fieldScene is all that depends only on the severed links, the sensors and the scheduler.
type fieldScene struct {
	lockStep bool
	// firings maps, for each node, its packed neighbourhood to its next export.
	firings []map[uint64]uint32
	// fired gives the shared value after each node fires, and allFired after they all do.
	fired    []uint32
	allFired uint32
	// restless and settled are the acts of the environment away from a fixed point, and at one.
	restless, settled []fieldAct
}

type fieldAct struct {
	label               *Label
	environment, shared uint32
}

func (r *fieldRules) Groups() []Group { return []Group{{Slots: r.t.AllSlots()}} }

func (r *fieldRules) Expand(c *Cursor, _ int, from Vector) bool {
	memo, made := c.Scratch.(*fieldMemo)
	if !made {
		memo = &fieldMemo{scenes: map[[2]uint32]*fieldScene{}, next: make([]uint32, r.t.nodes), vetted: map[[2]uint32]bool{}}
		c.Scratch = memo
	}
	memo.state = nil
	scene, shared := r.scene(c, memo, from), r.t.SharedSlot()
	for position := range memo.next {
		memo.next[position] = r.firing(c, memo, scene, position, from)
	}
	busy := scene.allFired != from[shared] || !slices.Equal(memo.next, from[:r.t.nodes])
	acts := scene.restless
	switch {
	case !busy:
		acts = scene.settled
	case scene.lockStep:
		to := c.Next()
		copy(to, memo.next)
		to[shared] = scene.allFired
		c.Emit(r.round, to)
	default:
		for position, export := range memo.next {
			to := c.Next()
			to[position], to[shared] = export, scene.fired[position]
			if slices.Equal(to, from) {
				c.Emit(&r.idle[position], to)
			} else {
				c.Emit(&r.fire[position], to)
			}
		}
	}
	for _, act := range acts {
		to := c.Next()
		to[r.t.EnvironmentSlot()], to[shared] = act.environment, act.shared
		c.Emit(act.label, to)
	}
	return busy
}

func (r *fieldRules) scene(c *Cursor, memo *fieldMemo, from Vector) *fieldScene {
	t := r.t
	key := [2]uint32{from[t.EnvironmentSlot()], from[t.SharedSlot()]}
	if scene, known := memo.scenes[key]; known {
		return scene
	}
	s := t.State(from)
	scene := &fieldScene{firings: make([]map[uint64]uint32, t.nodes), fired: make([]uint32, t.nodes)}
	scene.lockStep = r.reference.LockStep(s)
	all := s.Shared
	for position := range t.nodes {
		scene.fired[position] = c.Intern(t.SharedSlot(), r.reference.Fired(s.Shared, position))
		all = r.reference.Fired(all, position)
	}
	scene.allFired = c.Intern(t.SharedSlot(), all)
	scene.restless, scene.settled = r.acts(c, s, false), r.acts(c, s, true)
	const perNode, perAct = 64, 256
	t.Charge(perNode*t.nodes + perAct*(len(scene.restless)+len(scene.settled)))
	memo.scenes[key] = scene
	return scene
}

func (r *fieldRules) acts(c *Cursor, s *kernel.State, settled bool) (acts []fieldAct) {
	for _, action := range r.reference.Acts(s, settled) {
		after := r.reference.Act(s, action)
		acts = append(acts, fieldAct{
			label:       &Label{Action: &action},
			environment: c.InternEnvironment(Environment{Health: after.Health, Severed: after.Severed, Revoked: after.Revoked}),
			shared:      c.Intern(r.t.SharedSlot(), after.Shared),
		})
	}
	return acts
}

// firing returns the number of the export that a node would write.
func (r *fieldRules) firing(c *Cursor, memo *fieldMemo, scene *fieldScene, position int, from Vector) uint32 {
	key, recurs := r.neighbourhood(position, from)
	if recurs {
		if export, known := scene.firings[position][key]; known {
			return export
		}
	}
	if memo.state == nil {
		memo.state = r.t.State(from)
	}
	s := memo.state
	export := c.Intern(position, callComparable(c, "Fire", func() kernel.Value { return r.reference.Fire(s, position) }))
	r.vet(memo, position, export)
	const mostEntries, entryBytes = 1 << 22, 24
	if recurs && memo.entries < mostEntries {
		if scene.firings[position] == nil {
			scene.firings[position] = map[uint64]uint32{}
		}
		scene.firings[position][key] = export
		memo.entries++
		r.t.Charge(entryBytes)
	}
	return export
}

// vet checks that the starts are closed under a firing, unless it leaves the model's bounds.
func (r *fieldRules) vet(memo *fieldMemo, position int, export uint32) {
	if key := [2]uint32{uint32(position), export}; !memo.vetted[key] {
		value := r.t.Value(position, export)
		if !slices.ContainsFunc(r.t.sys.Bounds(), func(b kernel.Bound) bool { return !b.Within(value) }) {
			r.reference.RequireArbitrary(position, value)
		}
		memo.vetted[key] = true
	}
}

// neighbourhood packs what a node reads into one word. It is not worth remembering if it does not fit, or if it is the
// whole state, which a search expands only once.
func (r *fieldRules) neighbourhood(position int, from Vector) (key uint64, recurs bool) {
	reads := r.reads[position]
	width, all := 64/len(reads), uint64(0)
	for _, slot := range reads {
		key, all = key<<width|uint64(from[slot]), all|uint64(from[slot])
	}
	return key, all>>width == 0 && len(reads) < r.t.nodes
}
