package kernel

import (
	"cmp"
	"slices"

	"github.com/recount-checker/recount/model/lts"
)

// lowering is a system's rules, with what the interpreter needs to go between rules and actions.
type lowering struct {
	lts.System
	// starts and rules are the system's, the latter by verb and then by node or link.
	starts, rules []*rule
	// byPlace finds the local rules that can take an action, and joint lists the others.
	byPlace map[place][]*rule
	joint   []*rule
}

type rule struct {
	lts.Rule
	// action is that of a local rule's steps, but for the message, a move's name and any fault in mid-step.
	action Action
	// fixed says that action is all there is to the steps' actions. For a joint rule, actions lists those, if it can.
	fixed   bool
	actions []Action
}

// place is where a local rule acts.
type place struct {
	verb       Verb
	node, link int
	midStep    bool
}

func (y *System) lower() *lowering {
	network := y.instance.Network
	l := &lowering{byPlace: map[place][]*rule{}, System: lts.System{
		Processes: network.Size(), Cyclic: network.IsRing(), Control: y.ControlOf(Conditions{
			Health: make([]Health, network.Size()), Spent: sized[int](len(y.setting.Budgets)), Watched: sized[Value](len(y.monitors)),
		}),
		Task: func(label *lts.Label) any { task, _ := y.Task(*ActionOf(label)); return task },
	}}
	if y.decisions != nil {
		l.Observers = append(l.Observers, y.remember)
	}
	y.rules.lower(y, l)
	y.addInputs(l)
	y.addTraitors(l)
	y.addBudgets(l)
	y.addMonitors(l)
	slices.SortStableFunc(l.Rules, func(a, b *lts.Rule) int { return cmp.Compare(a.Group, b.Group) })
	slices.SortStableFunc(l.rules, func(a, b *rule) int {
		rank := func(r *rule) int {
			return slices.Index([]Verb{Forge, Heal, Partition, Restart, Crash, Duplicate, Lose, Event, Timeout, Deliver}, r.action.Verb)
		}
		return cmp.Or(cmp.Compare(rank(b), rank(a)), cmp.Compare(a.action.Link, b.action.Link), cmp.Compare(a.action.Node, b.action.Node))
	})
	return l
}

// sized returns so many zeros, or nil for none.
func sized[T any](length int) []T { return slices.Grow([]T(nil), length)[:length] }

func (l *lowering) add(r *rule) {
	l.rules, l.Rules = append(l.rules, r), append(l.Rules, &r.Rule)
	if at := (place{r.action.Verb, r.action.Node, r.action.Link, r.Twin}); r.Joint {
		l.joint = append(l.joint, r)
	} else {
		l.byPlace[at] = append(l.byPlace[at], r)
	}
}

type firing = func(f *lts.Frame, yield func(lts.Outcome) bool)

// addJoint adds a joint rule: a forced one, if it is given the test of being busy and its actions.
func (l *lowering) addJoint(fire firing, busy func(*lts.Frame) bool, actions ...Action) {
	l.add(&rule{Rule: lts.Rule{Takes: lts.None, Joint: true, Fire: fire, Busy: busy, Optional: busy == nil}, actions: actions})
}

func (l *lowering) addStart(optional bool, fire firing) {
	r := &rule{Rule: lts.Rule{Takes: lts.None, Joint: true, Fire: fire, Optional: optional}}
	l.starts, l.Starts = append(l.starts, r), append(l.Starts, &r.Rule)
}

// refire has change see each outcome of a rule, which it may alter or turn down.
func (r *rule) refire(change func(*lts.Frame, *lts.Outcome) bool) {
	fire := r.Fire
	if fire == nil {
		fire = func(f *lts.Frame, yield func(lts.Outcome) bool) { yield(lts.Outcome{Label: f.Reaction}) }
	}
	r.Fire = func(f *lts.Frame, yield func(lts.Outcome) bool) {
		fire(f, func(o lts.Outcome) bool { return !change(f, &o) || yield(o) })
	}
}

// controlAfter returns the control cell that an outcome leaves.
func controlAfter(f *lts.Frame, o *lts.Outcome) *Control {
	return cmp.Or(o.Control, f.Control).(*Control)
}

