package reduce

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/lts"
	"github.com/recount-checker/recount/properties/judge"
)

// symmetry is a group, with what all searches of the system have found out about it.
type symmetry struct {
	caller
	// checked holds the calls that are known to correspond to their images.
	checked map[handlerCall]bool
}

// audit checks, as the search goes, that the algorithm and the claims respect the group. The workers share it.
//
// It closes the tables' memoised calls under the group's generators, makes each call once, and compares it with its images. The
// generators alone, on the calls that the representatives make, would miss asymmetries.
type audit struct {
	*symmetry
	// refused says that the claims, the bounds or the number of calls rule symmetry out.
	refused atomic.Bool
	// passed holds the calls that this search has needed, and renamed their values.
	passed  map[handlerCall]bool
	renamed map[uint32]bool
	// most is how many calls may pass. It changes only between levels.
	most int
	// positional is what a condition must not read.
	positional judge.Reads
}

// A set of addresses alone can have 2^n renamings, so the audit is given up beyond so many calls, and more for each step.
const mostAudited, auditedPerStep = 200_000, 8

func (s *symmetry) newAudit() *audit {
	a := &audit{symmetry: s, passed: map[handlerCall]bool{}, renamed: map[uint32]bool{}, most: mostAudited}
	a.positional = judge.ReadsPositions | judge.ReadsExtremes
	if slices.ContainsFunc(s.rules.Rules, func(r *lts.Rule) bool { return r.MayClose != nil && !r.Twin }) {
		a.positional |= judge.ReadsInstance // That covers the severed links.
	}
	return a
}

// refuse ends the search, which must begin again without symmetry.
func (a *audit) refuse() {
	a.refused.Store(true)
	panic(&kernel.ModelError{Cause: errAsymmetric.Error()})
}

// singled reports whether an observer has been shown which node is which, among those that the group moves.
func (g *group) singled() bool {
	for i := 0; g != nil && g.rules.Singled != nil && i < len(g.generators); i++ {
		for position, image := range g.generators[i] {
			if image != position && g.rules.Singled(position) {
				return true
			}
		}
	}
	return false
}

// require audits a call, which lacks its values, and all that the group makes of it.
func (a *audit) require(first handlerCall, local, input kernel.Value, poll func()) {
	a.Lock()
	defer a.Unlock()
	if first.local, first.input = a.number(local), a.number(input); a.passed[first] {
		return
	}
	results := a.results
	if a.checked[first] { // They are only counted.
		results = func(handlerCall) []result { return nil }
	}
	orbit := map[handlerCall][]result{first: results(first)}
	for work := []handlerCall{first}; len(work) > 0; work = work[1:] {
		if poll(); len(a.passed)+len(orbit) > a.most {
			a.refuse()
		}
		for _, r := range a.values.generators {
			image := a.rename(work[0], r)
			if _, known := orbit[image]; !known {
				orbit[image], work = results(image), append(work, image)
			}
			if !a.correspond(orbit[work[0]], orbit[image], r) {
				a.explain(work[0], image, r)
			}
		}
	}
	for call := range orbit {
		a.checked[call], a.passed[call], a.renamed[call.local], a.renamed[call.input] = true, true, true, true
	}
	const size = 96
	a.charge(size * len(orbit))
}

// explain ends the search over two calls that do not correspond.
func (a *audit) explain(s, image handlerCall, r *memoRenaming) {
	if unjudged := (caller{a.group, a.values, nil}); s.condition != nil || a.correspond(unjudged.results(s), unjudged.results(image), r) {
		a.refuse()
	}
	panic(&kernel.ModelError{Cause: fmt.Sprintf("it is declared Symmetric, but %s does not treat nodes alike: "+
		"%s, once the nodes are renamed, is %s, yet the results do not correspond; look for a UID, a port kept in a "+
		"state, or the order of NodeIDs, or else drop the declaration", s.handler.Name, a.describe(s), a.describe(image))})
}

func (a *audit) describe(s handlerCall) string {
	local, input := kernel.Encode(a.list[s.local]), kernel.Encode(a.list[s.input])
	switch h := s.handler; {
	case h.Process == lts.None:
		return fmt.Sprintf("the shared value %s", input)
	case h.Shared:
		return fmt.Sprintf("state %s with the shared value %s", local, input)
	case h.Link != lts.None:
		return fmt.Sprintf("message %s to ID %d in state %s", input, h.Process+1, local)
	default:
		return fmt.Sprintf("ID %d in state %s", h.Process+1, local)
	}
}

// Handler implements tables.Auditor.
func (a *audit) Handler(h *lts.Handler, local, input kernel.Value, poll func()) {
	a.require(handlerCall{handler: a.handlers[placeOf(h)]}, local, input, poll)
}

// View implements tables.Auditor.
func (a *audit) View(condition *judge.Condition, local kernel.Value, poll func()) {
	a.require(handlerCall{condition: condition}, local, nil, poll)
}

// Check implements tables.Auditor. A check that only counts needs an audit only if a renaming can change what it counts.
func (a *audit) Check(condition *judge.Condition, scene *judge.Scene, poll func()) {
	if scene.Reads&a.positional != 0 {
		a.refuse()
	}
	if condition.Shared == nil && !a.changes(scene.Views) {
		return
	}
	if scene.Reads&judge.ReadsCrashed != 0 { // The audit of a check knows only the nodes that run.
		a.refuse()
	}
	var running []kernel.Value
	for position, view := range scene.Views {
		if scene.Health[position] != kernel.Crashed {
			running = append(running, view)
		}
	}
	a.require(handlerCall{checks: true, condition: condition}, sortedList(running), scene.Shared, poll)
}

// changes reports whether some renaming changes one of the values.
func (a *audit) changes(values []kernel.Value) bool {
	a.Lock()
	defer a.Unlock()
	return slices.ContainsFunc(values, func(value kernel.Value) bool {
		number := a.number(value)
		return slices.ContainsFunc(a.values.generators, func(r *memoRenaming) bool { return a.image(r, number) != number })
	})
}
