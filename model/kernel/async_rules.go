package kernel

import (
	"slices"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/lts"
)

// The rules of an asynchronous algorithm fall into these sections, and within one into a group for each link or node.
// Stored searches number the groups in this order.
const (
	linkGroups = iota << 24
	nodeGroups
	quietGroup
	crashGroups
	partitionGroups
	midStepGroups
	forgeGroups
)

type asyncRules struct {
	*Async
	*lowering
	sys     *System
	network *model.Network
	budget  model.Faults
}

func (p *Async) lower(y *System, l *lowering) {
	r := asyncRules{p, l, y, y.instance.Network, y.setting.Faults}
	l.Unordered, l.Bound, l.Sleepers = y.setting.Channels == model.Unordered, y.setting.ChannelBound, y.setting.Initiators == model.AnySubset
	for index, link := range r.network.Links() {
		l.Links = append(l.Links, lts.Link{From: link.From, To: link.To})
		if p.signature.Knows.Has(model.KnowsWeights) {
			l.Links[index].Trait = link.Weight
		} else if p.Roles != nil && link.From == link.To {
			l.Links[index].Trait = p.Roles.trait(link.From, l.Processes)
		}
		r.addDeliveries(index)
	}
	for node := range l.Processes {
		l.Starters = append(l.Starters, r.handler("Start", Action{Verb: Start, Node: node}, func(at Site, in *lts.Input) (Value, []Sent) {
			at.Instance = y.starting(node, in)
			return p.Start(at)
		}))
		if p.Timer != nil {
			r.addTimeout(node, model.TimerAnyTime, nodeGroups+node)
			r.addTimeout(node, model.TimerWhenQuiet, quietGroup)
			r.addTimeout(node, model.TimerOptional, nodeGroups+node)
		}
		if p.Events != nil && p.Roles[p.Roles.At(node, l.Processes)].Events != nil {
			r.addEvents(node, false)
			r.addEvents(node, true)
		}
	}
	l.addStart(false, r.start)
	r.addFaults()
}

// handler binds one of the algorithm's functions to a node.
func (r asyncRules) handler(name string, a Action, run func(Site, *lts.Input) (Value, []Sent)) *lts.Handler {
	label := *a.label()
	label.Action = nil
	h := flipping(name, a.Node, func(in *lts.Input, coins *Coins) lts.Reaction {
		var reaction lts.Reaction
		if in.Trial != nil {
			reaction.Label = &trialOf(in).label
			*reaction.Label = label
		} else {
			whole := &struct {
				lts.Label
				action Action
			}{label, a}
			if reaction.Label, whole.Action = &whole.Label, &whole.action; a.Verb == Deliver {
				whole.action.Message = in.Messages[0]
			}
		}
		at := Site{Instance: &r.sys.instance, Position: a.Node, Coins: coins, Emitted: &reaction.Emitted, Searching: in.Searching}
		if reaction.Local, reaction.Sent = run(at, in); r.Unordered && r.Roles != nil {
			slices.SortFunc(reaction.Sent, compareSent)
		}
		if woken, is := reaction.Local.(awakening); is {
			reaction.Before, reaction.Local = woken.before, woken.after
		}
		return reaction
	})
	if h.Posts, h.Resets = r.network.Out(a.Node), a.Restarts(); a.Verb == Deliver {
		h.Link = a.Link
	}
	return h
}

// awakening is a sleeping node's state after Start, and then after Receive.
type awakening struct{ before, after Value }

// local returns the rule of an action that is open under some conditions, unless a node is recovering. If change is not
// nil, the step also makes it.
func local(group int, a Action, open func(*Control) bool, change func(*Conditions)) *rule {
	_, forced := a.Task()
	r := &rule{action: a, fixed: true, Rule: lts.Rule{Group: group, Takes: lts.None, Optional: !forced, Open: func(control lts.Control) bool {
		c := control.(*Control)
		return (c.down < 0) != (a.Verb == Recover) && open(c)
	}}}
	if change != nil {
		r.Fire = func(f *lts.Frame, yield func(lts.Outcome) bool) {
			a := a
			a.Message = f.Head
			label := f.Reaction
			if label == nil {
				label = a.label()
			}
			yield(lts.Outcome{Label: label, Control: f.Control.(*Control).with(change)})
		}
	}
	return r
}

func (r *rule) running(h *lts.Handler) *rule {
	r.Handler, r.Takes = h, h.Link
	return r
}

func has(node int, health Health) func(*Control) bool {
	return func(c *Control) bool { return c.Health[node] == health }
}

func (r asyncRules) addDeliveries(index int) {
	link := r.network.Link(index)
	a := Action{Verb: Deliver, Node: link.To, Link: index}
	r.add(local(linkGroups+index, a, has(a.Node, Running), nil).running(r.handler("Receive", a, func(at Site, in *lts.Input) (Value, []Sent) {
		return r.Receive(at, in.Local, link.ToPort, in.Messages[0])
	})))
	if !r.Sleepers {
		return
	}
	for variant, input := range r.sys.InputsOf(a.Node) {
		wake := r.handler("Start or Receive", a, func(at Site, in *lts.Input) (Value, []Sent) {
			starting := at
			starting.Instance = r.sys.given(a.Node, input)
			before, sent := r.Start(starting)
			after, replies := r.Receive(at, before, link.ToPort, in.Messages[0])
			return awakening{before, after}, append(sent, replies...)
		})
		wake.Wakes, wake.Variant = true, variant
		r.add(local(linkGroups+index, a, func(c *Control) bool { return c.Health[a.Node] == Asleep && c.gave(a.Node, input) },
			func(c *Conditions) { c.Health[a.Node] = Running }).running(wake))
	}
}

func (c *Control) gave(node, input int) bool { return c.Inputs == nil || c.Inputs[node] == input }

// start runs Start on every node, or on each set of initiators.
func (r asyncRules) start(f *lts.Frame, yield func(lts.Outcome) bool) {
	mostAsleep := 0
	if r.Sleepers {
		mostAsleep = r.Processes - 1
	}
	for asleep := range subsets(f, upTo(r.Processes), mostAsleep, wanted(f).Nodes) {
		control := f.Control.(*Control).with(func(c *Conditions) {
			for _, node := range asleep {
				c.Health[node] = Asleep
			}
		})
		reactions := startAll(f, r.Starters, control)
		if !together(lts.Outcome{Label: Action{Verb: Start, Nodes: asleep}.label(), Control: control}, reactions, func(o lts.Outcome) bool {
			o.Label = new(*o.Label)
			for _, reaction := range o.Writes {
				o.Sent, o.Emitted = append(o.Sent, reaction.Sent...), append(o.Emitted, reaction.Emitted...)
			}
			return yield(o)
		}) {
			return
		}
	}
}