// effect is what a rule may need to know of its handler's reaction.
type effect struct {
	local, shared Value
	// acts says that it changes, sends or emits something.
	acts bool
}

// tellEffect has a handler put each reaction's effect into its label.
func tellEffect(h *lts.Handler) {
	run := h.Run
	h.Run = func(in *lts.Input, yield func(lts.Reaction) bool) {
		run(in, func(r lts.Reaction) bool {
			if r.Effect == nil {
				if h.Shared { // A machine's labels serve many reactions.
					r.Label = new(*r.Label)
				}
				r.Effect = effect{r.Local, r.Shared, r.Local != in.Local || h.Shared && r.Shared != in.Shared || len(r.Sent)+len(r.Emitted) > 0}
			}
			return yield(r)
		})
	}
}

// flipping returns a handler of a node that may flip coins. Its run gives the reaction under some coins.
func flipping(name string, node int, call func(*lts.Input, *Coins) lts.Reaction) *lts.Handler {
	run := func(in *lts.Input, coins *Coins) lts.Reaction {
		defer Calling(name, in.Local, in.Shared, in.Messages...).Release()
		return call(in, coins)
	}
	return &lts.Handler{Name: name, Process: node, Link: lts.None, Run: func(in *lts.Input, yield func(lts.Reaction) bool) {
		if coins, decided := in.Coins.(*Coins); decided {
			coins.stage, coins.node = 0, node
			yield(run(in, coins))
			return
		}
		var action any
		var first *Coins
		if in.Trial == nil {
			first = new(Coins)
		} else {
			first = &trialOf(in).coins
			*first = Coins{}
		}
		for coins := first; coins != nil; coins = coins.following() {
			reaction := run(in, coins)
			if action = cmp.Or(action, reaction.Action); len(coins.flipped) > 0 {
				label := *reaction.Label
				label.Action, label.Coins, label.Odds, reaction.Label = action, coins.flipped, coins.odds, &label
			}
			if !yield(reaction) {
				return
			}
		}
	}}
}

// trial is what a handler keeps in lts.Input.Trial.
type trial struct {
	label lts.Label
	coins Coins
}

func trialOf(in *lts.Input) *trial {
	kept, is := (*in.Trial).(*trial)
	if !is {
		kept = new(trial)
		*in.Trial = kept
	}
	return kept
}

// atEachNode returns a handler for each node that only gives it a state.
func (l *lowering) atEachNode(name string, run func(node int, in *lts.Input, coins *Coins) Value) []*lts.Handler {
	handlers, labels := make([]*lts.Handler, l.Processes), make([]lts.Label, l.Processes)
	for node := range handlers {
		labels[node].Process = node
		handlers[node] = flipping(name, node, func(in *lts.Input, coins *Coins) lts.Reaction {
			return lts.Reaction{Label: &labels[node], Local: run(node, in, coins)}
		})
	}
	return handlers
}

// startAll returns each starter's reactions. A node that does not run shows its first, and sends nothing.
func startAll(f *lts.Frame, starters []*lts.Handler, control lts.Control) [][]lts.Reaction {
	reactions := make([][]lts.Reaction, len(starters))
	for node, starter := range starters {
		if control.Status(node) == Running {
			reactions[node] = f.React(starter)
			continue
		}
		for shown := range f.Every(starter) {
			reactions[node] = []lts.Reaction{{Label: &lts.Label{Process: node}, Local: shown.Local, Handle: shown.Handle}}
			break
		}
	}
	return reactions
}

func reactAll(f *lts.Frame, handlers []*lts.Handler) [][]lts.Reaction {
	reactions := make([][]lts.Reaction, len(handlers))
	for i, h := range handlers {
		reactions[i] = f.React(h)
	}
	return reactions
}

// together yields an outcome for each way that some handlers react at once. It reports whether yield wants more.
func together(o lts.Outcome, reactions [][]lts.Reaction, yield func(lts.Outcome) bool) bool {
	plain, odds := o.Label, []lts.Odds(nil)
	for writes, coins := range lts.Product(reactions) {
		if o.Writes, o.Label = writes, plain; len(coins) > 0 {
			o.Label, odds = new(*plain), jointOdds(odds, writes)
			o.Coins, o.Odds = coins, odds
		}
		if !yield(o) {
			return false
		}
	}
	return true
}
