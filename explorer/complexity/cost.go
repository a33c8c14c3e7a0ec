package complexity

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strings"

	"github.com/recount-checker/recount/explorer/internal/engine/sweep"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties/judge"
	"github.com/recount-checker/recount/properties/spec"
)

// offer keeps the first instance that costs most.
func (c *Cost) offer(instances sweep.Instances, costs job.Costs) {
	if costs.Runs > 0 && (c.Witness.Network == nil || costs.Max > c.Worst) {
		c.Worst, c.Witness = costs.Max, instances.At(costs.Worst)
	}
}

func (c *Cost) settle(plan *spec.Plan, costs job.Costs) {
	c.Best, c.Mean = costs.Min, new(big.Rat).SetFrac(costs.Total, new(big.Int).SetUint64(costs.Runs))
	c.WorstCase = describe(plan, c.Witness)
}

// comparisonBound returns the messages that a comparison-based election needs on a bit-reversal ring, or 0 on anything
// else. After k rounds that sent something, a node knows of a window of k+1 UIDs, or 2k+1 on a two-way ring. Windows of
// length w fall into classes of n/2^⌈lg w⌉ with the same order, whose nodes act alike. While those have two members
// nobody can be the only leader, and the next round sends at least one message for each member (Lynch, section 3.6).
func comparisonBound(plan *spec.Plan, net *model.Network) (messages uint64) {
	if plan.Instances.UIDs != topology.BitReversal() || !net.IsRing() {
		return 0
	}
	growth := 2
	if net.Directed() {
		growth = 1
	}
	for window := 1; ; window += growth {
		alike := net.Size() >> bits.Len(uint(window-1))
		if alike < 2 {
			return messages
		}
		messages += uint64(alike)
	}
}

// widest returns the range that spans what the claims allow each instance, and the worst case. It calls the user's code.
func widest(space *topology.Space, worst model.Instance, claims []judge.Claim, measure judge.Measure, broken bool) *Bound {
	claims = slices.DeleteFunc(slices.Clone(claims), func(c judge.Claim) bool { return c.Cost.Measure != measure })
	if len(claims) == 0 {
		return nil
	}
	lowest, highest := math.MaxInt, 0
	include := func(instance *model.Instance) {
		least, most := 0, math.MaxInt
		for _, claim := range claims {
			lo, hi := claim.Cost.Limits(instance)
			least, most = max(least, lo), min(most, hi)
		}
		lowest, highest = min(lowest, least), max(highest, most)
	}
	include(&worst)
	for block := range space.Blocks() {
		// Within a block a bound depends on the root alone, and up to symmetry some placement has it anywhere.
		first, last := block.Root(block.UIDs), block.Root(block.UIDs)
		if block.Hi-block.Lo > 1 {
			first, last = 0, len(block.UIDs)-1
		}
		for root := first; root <= last; root++ {
			include(&model.Instance{Network: block.Network, UIDs: block.UIDs, Root: root})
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
	if plan.Instances.Ports == topology.AllPorts && len(net.Links()) > 0 || !inNodeOrder(net) {
		text += "; by port " + join(net.Size(), " ", func(position int) string {
			out := net.Out(position)
			neighbour := func(port int) string { return instance.Label(net.Link(out[port]).To) }
			return instance.Label(position) + ":" + join(len(out), ",", neighbour)
		})
	}
	return text
}

// inNodeOrder reports whether the ports are the fixed ones.
func inNodeOrder(net *model.Network) bool {
	if net.IsRing() {
		return slices.Max(net.Layout().Clockwise) == 0
	}
	for position := range net.Size() {
		if !slices.IsSortedFunc(net.Out(position), func(a, b int) int { return net.Link(a).To - net.Link(b).To }) {
			return false
		}
	}
	return true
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
