package properties

import (
	"errors"
	"slices"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties/judge"
)

// Symmetry claims that nodes with equal views have equal states in every round of a synchronous algorithm. A node's
// view in round r is what it could know by then: the ports, and the UIDs, weights, orientation and root that the
// algorithm reads, within r links of it. A node that a fault strikes has a view of its own from then on.
//
// It fails for an algorithm that flips coins or keeps its address. It is vacuous unless some two nodes have the same
// UID and the same number of ports, so check it with repeated UIDs.
func Symmetry() Property {
	return Property{judge.Claim{
		Name: "symmetry", Statement: "nodes with equal views have equal states in every round",
		Kind: judge.Relation, Relate: findAsymmetry, NeedsEqualUIDs: true,
		Premise: &judge.Condition{View: func(kernel.Value) kernel.Value { return struct{}{} }, Check: someStartAlike},
	}}
}

func someStartAlike(scene *judge.Scene) error {
	scene.Reads |= judge.ReadsInstance
	if topology.NewViews(*scene.Instance, model.KnowsUID).Count() == len(scene.Views) {
		return errors.New("no two nodes start alike")
	}
	return nil
}

func findAsymmetry(sys *kernel.System, run kernel.Run) (*judge.Violation, error) {
	net := sys.Instance().Network
	views := topology.NewViews(*sys.Instance(), sys.Program().Signature().Knows)
	for round, step := range run.Steps {
		if round > 0 {
			views.Deepen()
		}
		for _, crashed := range step.Action.Nodes {
			views.Distinguish(crashed)
		}
		for _, link := range slices.Concat(step.Action.Unsent, step.Action.Lost, step.State.Severed) {
			views.Distinguish(net.Link(link).To)
		}
		if views.Count() == net.Size() {
			break
		}
		for _, class := range views.Classes() {
			if pair := firstUnlike(class, func(node int) kernel.Value { return step.State.Nodes[node] }); pair != nil {
				const message = "nodes with equal views have different states"
				return &judge.Violation{Step: round, Nodes: pair, Message: message}, nil
			}
		}
	}
	return nil, nil
}

// firstUnlike returns two nodes of a class whose states differ, or nil.
func firstUnlike(class []int, state func(node int) kernel.Value) []int {
	first := state(class[0])
	for _, node := range class[1:] {
		if state(node) != first {
			return []int{class[0], node}
		}
	}
	return nil
}

// ComparisonBased claims that a synchronous algorithm only copies and compares UIDs, which is the premise of the
// Ω(n log n) bound on messages. It finds UIDs in states and messages by their type, [model.UID]. Two things must hold.
//
// Within a run: after k rounds in which something was sent, two nodes whose surroundings up to k links are alike, with
// UIDs in the same relative order, have equal states once each UID is replaced by its rank there. This part stops at
// the first coin or fault. Its cost can grow with the cube of n.
//
// Between runs: the run corresponds step by step to those on the same order of other UIDs, namely their ranks r, r+1
// and 1000003r². So any two order-equivalent instances of the check correspond; UIDs beyond it are only probed.
func ComparisonBased() Property {
	return Property{judge.Claim{
		Name: "comparison-based", Statement: "UIDs in the same relative order give corresponding states and runs",
		Kind: judge.Relation, Relate: findUIDArithmetic,
	}}
}

func findUIDArithmetic(sys *kernel.System, run kernel.Run) (*judge.Violation, error) {
	earliest := compareWindows(sys, run)
	for _, respace := range []func(rank model.UID) model.UID{
		func(rank model.UID) model.UID { return rank },
		func(rank model.UID) model.UID { return rank + 1 },
		func(rank model.UID) model.UID { return 1_000_003 * rank * rank },
	} {
		found, err := compareWithTwin(sys, run, respace)
		if err != nil {
			return nil, err
		}
		if found != nil && (earliest == nil || found.Step < earliest.Step) {
			earliest = found
		}
	}
	return earliest, nil
}
