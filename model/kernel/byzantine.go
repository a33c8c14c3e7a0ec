package kernel

import (
	"iter"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/internal/value"
	"github.com/recount-checker/recount/model/lts"
)

// A traitor is chosen at the start, runs no code, and hears everything. Its lies are made up as they are delivered, so
// they never wait in a channel, and add no states but those that they lead correct nodes to.

// Forgery is what traitors can send.
type Forgery struct {
	// Messages lists those for a link. It calls the user's code, and so may panic.
	Messages func(instance *model.Instance, link int) []Value
	// Unforgeable says that a correct node's [model.Signed] parts can only be replayed.
	Unforgeable bool
	_           struct{}
}

// Forge sets what traitors can send. It must come before any other use.
func (y *System) Forge(forgery Forgery) { y.forgery = forgery }

// Forgery returns what traitors can send.
func (y *System) Forgery() Forgery { return y.forgery }

// Forgeable lists the messages that a traitor could send on a link, given every signature, in ascending order.
func (y *System) Forgeable(link int) []Value {
	if y.forgery.Messages == nil {
		return nil
	}
	return y.forgeable.Get(link, math.MaxInt, func() []Value {
		defer Calling("the list of forgeable messages", nil, nil).Release()
		return slices.Compact(slices.SortedFunc(slices.Values(y.forgery.Messages(&y.instance, link)), Compare))
	})
}

// addTraitors gives each start a twin with every set of traitors, and has steps record the signatures that they send.
func (y *System) addTraitors(l *lowering) {
	budget := y.setting.Faults.Byzantine
	if budget == 0 {
		return
	}
	suspects := where(l.Processes, func(node int) bool { return y.roles().suffers("byzantine", node, l.Processes) })
	for _, honest := range slices.Clone(l.starts) {
		// A start that is not the wanted one must not use up its coins.
		start := honest.Fire
		honest.Fire = func(f *lts.Frame, yield func(lts.Outcome) bool) {
			if wanted(f).Traitors == nil {
				start(f, yield)
			}
		}
		l.addStart(true, func(f *lts.Frame, yield func(lts.Outcome) bool) {
			more, inner := honest.Optional || wanted(f).Withheld == nil, *f
			for traitors := range subsets(f, suspects, budget, wanted(f).Traitors) {
				if inner.Control = f.Control.(*Control).betrayed(traitors); more && traitors != nil {
					start(&inner, func(o lts.Outcome) bool {
						action := *ActionOf(o.Label)
						action.Traitors, o.Label, o.Control = traitors, new(*o.Label), controlAfter(&inner, &o)
						o.Action = &action
						more = yield(o)
						return more
					})
				}
				if !more {
					return
				}
			}
		})
	}
	for _, r := range slices.Concat(l.starts, l.rules) {
		if y.forgery.Unforgeable {
			r.refire(recordSignatures)
		}
	}
}

func (c *Control) betrayed(traitors []int) *Control {
	return c.with(func(c *Conditions) {
		c.Used.Byzantine, c.Traitors = len(traitors), traitors
		for _, node := range traitors {
			c.Health[node] = Crashed
		}
	})
}

func (c *Control) keepsSignatures() bool { return c.Traitors != nil && c.sys.forgery.Unforgeable }

func recordSignatures(f *lts.Frame, o *lts.Outcome) bool {
	c := controlAfter(f, o)
	for _, sent := range o.Sent {
		if unknown := c.unknownSignatures(sent.Message); unknown != nil {
			c = c.knowing(unknown)
			o.Control = c
		}
	}
	return true
}

func (c *Control) knowing(signatures []Value) *Control {
	return c.with(func(c *Conditions) {
		c.Signatures = slices.Compact(slices.SortedFunc(slices.Values(slices.Concat(c.Signatures, signatures)), Compare))
	})
}

// unknownSignatures lists those of correct nodes in a message that no correct node has sent yet.
func (c *Control) unknownSignatures(message Value) (unknown []Value) {
	if !c.keepsSignatures() {
		return nil
	}
	for _, signature := range c.sys.signatures.Get(message, 1<<16, func() []SignedPart { return SignedParts(message) }) {
		if !slices.Contains(c.Traitors, signature.Node) && !slices.Contains(c.Signatures, signature.Part) {
			unknown = append(unknown, signature.Part)
		}
	}
	return unknown
}

// SignedPart is a [model.Signed] part of a message, with the position of its signer.
type SignedPart struct {
	Node int
	Part Value
}

