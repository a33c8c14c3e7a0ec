package topology

import (
	"fmt"
	"slices"
	"strings"

	"github.com/recount-checker/recount/model"
)

// Describe says in one line which networks, UIDs, ports, weights and roots the selection covers. It leaves out a
// default that cannot matter to the algorithm.
func (s Selection) Describe(class Class, knows model.Knowledge) string {
	anonymous := s.UIDs.IsZero()
	s = s.Resolve(class, knows)
	anonymous = anonymous && s.UIDs == Ascending()
	parts := []string{s.describeNetworks()}
	switch {
	case !anonymous:
		parts = append(parts, s.describeUIDs())
	case class != Components:
		parts = append(parts, "no UIDs read")
	}
	switch {
	case s.Ports == AllPorts:
		parts = append(parts, "every port numbering")
	case class != Components && class != Rings:
		parts = append(parts, "fixed ports")
	}
	if knows.Has(model.KnowsWeights) || s.Weights != FileWeights {
		parts = append(parts, s.describeWeights())
	}
	switch {
	case s.Root == AllRoots:
		parts = append(parts, "every root")
	case s.Root != LeastRoot:
		parts = append(parts, "root at UID "+string(s.Root))
	case knows.Has(model.KnowsRoot):
		parts = append(parts, "root at the least UID")
	}
	return strings.Join(parts, ", ")
}

func (s Selection) describeNetworks() string {
	switch {
	case len(s.Networks) == 1 && s.Source == "":
		return "the given network"
	case len(s.Networks) == 1:
		return "the network in " + s.Source
	case len(s.Networks) > 1:
		return "the networks in " + s.source()
	}
	return map[Family]string{
		Ring: "one-way rings", Biring: "two-way rings", Line: "lines", Star: "stars", Complete: "complete graphs",
		Grid: "the most nearly square grids", Linkless: "components with no links", Tree: "all trees",
		Connected: "all connected graphs", StronglyConnected: "all strongly connected digraphs",
	}[s.Family]
}

func (s Selection) describeUIDs() string {
	const longest = 60
	switch s.UIDs.kind {
	case allOrders:
		return "every order of UIDs 1..n"
	case upTo, spare:
		return "every placement of distinct UIDs from " + s.UIDs.String()
	case random:
		return fmt.Sprintf("one random order of UIDs (seed %d)", s.Seed)
	case exactly:
		if list := s.UIDs.list; len(list) > longest {
			return "the given UIDs " + list[:strings.LastIndexByte(list[:longest], ',')+1] + "..."
		}
		return "UIDs " + s.UIDs.list
	default:
		return s.UIDs.String() + " UIDs"
	}
}

func (s Selection) describeWeights() string {
	switch {
	case s.Weights == AllWeights:
		return "distinct weights 1..E in every order"
	case s.Weights == TiedWeights:
		return "weights from 1..E in every order, ties included"
	case s.Weights == FileWeights && slices.ContainsFunc(s.Networks, isWeighted):
		return "the given weights"
	}
	return "unit weights"
}
