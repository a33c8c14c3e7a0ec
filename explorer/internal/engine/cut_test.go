package engine_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/recount-checker/recount/explorer"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

func suffering(faults model.Faults) model.Setting { return model.Setting{Faults: faults} }

func TestSayingItTwiceSurvivesALossButNotACut(t *testing.T) {
	twice := node[bool]{
		start:   func(n model.Outbox[bool]) int { n.Broadcast(true); n.Broadcast(true); return 0 },
		receive: func(int, bool, model.Outbox[bool]) int { return 1 },
	}
	heard := properties.AtEnd("heard", at(1))
	assert.Equal(t, explorer.Holds, verdict(t, twice.on(topology.Cliques, 2, suffering(model.Faults{Loss: 1}), heard)))
	assert.Equal(t, explorer.Violated, verdict(t, twice.on(topology.Cliques, 2, suffering(model.Faults{Cut: 1}), heard)))
	// Each of three nodes has two links in, so it takes two cuts to keep one from hearing.
	assert.Equal(t, explorer.Holds, verdict(t, twice.on(topology.Cliques, 3, suffering(model.Faults{Cut: 1}), heard)))
	assert.Equal(t, explorer.Violated, verdict(t, twice.on(topology.Cliques, 3, suffering(model.Faults{Cut: 2}), heard)))
}

// repeater speaks for two rounds, and keeps whether it has heard anything.
type repeater struct{}

type repeating struct {
	Round int
	Heard bool
}

func (repeater) Knows() model.Knowledge                      { return model.KnowsUID }
func (repeater) Start(model.Node) repeating                  { return repeating{} }
func (repeater) Send(s repeating, _ model.Port) (bool, bool) { return true, s.Round < 2 }

func (repeater) Step(s repeating, r model.Round[bool]) repeating {
	_, arrived := r.From(0)
	return repeating{min(s.Round+1, 2), s.Heard || arrived}
}

func TestACutLinkDropsTheMessagesOfLaterRounds(t *testing.T) {
	heard := properties.AtEnd("heard", properties.Nodes(func(s repeating) bool { return s.Heard }, func(w properties.World[bool]) error {
		if w.Count(false) > 0 {
			return errors.New("a node has heard nothing")
		}
		return nil
	}))
	under := func(faults model.Faults) spec.Spec {
		return spec.Sync("repeater", repeater{}, topology.Cliques, heard).Default(spec.Scope{MinSize: 2, MaxSize: 2, Setting: suffering(faults)})
	}
	assert.Equal(t, explorer.Holds, verdict(t, under(model.Faults{Loss: 1})))
	assert.Equal(t, explorer.Violated, verdict(t, under(model.Faults{Cut: 1})))
}