// SignedParts lists those in a message, at any depth. One that nobody has signed is none.
func SignedParts(message Value) (parts []SignedPart) {
	example := reflect.TypeFor[model.Signed[int]]()
	for _, part := range value.Find(message, func(t reflect.Type) bool {
		return t.PkgPath() == example.PkgPath() && strings.HasPrefix(t.Name(), "Signed[")
	}) {
		if by := reflect.ValueOf(part).Field(0).Int(); by > 0 {
			parts = append(parts, SignedPart{int(by) - 1, FreezeAs(part)})
		}
	}
	return parts
}

// canLie reports whether a link leads from a traitor to a node that hears it.
func (c *Control) canLie(link int) bool {
	return slices.Contains(c.Traitors, c.sys.instance.Network.Link(link).From) && !c.Closed(link)
}

// lies yields what traitors can send in a round, which is nothing first. They have heard the round's other messages.
func (c *Control) lies(f *lts.Frame, honest []Value) iter.Seq[[]Sent] {
	for _, message := range honest {
		if message != nil && c.keepsSignatures() {
			c = c.knowing(c.unknownSignatures(message))
		}
	}
	var extend func(link int, told []Sent, yield func([]Sent) bool) bool
	extend = func(link int, told []Sent, yield func([]Sent) bool) bool {
		for c.Traitors != nil && link < len(honest) && !c.canLie(link) {
			link++
		}
		if c.Traitors == nil || link == len(honest) {
			return yield(slices.Clone(told))
		}
		choices := slices.DeleteFunc(append([]Value{nil}, c.sys.Forgeable(link)...), func(message Value) bool {
			return f.Want != nil && message != wantedLie(wanted(f), link) || message != nil && c.unknownSignatures(message) != nil
		})
		if f.Draw != nil {
			choices = choices[f.Draw(len(choices)):][:1]
		}
		return !slices.ContainsFunc(choices, func(message Value) bool {
			if message == nil {
				return !extend(link+1, told, yield)
			}
			return !extend(link+1, append(slices.Clip(told), Sent{Link: link, Message: message}), yield)
		})
	}
	return func(yield func([]Sent) bool) { extend(0, nil, yield) }
}

func wantedLie(want *Action, link int) Value {
	if i := slices.IndexFunc(want.Lies, func(lie Sent) bool { return lie.Link == link }); i >= 0 {
		return want.Lies[i].Message
	}
	return nil
}

// addForgeries lets the sender of a link, if it is a traitor, have its receiver handle any forgeable message. A lie that
// is ignored, with no coin flipped, is no step.
func (r asyncRules) addForgeries(index int) {
	link := r.network.Link(index)
	if r.budget.Byzantine == 0 || link.From == link.To || !r.Roles.suffers("byzantine", link.From, r.Processes) {
		return
	}
	kind := Action{Verb: Forge, Node: link.To, Link: index}
	h := &lts.Handler{Name: "Receive", Variant: 1, Process: link.To, Link: lts.None, Feigns: []int{index}, Posts: r.network.Out(link.To)}
	h.Run = func(in *lts.Input, yield func(lts.Reaction) bool) {
		messages := r.sys.Forgeable(index)
		want, _ := in.Want.(*Action)
		first, end := drawn(in, len(messages))
		for i, more := first, true; more && i < end; i++ {
			if a, flipped := kind, false; want == nil || wantedLie(want, index) == messages[i] {
				a.Lies = []Sent{{Link: index, Message: messages[i]}}
				markingIdle(r.handler("Receive", a, func(at Site, in *lts.Input) (Value, []Sent) {
					defer func(before int) { flipped = len(at.Coins.flipped) > before }(len(at.Coins.flipped))
					return r.Receive(at, in.Local, link.ToPort, messages[i])
				})).Run(in, func(reaction lts.Reaction) bool {
					if reaction.Heard = messages[i]; flipped || reaction.Local != in.Local || len(reaction.Sent)+len(reaction.Emitted) > 0 {
						more = yield(reaction)
					}
					return more
				})
			}
		}
	}
	forge := local(forgeGroups+index, kind, func(c *Control) bool { return c.canLie(index) }, nil).running(h)
	if forge.fixed = false; r.sys.forgery.Unforgeable {
		forge.refire(func(f *lts.Frame, o *lts.Outcome) bool { return f.Control.(*Control).unknownSignatures(o.Heard) == nil })
	}
	r.add(forge)
}
