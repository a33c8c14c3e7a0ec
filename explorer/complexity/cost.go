package complexity

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties/judge"
	"github.com/recount-checker/recount/properties/spec"
)

func newCost(plan *spec.Plan, space *topology.Space, costs job.Costs) Cost {
	witness := space.At(costs.Worst)
	return Cost{
		Best: costs.Min, Mean: new(big.Rat).SetFrac(costs.Total, new(big.Int).SetUint64(costs.Runs)), Worst: costs.Max,
		Witness: witness, WorstCase: describe(plan, witness),
	}
}

// widest returns the range that spans what the claims allow each instance. It calls the user's code.
func widest(space *topology.Space, claims []judge.Claim, measure judge.Measure, broken bool) *Bound {
	claims = slices.DeleteFunc(slices.Clone(claims), func(c judge.Claim) bool { return c.Cost.Measure != measure })
	if len(claims) == 0 {
		return nil
	}
	lowest, highest := math.MaxInt, 0
	for block := range space.Blocks() {
		// Within a block a bound depends on the root alone, and up to symmetry some placement has it anywhere.
		first, last := block.Root(block.UIDs), block.Root(block.UIDs)
		if block.Hi-block.Lo > 1 {
			first, last = 0, len(block.UIDs)-1
		}
		for root := first; root <= last; root++ {
			least, most := 0, math.MaxInt
			for _, claim := range claims {
				lo, hi := claim.Cost.Limits(&model.Instance{Network: block.Network, UIDs: block.UIDs, Root: root})
				least, most = max(least, lo), min(most, hi)
			}
			lowest, highest = min(lowest, least), max(highest, most)
		}
	}
	bound := &Bound{Least: lowest, Broken: broken}
	if highest < math.MaxInt {
		bound.Most = &highest
	}
	return bound
}

// describe names an instance as a ring of UIDs, or by the edges between them.
func describe(plan *spec.Plan, instance model.Instance) string {
	const mostListed = 64
	net, knows := instance.Network, plan.Program.Signature().Knows
	if net.Size() > mostListed {
		return fmt.Sprintf("%d nodes", net.Size())
	}
	weighted := knows.Has(model.KnowsWeights)
	text := "edges " + strings.Join(edges(instance, weighted), " ")
	switch {
	case net.IsRing() && !weighted:
		text = "ring " + join(net.Size(), ",", func(position int) string { return fmt.Sprint(instance.UIDs[position]) })
	case len(net.Links()) == 0:
		text = "node " + instance.Label(0)
	case len(net.Layout().Names) > 0:
		text += "; UIDs " + join(net.Size(), " ", func(position int) string {
			return fmt.Sprintf("%s=%d", instance.Label(position), instance.UIDs[position])
		})
	}
	if knows.Has(model.KnowsRoot) {
		text += "; root " + instance.Label(instance.Root)
	}
	if plan.Instances.Ports == topology.AllPorts && len(net.Links()) > 0 {
		text += "; by port " + join(net.Size(), " ", func(position int) string {
			out := net.Out(position)
			neighbour := func(port int) string { return instance.Label(net.Link(out[port]).To) }
			return instance.Label(position) + ":" + join(len(out), ",", neighbour)
		})
	}
	return text
}

func edges(instance model.Instance, weighted bool) []string {
	var words []string
	for _, link := range instance.Network.Links() {
		joint := "→"
		if !instance.Network.Directed() {
			if link.From > link.To || link.From == link.To && link.FromPort > link.ToPort {
				continue
			}
			joint = "-"
		}
		word := instance.Label(link.From) + joint + instance.Label(link.To)
		if weighted {
			word += "(" + link.Weight.String() + ")"
		}
		words = append(words, word)
	}
	return words
}

func join(count int, separator string, word func(int) string) string {
	words := make([]string, count)
	for i := range words {
		words[i] = word(i)
	}
	return strings.Join(words, separator)
}
