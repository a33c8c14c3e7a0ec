package catalog_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/recount-checker/recount/explorer/checktest"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties/spec"
)

func TestSearchesAnswerAgainstTheLinks(t *testing.T) {
	most := 3
	if longRun {
		most = 4
	}
	for _, name := range []string{"bfs-children", "bfs-election"} {
		t.Run(name, func(t *testing.T) {
			s, strongly := entry(t, name), checktest.Topology(topology.StronglyConnected)
			if !longRun {
				s = s.Default(spec.Scope{Instances: topology.Selection{UIDs: topology.AllOrders(), Ports: topology.FixedPorts}})
			}
			checktest.Holds(t, s, strongly, checktest.Sizes(1, most))
			checktest.HoldsOnSamples(t, s, strongly, checktest.Sizes(5, 6), checktest.Runs(5))
			checktest.Holds(t, s, checktest.Topology(topology.Biring), checktest.Sizes(1, 4))
			// The search takes n rounds to come round, and each of its n answers n-1 to go back one link. The root passes
			// the last one on.
			for _, size := range checktest.Holds(t, s, checktest.Topology(topology.Ring), checktest.Sizes(2, 4)).Sizes {
				assert.EqualValues(t, size.N*size.N+1, size.Rounds.Max)
			}
			checktest.Violates(t, s, map[string]string{"bfs-children": "no-deadlock", "bfs-election": "all-decide"}[name],
				checktest.Topology(topology.Ring), checktest.Sizes(2, 2), checktest.Faults(model.Faults{Loss: 1}))
		})
	}
}

func TestHaltingAddsOneLapToHS(t *testing.T) {
	plain := checktest.Holds(t, entry(t, "hs"), checktest.Sizes(1, 6)).Sizes
	for i, size := range checktest.Holds(t, entry(t, "hs-halting"), checktest.Sizes(1, 6)).Sizes {
		n := uint64(size.N)
		assert.Equal(t, plain[i].Messages.Min+n, size.Messages.Min)
		assert.Equal(t, plain[i].Messages.Max+n, size.Messages.Max)
		assert.Equal(t, plain[i].Rounds.Max+n, size.Rounds.Max)
	}
	checktest.Holds(t, entry(t, "hs-halting"), on(topology.Selection{Ports: topology.AllPorts}), checktest.Sizes(1, 5))
	checktest.Violates(t, entry(t, "hs-halting/halts-at-once"), "round-bound")
}
