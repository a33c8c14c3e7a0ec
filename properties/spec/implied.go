package spec

import (
	"slices"

	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties/judge"
)

// imply adds to a scope what its properties need in order to say anything. What a property needs comes ahead of the
// Spec's defaults if it was selected by name, and otherwise after them.
func (d definition) imply(scope Scope) Scope {
	if d.err != nil {
		return scope
	}
	for _, implied := range d.implied {
		if slices.Contains(scope.Properties, implied.property) {
			scope = scope.or(implied.defaults)
		}
	}
	usual, byName := scope.or(d.defaults), len(scope.Properties) > 0
	var selected []judge.Claim
	for i, property := range d.properties() {
		claim := property.Claim()
		if len(usual.Properties) == 0 && (i < len(d.claims) || claim.Name == d.violates) || slices.Contains(usual.Properties, claim.Name) {
			selected = append(selected, claim)
		}
	}
	onlyEqual := len(selected) > 0 && !slices.ContainsFunc(selected, func(c judge.Claim) bool { return !c.NeedsEqualUIDs })
	if onlyEqual && (byName || usual.Instances.UIDs.IsZero()) {
		scope = scope.or(Scope{Instances: topology.Selection{UIDs: topology.Identical()}})
	}
	if d.program.Signature().Kind != kernel.KindField || !slices.ContainsFunc(selected, fromAnyState) {
		return scope
	}
	if byName || usual.Params["start"] == "" {
		scope = scope.or(Scope{Params: map[string]string{"start": string(kernel.StartAny)}})
	}
	if usual.Params["scheduler"] == "" && scope.or(d.defaults).Params["start"] == string(kernel.StartAny) {
		scope = scope.or(Scope{Params: map[string]string{"scheduler": bothSchedulers}})
	}
	return scope
}
