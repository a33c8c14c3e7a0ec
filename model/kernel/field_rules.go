package kernel

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/lts"
)

// FieldRules are the semantics of a field program on one instance. A fixed point is an end: only the environment can
// act there. Elsewhere every node can fire, even if that changes nothing.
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
	// firings are by node. Acts holds the environment's outcomes, by all that they depend on.
	firings []*lts.Handler
	acts    Memo[[3]Value, []lts.Outcome]
}

// Field returns the rules of a field program, or nil for any other.
func (y *System) Field() *FieldRules {
	r, _ := y.rules.(*FieldRules)
	return r
}

// Site returns what never changes about a node.
func (r *FieldRules) Site(position int) *FieldSite { return &r.sites[position] }

// LockStep reports whether all nodes fire at once in a run with this shared value.
func (r *FieldRules) LockStep(shared Value) bool {
	environment, _ := shared.(Environment)
	return r.program.LockStep || environment.LockStep
}

// Fire returns what a node would export if it fired.
func (r *FieldRules) Fire(position int, exports []Value, shared Value, severed []int) Value {
	return r.program.Fire(&r.sites[position], r.stage(shared, position).On, exports, severed)
}

func (r *FieldRules) lower(y *System, l *lowering) {
	r.firings = l.atEachNode("Fire", func(node int, in *lts.Input, _ *Coins) Value {
		export := r.Fire(node, in.Cells, in.Shared, in.Control.(*Control).Severed)
		if in.Searching && r.program.Start == StartAny && !slices.ContainsFunc(y.bounds, func(b Bound) bool { return !b.Within(export) }) {
			r.requireArbitrary(node, export)
		}
		return export
	})
	var fires []Action
	for node, h := range r.firings {
		h.Reads = []int{node}
		for _, link := range r.sites[node].Links {
			h.Reads = append(h.Reads, link.From)
		}
		slices.Sort(h.Reads)
		if h.Reads = slices.Compact(h.Reads); !r.program.LockStep {
			fires = append(fires, Action{Verb: Fire, Node: node})
		}
	}
	if l.OneTask = r.program.LockStep; l.OneTask || r.program.BothSchedulers {
		l.Settling = Task{Verb: Round}
	}
	r.addStarts(l)
	busy := func(lockStep bool) func(*lts.Frame) bool {
		return func(f *lts.Frame) bool { return r.LockStep(f.Shared) == lockStep && !r.settled(f) }
	}
	if r.program.Daemon != "" {
		r.addDaemon(l)
	} else {
		l.addJoint(r.round(busy(true)), busy(true), Action{Verb: Round})
		l.addJoint(r.fireOne(busy(false), fires), busy(false), fires...)
	}
	if r.program.hasEnvironment() || r.program.Start == StartJoin {
		l.addJoint(r.act, nil)
	}
}

func (r *FieldRules) settled(f *lts.Frame) bool {
	if slices.ContainsFunc(r.scripted, func(node int) bool { return r.Fired(f.Shared, node) != f.Shared }) {
		return false
	}
	from := 0
	if !f.Searching {
		from = int(r.restless.Load())
	}
	for offset := range r.firings {
		if node := (from + offset) % len(r.firings); !f.Still(r.firings[node]) && !f.React(r.firings[node])[0].Stays {
			if !f.Searching {
				r.restless.Store(int64(node))
			}
			return false
		}
	}
	return true
}

// fired returns the shared value after some nodes have fired, or nil if it is the same.
func (r *FieldRules) fired(shared Value, nodes ...int) Value {
	next := shared
	for _, node := range nodes {
		next = r.Fired(next, node)
	}
	if len(r.scripted) == 0 || next == shared {
		return nil
	}
	return next
}

// round fires every node on the old exports.
func (r *FieldRules) round(busy func(*lts.Frame) bool) firing {
	label := Action{Verb: Round}.label()
	return func(f *lts.Frame, yield func(lts.Outcome) bool) {
		if f.Want != nil && wanted(f).Verb != Round || !busy(f) {
			return
		}
		o := lts.Outcome{Label: label, Shared: r.fired(f.Shared, r.scripted...), Sweeps: true}
		for _, h := range r.firings {
			if !f.Still(h) {
				o.Writes = append(o.Writes, &f.React(h)[0])
			}
		}
		yield(o)
	}
}

func (r *FieldRules) fireOne(busy func(*lts.Frame) bool, fires []Action) firing {
	var acting, idle []*lts.Label
	for node, a := range fires {
		acting, idle = append(acting, a.label()), append(idle, a.label())
		idle[node].Idle = true
	}
	return func(f *lts.Frame, yield func(lts.Outcome) bool) {
		if f.Want != nil && wanted(f).Verb != Fire || !busy(f) {
			return
		}
		writes := make([]*lts.Reaction, 1)
		for node, h := range r.firings {
			if f.Want != nil && wanted(f).Node != node {
				continue
			}
			writes[0] = &f.React(h)[0]
			o := lts.Outcome{Label: acting[node], Writes: writes, Shared: r.fired(f.Shared, node)}
			if writes[0].Stays && o.Shared == nil {
				o.Label = idle[node]
			}
			if !yield(o) {
				return
			}
		}
	}
}

// act is the rule of the environment.
func (r *FieldRules) act(f *lts.Frame, yield func(lts.Outcome) bool) {
	c, settled := f.Control.(*Control), r.settled(f)
	outcomes := r.acts.Get([3]Value{c, f.Shared, settled}, math.MaxInt, func() (outcomes []lts.Outcome) {
		for _, a := range r.Acts(f.Shared, c.Severed, settled) {
			shared, severed := r.Act(f.Shared, c.Severed, a)
			outcomes = append(outcomes, lts.Outcome{
				Label: a.label(), Shared: shared, Control: c.with(func(c *Conditions) { c.Severed = severed }),
			})
		}
		return outcomes
	})
	if f.Draw != nil && len(outcomes) > 0 {
		outcomes = outcomes[f.Draw(len(outcomes)):][:1]
	}
	for i := 0; i < len(outcomes) && yield(outcomes[i]); i++ {
		continue
	}
}
