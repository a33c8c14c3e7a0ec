package properties_test

import (
	"errors"
	"iter"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/explorer/checktest"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/judge"
	"github.com/recount-checker/recount/properties/spec"
)

func TestAPropertyCannotRewriteTheInstance(t *testing.T) {
	build := func() model.Instance {
		ring, err := topology.Biring.Network(3)
		require.NoError(t, err)
		layout := ring.Layout()
		layout.Names = []string{"a", "b", "c"}
		network, err := model.NewNetwork(layout)
		require.NoError(t, err)
		return model.Instance{Network: network, UIDs: []model.UID{3, 1, 2}}
	}
	intact := func(got model.Instance) {
		want := build()
		assert.Equal(t, want.UIDs, got.UIDs)
		assert.Equal(t, want.Network.Layout(), got.Network.Layout())
		assert.Equal(t, want.Network.Out(1), got.Network.Out(1))
		assert.Equal(t, want.Network.In(1), got.Network.In(1))
	}
	careless := properties.Invariant("careless", properties.Nodes(itself[int], func(w properties.World[int]) error {
		network := w.Instance().Network
		slices.Sort(w.Instance().UIDs)
		slices.Reverse(network.Out(1))
		slices.Reverse(network.In(1))
		clear(network.Links())
		clear(network.Layout().Links)
		clear(network.Layout().Names)
		network.Layout().Clockwise[0]++
		intact(w.Instance())
		return nil
	}))
	instance := build()
	assert.Empty(t, verdictOn(careless, instance, make([]int, 3)))
	intact(instance)
}

// floodSet tolerates one crash: after two rounds, a node decides the least input that it has heard of.
type floodSet struct {
	// invents decides 0 on missing a message, whatever the inputs were.
	invents bool
}

type flooder struct{ Input, Least, Round int }

func (floodSet) Knows() model.Knowledge { return model.KnowsNothing }

func (floodSet) Start(n model.Node) flooder {
	input := n.Choose(2)
	return flooder{Input: input, Least: input}
}

func (floodSet) Send(s flooder, _ model.Port) (int, bool) { return s.Least, s.Round < 2 }

func (f floodSet) Step(s flooder, in model.Round[int]) flooder {
	if s.Round == 2 {
		return s
	}
	heard := 0
	for _, least := range in.All() {
		heard, s.Least = heard+1, min(s.Least, least)
	}
	if s.Round++; f.invents && heard < 2 {
		s.Least = 0
	}
	return s
}

func TestValidityCountsTheInputsOfCrashedNodes(t *testing.T) {
	type world = properties.World[flooder]
	valid := func(algorithm floodSet, nodes func(world) iter.Seq2[flooder, int]) spec.Spec {
		return spec.Sync("floodset", algorithm, topology.Cliques,
			properties.AtEnd("validity", properties.Nodes(itself[flooder], func(w world) error {
				inputs := map[int]bool{}
				for s := range nodes(w) {
					inputs[s.Input] = true
				}
				for s := range w.Counts() {
					if !inputs[s.Least] {
						return errors.New("a decision is nobody's input")
					}
				}
				return nil
			})),
		).Default(spec.Scope{MinSize: 3, MaxSize: 3, Setting: model.Setting{Faults: model.Faults{Crash: 1}}})
	}
	checktest.Holds(t, valid(floodSet{}, world.CountsWithCrashed))
	checktest.Violates(t, valid(floodSet{}, world.Counts), "validity")
	// Its bad ends differ from good ones only in the crashed node's input, so a result remembered without that hides them.
	checktest.Violates(t, valid(floodSet{invents: true}, world.CountsWithCrashed), "validity")
}

func TestCountingCrashedNodesIsRecordedOnlyIfThereAreAny(t *testing.T) {
	c := properties.Invariant("all", properties.Nodes(itself[int], func(w properties.World[int]) error {
		assert.Equal(t, map[int]int{7: 2, 8: 1}, maps.Collect(w.CountsWithCrashed()))
		return nil
	})).Claim().Condition
	for health, reads := range map[kernel.Health]judge.Reads{kernel.Running: 0, kernel.Crashed: judge.ReadsCrashed} {
		scene := &judge.Scene{Views: []kernel.Value{7, 8, 7}, Health: []kernel.Health{kernel.Running, health, health}}
		require.NoError(t, c.Check(scene))
		assert.Equal(t, reads, scene.Reads)
	}
}
