package kernel

import (
	"slices"
	"sync/atomic"

	"github.com/recount-checker/recount/model"
)

// FieldRules are the semantics of a field program on one instance, in the pieces that an engine can memoise. A fixed
// point is an end: only the environment can act there. Elsewhere every node can fire, even if that changes nothing.
// The methods call the user's code, and so may panic: run them under [Guard].
type FieldRules struct {
	program *Field
	network *model.Network
	sites   []FieldSite
	// scripted lists the positions whose sensors can change.
	scripted []int
	// first is the shared value at the start.
	first Value
	// given holds the exports of a given start, with nil where any will do.
	given []Value
	// arbitrary returns what Arbitrary can give at each position.
	arbitrary func() []map[Value]bool
	// restless is where the last search for a node that would change found one. The next begins there, which spares
	// a long run on a large network a pass over its settled part in every round.
	restless atomic.Int64
	latest   atomic.Pointer[fieldRound]
}

// fieldRound is the state that a round led to, and the nodes whose exports it changed. The sensors did not change.
type fieldRound struct {
	after   *State
	changed []bool
}

// Field returns the rules of a field program, or nil for any other.
func (y *System) Field() *FieldRules {
	r, _ := y.rules.(*FieldRules)
	return r
}

// Site returns what never changes about a node.
func (r *FieldRules) Site(position int) *FieldSite { return &r.sites[position] }

// LockStep reports whether all nodes fire at once in the run that a state is part of.
func (r *FieldRules) LockStep(s *State) bool {
	environment, _ := s.Shared.(Environment)
	return r.program.LockStep || environment.LockStep
}

// Fire returns what a node would export if it fired.
func (r *FieldRules) Fire(s *State, position int) Value {
	return r.program.Fire(&r.sites[position], r.stage(s.Shared, position).On, s.Nodes, s.Severed)
}

func (r *FieldRules) ended(s *State) bool {
	if slices.ContainsFunc(r.scripted, func(position int) bool { return r.Fired(s.Shared, position) != s.Shared }) {
		return false
	}
	from := int(r.restless.Load())
	for offset := range s.Nodes {
		if position := (from + offset) % len(s.Nodes); r.Fire(s, position) != s.Nodes[position] {
			r.restless.Store(int64(position))
			return false
		}
	}
	return true
}

func (r *FieldRules) actions(s *State) []Action {
	var actions []Action
	settled := r.ended(s)
	switch {
	case settled:
	case r.LockStep(s):
		actions = append(actions, Action{Verb: Round})
	default:
		for position := range s.Nodes {
			actions = append(actions, Action{Verb: Fire, Node: position})
		}
	}
	return append(actions, r.Acts(s, settled)...)
}

func (r *FieldRules) apply(s *State, a Action, coins *Coins) (*State, []Sent, bool) {
	if s == nil {
		return r.start(a, coins)
	}
	next := *s
	switch {
	case r.LockStep(s) && a.Equal(Action{Verb: Round}):
		after := r.round(s)
		return after, nil, !after.Equal(s)
	case !r.LockStep(s) && a.Node >= 0 && a.Node < len(s.Nodes) && a.Equal(Action{Verb: Fire, Node: a.Node}):
		next.Nodes, next.Shared = with(s.Nodes, a.Node, r.Fire(s, a.Node)), r.Fired(s.Shared, a.Node)
		return &next, nil, !next.Equal(s) || !r.ended(s)
	case slices.ContainsFunc(r.Acts(s, r.ended(s)), a.Equal):
		return r.Act(s, a), nil, true
	default:
		return nil, nil, false
	}
}

// round fires every node on the old exports. When it follows on from the latest round, it spares the nodes that would
// read just what they read then, which in a large network are most.
func (r *FieldRules) round(s *State) *State {
	next, changed := *s, make([]bool, len(s.Nodes))
	next.Nodes = slices.Clone(s.Nodes)
	latest := r.latest.Load()
	for position, old := range s.Nodes {
		next.Shared = r.Fired(next.Shared, position)
		if latest != nil && latest.after == s && !latest.changed[position] &&
			!slices.ContainsFunc(r.sites[position].Links, func(link FieldLink) bool { return latest.changed[link.From] }) {
			continue
		}
		if export := r.Fire(s, position); export != old {
			next.Nodes[position], changed[position] = export, true
		}
	}
	if next.Shared == s.Shared {
		r.latest.Store(&fieldRound{after: &next, changed: changed})
	}
	return &next
}
