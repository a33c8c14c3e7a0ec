package spec_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

type mute struct{}

func (mute) Knows() model.Knowledge                { return model.KnowsUID }
func (mute) Start(model.Node) bool                 { return false }
func (mute) Send(bool, model.Port) (m, ok bool)    { return false, false }
func (mute) Step(s bool, _ model.Round[bool]) bool { return s }

func TestSymmetryNeedsEqualUIDsUnderAnyName(t *testing.T) {
	s := spec.Sync("mute", mute{}, topology.Rings, properties.Symmetry().Named("alike")).
		Offer(properties.Termination().Named("symmetry"))
	for _, c := range []struct {
		selected []string
		equal    bool
	}{{nil, true}, {[]string{"alike"}, true}, {[]string{"symmetry"}, false}, {[]string{"alike", "symmetry"}, false}} {
		plan, err := s.Plan(spec.Scope{Properties: c.selected})
		require.NoError(t, err)
		assert.Equal(t, c.equal, plan.Instances.UIDs == topology.Identical(), c.selected)
	}
}

func TestOnlyAFieldProgramCanClaimSelfStabilization(t *testing.T) {
	_, err := spec.Sync("mute", mute{}, topology.Rings, properties.SelfStabilizing()).Plan(spec.Scope{})
	assert.ErrorContains(t, err, "only a field program can start from every state")
}
