package e2e_test

import (
	"math/rand/v2"

	"github.com/recount-checker/recount/algorithms/lcr"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

// meddling is LCR with something more done after each step.
type meddling struct {
	lcr.Algorithm
	after func(*lcr.State)
}

func (m meddling) Step(s lcr.State, in model.Round[model.UID]) lcr.State {
	s = m.Algorithm.Step(s, in)
	m.after(&s)
	return s
}

type nosy struct{ lcr.Algorithm }

func (nosy) Knows() model.Knowledge { return model.KnowsNothing }

type linked struct{ Next *int }

type pointing struct{ lcr.Algorithm }

func (pointing) Start(model.Node) linked                   { return linked{} }
func (pointing) Send(linked, model.Port) (bool, bool)      { return false, false }
func (pointing) Step(s linked, _ model.Round[bool]) linked { return s }

// faultySpecs are a user's own algorithms, each with a different mistake.
func faultySpecs() []spec.Spec {
	unique := properties.UniqueLeader(func(s lcr.State) model.Status { return s.Status })
	after := func(name string, meddle func(*lcr.State)) spec.Spec {
		return spec.Sync(name, meddling{after: meddle}, topology.Rings, unique)
	}
	return []spec.Spec{
		after("sound", func(*lcr.State) {}).Broken("mislabelled", "Nothing.", "unique-leader", after("", func(*lcr.State) {})),
		after("random", func(s *lcr.State) { s.Status = model.Status(2 * rand.IntN(2)) }),
		after("map-order", func(s *lcr.State) {
			for s.Status = range map[model.Status]bool{model.Unknown: true, model.Follower: true} {
				break
			}
		}),
		after("panicking", func(s *lcr.State) { _ = make([]int, 3)[s.Send] }),
		spec.Sync("nosy", nosy{}, topology.Rings, unique),
		spec.Sync("pointing", pointing{}, topology.Rings, properties.Termination()),
	}
}
