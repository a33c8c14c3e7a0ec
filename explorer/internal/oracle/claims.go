package oracle

import (
	"errors"
	"fmt"

	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/judge"
)

// claimMaker draws properties for one random algorithm.
type claimMaker struct {
	*dice
	nodes, phases int
	shared        bool
	// positional is the percentage of conditions that read which node has which view.
	positional int
}

var errRandom = errors.New("the random condition fails")

// view tells one phase from the rest, so that many steps are invisible.
func (m claimMaker) view() func(Local) bool {
	phase := m.below(m.phases)
	return func(s Local) bool { return s.Phase == phase }
}

// condition is true of the given percentage of the things that it can see, roughly.
func (m claimMaker) condition(percent int) properties.Condition {
	truth := table{seed: m.Uint64()}
	verdict := func(key ...int) error {
		if truth.row(key...).chance(percent) {
			return nil
		}
		return errRandom
	}
	switch a, b := m.below(m.nodes), m.below(m.nodes); {
	case m.chance(m.positional):
		return properties.Nodes(m.view(), func(w properties.World[bool]) error {
			return verdict(bit(w.At(a%w.Size())), bit(w.At(b%w.Size())), bit(w.Crashed(0)))
		})
	case m.shared && m.chance(40):
		return properties.NodesAndShared(m.view(), func(w properties.World[bool], g Shared) error {
			return verdict(w.Count(true), g.Phase)
		})
	default:
		return properties.Nodes(m.view(), func(w properties.World[bool]) error {
			return verdict(w.Count(true), w.Count(false))
		})
	}
}

func (m claimMaker) property(index int, kind judge.Kind) properties.Property {
	name := fmt.Sprintf("%s-%d", kind, index)
	switch kind {
	case judge.State:
		if undecided := m.below(m.phases); m.chance(15) {
			return properties.Agreement(func(s Local) (bool, bool) { return s.Phase == m.phases-1, s.Phase > undecided }).Named(name)
		}
		return m.maybeGiven(properties.Invariant(name, m.condition(80)))
	case judge.End:
		return m.maybeGiven(properties.AtEnd(name, m.condition(70)))
	case judge.Sometimes:
		return properties.Sometimes(name, m.condition(35))
	case judge.Step:
		from, to := m.below(m.phases), m.below(m.phases)
		change := properties.OnChange(name, func(s Local) int { return s.Phase }, func(before, after int) error {
			if before == from && after == to {
				return errRandom
			}
			return nil
		})
		return pick(m.dice, change, change.ExceptRestarts())
	case judge.Cost:
		return m.cost().Named(name)
	default:
		if m.chance(35) {
			return m.liveness(name).WithProbabilityOne()
		}
		return m.liveness(name)
	}
}

func (m claimMaker) maybeGiven(p properties.Property) properties.Property {
	if m.chance(25) {
		return p.Given(m.condition(60))
	}
	return p
}

func (m claimMaker) cost() properties.Property {
	least, most, span := m.below(4), m.between(2, 14), m.between(1, 3)
	allowed := pick(m.dice, properties.AtMost(most), properties.AtLeast(least), properties.Between(least, least+most))
	bound := func(properties.Facts) properties.Range { return allowed }
	return pick(m.dice, properties.MessageBound(bound), properties.RoundBound(bound),
		properties.PhaseMessageBound(func(round int) int { return round / span }, func(properties.Facts) int { return most }))
}

func (m claimMaker) liveness(name string) properties.Property {
	switch m.below(6) {
	case 0:
		return properties.Eventually(name, m.condition(45))
	case 1:
		return properties.LeadsTo(name, m.condition(50), m.condition(55))
	case 2:
		return properties.EventuallyAlways(name, m.condition(75))
	case 3:
		return properties.AlwaysEventually(name, m.condition(60))
	case 4:
		return properties.EndsIn(name, m.condition(80))
	default:
		return properties.Termination().Named(name)
	}
}
