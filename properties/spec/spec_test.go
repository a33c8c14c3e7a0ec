package spec_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

// countdown waits for so many rounds.
type countdown struct{ from int }

func (countdown) Knows() model.Knowledge              { return model.KnowsUID }
func (c countdown) Start(model.Node) int              { return c.from }
func (countdown) Send(int, model.Port) (bool, bool)   { return false, false }
func (countdown) Step(s int, _ model.Round[bool]) int { return max(s-1, 0) }

var waiting = spec.WithParams(func(p *spec.Params) spec.Spec {
	return spec.Sync("wait", countdown{p.Int("from", 3, 0, 9, "rounds to wait")}, topology.Rings, properties.Termination())
})

func ExampleWithParams() {
	plan, err := waiting.Default(spec.Sizes(2, 4)).Plan(spec.Scope{Params: map[string]string{"from": "5"}})
	fmt.Println(plan.Params[0].Value, plan.Sizes, err)
	_, err = waiting.Plan(spec.Scope{Params: map[string]string{"from": "50"}})
	fmt.Println(err)
	// Output:
	// 5 [2 3 4] <nil>
	// wait: parameter from=50: it must be a whole number from 0 to 9
}

func TestMistakesAreNamed(t *testing.T) {
	positive := properties.Every(func(s int) bool { return s > 0 })
	ofStrings := properties.Invariant("text", properties.Every(func(s string) bool { return s != "" }))
	ofShared := properties.Invariant("g", properties.Shared(func(g bool) bool { return g }))
	for want, c := range map[string]struct {
		spec  spec.Spec
		scope spec.Scope
	}{
		"the Spec is empty":                         {},
		"state of type string, but the algorithm's": {spec: waiting.Offer(ofStrings)},
		"but the algorithm has none":                {spec: waiting.Offer(ofShared)},
		"a name of its own":                         {spec: waiting.Offer(properties.Termination())},
		"only a liveness property":                  {spec: waiting.Offer(properties.Invariant("p", positive).WithProbabilityOne())},
		"takes Given":                               {spec: waiting.Offer(properties.Eventually("p", positive).Given(positive))},
		"zero Condition":                            {spec: waiting.Offer(properties.AtEnd("p", properties.Condition{}))},
		"a detail":                                  {spec: waiting.With(spec.Bound("b", func(string) bool { return true }))},
		"no such variant":                           {spec: waiting.Variant("typo")},
		"not among its properties":                  {spec: waiting.Broken("b", "", "typo", waiting).Variant("b")},
		`unknown property "terminaton"`:             {waiting, spec.Scope{Properties: []string{"terminaton"}}},
		`unknown parameter "to": it has from`:       {waiting, spec.Scope{Params: map[string]string{"to": "1"}}},
		"9..3 is empty":                             {waiting, spec.Sizes(9, 3)},
		"needs at least 3":                          {waiting.With(spec.NeedsNodes(3)), spec.Sizes(1, 2)},
	} {
		_, err := c.spec.Plan(c.scope)
		assert.ErrorContains(t, err, want)
	}
}

func TestTheUserOverridesTheVariantWhichOverridesTheSpec(t *testing.T) {
	lossy := spec.Scope{
		Setting: model.Setting{Faults: model.Faults{Loss: 1}}, Params: map[string]string{"from": "7"},
		Instances: topology.Selection{UIDs: topology.Exactly(2, 1)},
	}
	variant := waiting.Describe("// Package wait is a pause.\npackage wait").Default(spec.Sizes(1, 5)).
		Broken("lossy", "Waits in vain.", "termination", waiting.Default(lossy)).Variant("lossy")
	plan, err := variant.Plan(spec.Scope{})
	require.NoError(t, err)
	assert.Equal(t, "wait/lossy: A pause. [2] loss=1 7",
		fmt.Sprintf("%s: %s %v %v %s", plan.Name, plan.Description, plan.Sizes, plan.Setting.Faults, plan.Params[0].Value))

	plan, err = variant.Plan(spec.Scope{MinSize: 3, MaxSize: 4, NoFaults: true, Params: map[string]string{"from": "1"}})
	require.NoError(t, err)
	assert.Equal(t, "[3 4] none 1", fmt.Sprintf("%v %v %s", plan.Sizes, plan.Setting.Faults, plan.Params[0].Value))
}
