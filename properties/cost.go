package properties

import (
	"math"
	"slices"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/properties/judge"
)

// Facts are the figures of an instance in which cost bounds are stated.
type Facts struct{ instance *model.Instance }

// Nodes returns n.
func (f Facts) Nodes() int { return f.instance.Network.Size() }

// Links returns the number of directed links: twice the edges of an undirected graph.
func (f Facts) Links() int { return len(f.instance.Network.Links()) }

// Directed reports whether links run one way.
func (f Facts) Directed() bool { return f.instance.Network.Directed() }

// Diameter returns the diameter in hops.
func (f Facts) Diameter() int { return f.instance.Network.Diameter() }

// RootEccentricity returns the most hops from the root to a node.
func (f Facts) RootEccentricity() int { return slices.Max(f.instance.Network.Hops(f.instance.Root)) }

// MinUID returns the smallest UID.
func (f Facts) MinUID() model.UID { return slices.Min(f.instance.UIDs) }

// MaxUID returns the largest UID.
func (f Facts) MaxUID() model.UID { return slices.Max(f.instance.UIDs) }

// Range is the costs that a bound allows.
type Range struct{ least, most int }

// Between allows least to most, both included.
func Between(least, most int) Range { return Range{least, most} }

// Exactly allows one cost.
func Exactly(cost int) Range { return Range{cost, cost} }

// AtMost allows up to the given cost.
func AtMost(cost int) Range { return Range{0, cost} }

// AtLeast allows the given cost or more.
func AtLeast(cost int) Range { return Range{cost, math.MaxInt} }

func newCost(name string, measure judge.Measure, bound func(Facts) Range) Property {
	return Property{judge.Claim{Name: name, Kind: judge.Cost, Cost: &judge.CostBound{
		Measure: measure,
		Limits: func(instance *model.Instance) (least, most int) {
			allowed := bound(Facts{instance})
			return allowed.least, allowed.most
		},
	}}}
}

// MessageBound claims that every run of a synchronous algorithm sends a number of messages within the bound.
func MessageBound(bound func(Facts) Range) Property {
	return newCost("message-bound", judge.Messages, bound)
}

// RoundBound claims that every run of a synchronous algorithm takes a number of rounds within the bound. It counts to
// the last round in which a message was sent or a state changed.
func RoundBound(bound func(Facts) Range) Property { return newCost("round-bound", judge.Rounds, bound) }

// PhaseMessageBound claims that no phase of a synchronous run sends more than most messages. A phase is the
// consecutive rounds, counted from 1, on which phase agrees. A run that never stops sending violates it.
func PhaseMessageBound(phase func(round int) int, most func(Facts) int) Property {
	p := newCost("phase-message-bound", judge.Messages, func(f Facts) Range { return AtMost(most(f)) })
	p.claim.Cost.Phase = phase
	return p
}
