package topology

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/recount-checker/recount/model"
)

// Aspects are the sides of an instance that [Selection.Resolve] settles by convention, combined with |. An algorithm
// must not rely on those conventions, so a check goes on to vary whichever the selection leaves open. Stored results
// hold their values.
type Aspects uint8

// The aspects.
const (
	AnyPorts     Aspects = 1 << iota // Every port numbering.
	AnyWeights                       // Every order of the weights, ties included.
	AnyUIDs                          // Every placement of UIDs from 1..n+2.
	AnyRoot                          // Every node as the root.
	AnyPositions                     // Every labelled network, and not only one of each isomorphism class.
)

// spareUIDs is how many of the UIDs that AnyUIDs chooses from are left over.
const spareUIDs = 2

// maxLabelled is the most networks that AnyPositions lists.
const maxLabelled = 2000

// Known returns the aspects that an algorithm declares that it reads. Its use of ports needs no declaration.
func Known(knows model.Knowledge) (known Aspects) {
	for knowledge, aspect := range map[model.Knowledge]Aspects{
		model.KnowsUID: AnyUIDs, model.KnowsNeighbourUIDs: AnyUIDs, model.KnowsWeights: AnyWeights,
		model.KnowsRoot: AnyRoot, model.KnowsIDs: AnyPositions,
	} {
		if knows.Has(knowledge) {
			known |= aspect
		}
	}
	return known
}

// Has reports whether a includes all of other.
func (a Aspects) Has(other Aspects) bool { return a&other == other }

// Each lists the single aspects in a.
func (a Aspects) Each() []Aspects {
	return slices.DeleteFunc([]Aspects{AnyPorts, AnyWeights, AnyUIDs, AnyRoot, AnyPositions}, func(one Aspects) bool { return !a.Has(one) })
}

// String names the aspects as a product, since they vary together.
func (a Aspects) String() string {
	var names []string
	for _, one := range a.Each() {
		names = append(names, map[Aspects]string{
			AnyPorts: "every port numbering", AnyWeights: "every order of weights with ties",
			AnyUIDs: fmt.Sprintf("UIDs from 1..n+%d", spareUIDs), AnyRoot: "every root", AnyPositions: "every order of the nodes",
		}[one])
	}
	return strings.Join(names, " × ")
}

// Open returns the aspects that the selection neither pins nor has in full already. A network's own weights pin those,
// and ports pin the order of the nodes too, since fixed ones follow it.
func (s Selection) Open(class Class, knows model.Knowledge) (open Aspects) {
	resolved := s.Resolve(class, knows)
	for aspect, isOpen := range map[Aspects]bool{
		AnyPorts:     s.Ports == "" && class != Components && class != Rings && resolved.Family != Ring,
		AnyWeights:   s.Weights == "" && class != Components && !slices.ContainsFunc(s.Networks, isWeighted),
		AnyUIDs:      s.UIDs.IsZero(),
		AnyRoot:      s.Root == "" && resolved.Root != AllRoots,
		AnyPositions: s.Ports == "" && len(s.Networks) == 0 && !resolved.Family.Single(),
	} {
		if isOpen {
			open |= aspect
		}
	}
	return open
}

// Vary returns the space in which the given aspects vary too. It fails with [ErrTooLarge] if that cannot be listed.
func (s *Space) Vary(aspects Aspects) (*Space, error) {
	wider := s.selection
	if aspects.Has(AnyPorts) {
		wider.Ports = AllPorts
	}
	if aspects.Has(AnyWeights) {
		wider.Weights = TiedWeights
	}
	if aspects.Has(AnyUIDs) {
		wider.UIDs = Spare(spareUIDs)
	}
	if aspects.Has(AnyRoot) {
		wider.Root = AllRoots
	}
	if aspects.Has(AnyPositions) {
		if labelled(wider.Family, s.n).Cmp(big.NewInt(maxLabelled)) > 0 {
			return nil, fmt.Errorf("the labelled networks of %d nodes are %w", s.n, ErrTooLarge)
		}
		wider.Networks = labelledNetworks(wider.Family, s.n)
	}
	return wider.Space(s.class, model.KnowsUID, s.n)
}

// labelledNetworks lists a family's networks on numbered nodes.
func labelledNetworks(family Family, n int) (nets []*model.Network) {
	directed := family == StronglyConnected
	for _, m := range enumerate(family, n) {
		var order cursor
		orders := newPlacements(m.symmetries())
		for index := range orders.count {
			order.seek(orders, index)
			nets = append(nets, reordered(m.edges(directed), directed, order.ranks))
		}
	}
	return nets
}

// reordered builds the network in which each node has moved to another position. It changes the edges.
func reordered(edges []Edge, directed bool, to []int) *model.Network {
	for i := range edges {
		edges[i].From, edges[i].To = to[edges[i].From], to[edges[i].To]
	}
	return mustBuild(FromEdges(len(to), directed, edges))
}

// Draw returns a random instance of the space that [Space.Vary] gives, or one of its images, at any size. Every
// network is as likely as any other. The space must have an instance.
func (s *Space) Draw(random *rand.Rand, aspects Aspects) model.Instance {
	shape := &s.shapes[random.IntN(s.shapeAt(s.end-1)+1)]
	instance := s.At(shape.start + random.Uint64N(shape.end-shape.start))
	if net := instance.Network; aspects.Has(AnyPositions) {
		instance.Network = reordered(colouredMatrix(net).edges(net.Directed()), net.Directed(), random.Perm(s.n))
	}
	if aspects.Has(AnyPorts) || aspects.Has(AnyPositions) && s.selection.Ports == AllPorts {
		instance.Network = Renumber(instance.Network, func(_, degree int) []int { return random.Perm(degree) })
	}
	if aspects.Has(AnyWeights) {
		instance.Network = reweigh(instance.Network, func(edges int) []model.Distance { return randomRanking(random, edges) })
	}
	root := instance.UIDs[instance.Root]
	if aspects.Has(AnyUIDs) {
		for position, number := range random.Perm(s.n + spareUIDs)[:s.n] {
			instance.UIDs[position] = model.UID(number + 1)
		}
	} else if s.pool > 0 {
		random.Shuffle(s.n, func(i, j int) { instance.UIDs[i], instance.UIDs[j] = instance.UIDs[j], instance.UIDs[i] })
	}
	switch _, named := s.selection.Root.UID(); {
	case aspects.Has(AnyRoot) || s.selection.Root == AllRoots:
		instance.Root = random.IntN(s.n)
	case named && !slices.Contains(instance.UIDs, root):
		instance.UIDs[instance.Root] = root
	default:
		instance.Root = slices.Index(instance.UIDs, s.selection.rootUID(instance.UIDs))
	}
	return instance
}

// randomRanking returns the weights 1..k for some k, each used. Half the time no two are equal.
func randomRanking(random *rand.Rand, edges int) []model.Distance {
	weights, levels := make([]model.Distance, edges), edges
	if edges > 0 && random.IntN(2) == 0 {
		levels = 1 + random.IntN(edges)
	}
	for level, edge := range random.Perm(edges) {
		if level >= levels {
			level = random.IntN(levels)
		}
		weights[edge] = model.Distance(level+1) * model.Unit
	}
	return weights
}
