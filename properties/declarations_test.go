package properties_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/judge"
)

// Engines and reports trust what a stock property declares about itself, and no verdict shows a wrong declaration.

func TestStockElectionsTellWhoLeads(t *testing.T) {
	leads := properties.UniqueLeader(itself[model.Status]).Claim().Leads
	require.NotNil(t, leads)
	assert.True(t, leads(model.Leader))
	assert.False(t, leads(model.Follower))
}

func TestStockExtremesDeclareThatTheyReadUIDs(t *testing.T) {
	instance, c := kite(t, 3), properties.MaxUIDElected(itself[model.Status]).Claim().Condition
	scene := &judge.Scene{Instance: &instance}
	for _, status := range []model.Status{model.Unknown, model.Unknown, model.Leader} {
		scene.Views = append(scene.Views, c.View(status))
	}
	require.NoError(t, c.Check(scene))
	assert.Equal(t, judge.ReadsExtremes, scene.Reads)
}

func TestStockConditionsDeclareTheirSharedValue(t *testing.T) {
	c := properties.NodesAndShared(itself[bool], func(properties.World[bool], string) error { return nil })
	shared := properties.Invariant("reads-shared", c).Claim().Condition.Shared
	require.NotNil(t, shared)
	assert.Equal(t, "string", shared.Name())
}

func TestStockPhaseBoundKeepsItsPhases(t *testing.T) {
	bound := properties.PhaseMessageBound(func(round int) int { return round / 3 }, properties.Facts.Nodes).Claim().Cost
	require.NotNil(t, bound.Phase)
	assert.Equal(t, 2, bound.Phase(7))
}
