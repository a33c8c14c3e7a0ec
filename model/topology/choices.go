package topology

import (
	"fmt"
	"strconv"

	"github.com/recount-checker/recount/model"
)

// Ports says which port numberings are wanted. "" means unset, which is [FixedPorts].
type Ports string

// The choices of port numbering.
const (
	// FixedPorts keeps the network's own numbering, which follows the nodes' order and not their UIDs.
	FixedPorts Ports = "fixed"
	// AllPorts is every numbering at every node. In a directed network, outgoing and incoming ports vary separately.
	AllPorts Ports = "all"
)

// ParsePorts reads fixed or all.
func ParsePorts(text string) (Ports, error) { return parseWord("ports", text, FixedPorts, AllPorts) }

// Weights says which edge weights are wanted. "" means unset, which is [FileWeights].
type Weights string

// The choices of weights. Orders of the edges are all that matters to a spanning tree, but they do not give every way
// in which sums of weights can compare.
const (
	// FileWeights keeps the network's own weights, which are 1 unless a file gave others.
	FileWeights Weights = "file"
	// UnitWeights makes every weight 1.
	UnitWeights Weights = "unit"
	// AllWeights gives the E edges the weights 1..E in every order. No two are equal.
	AllWeights Weights = "all"
	// TiedWeights is every order of the edges in which some may be equal: weights 1..k, each used, for each k up to E.
	TiedWeights Weights = "ties"
)

// ParseWeights reads file, unit, all or ties.
func ParseWeights(text string) (Weights, error) {
	return parseWord("weights", text, FileWeights, UnitWeights, AllWeights, TiedWeights)
}

func (w Weights) varies() bool { return w == AllWeights || w == TiedWeights }

// Root says which node is the root. "" means unset, which is [LeastRoot].
type Root string

// The choices of root, besides [RootAt].
const (
	// LeastRoot is the first node with the least UID.
	LeastRoot Root = "least"
	// AllRoots is every node in turn.
	AllRoots Root = "all"
)

// RootAt is the first node with the given UID. Of many placements, only those that use the UID are taken.
func RootAt(uid model.UID) Root { return Root(strconv.Itoa(int(uid))) }

// ParseRoot reads least, all or a UID.
func ParseRoot(text string) (Root, error) {
	if root := Root(text); root == LeastRoot || root == AllRoots {
		return root, nil
	}
	uid, err := parseUID(text)
	if err != nil {
		return "", fmt.Errorf("unknown root %q: give least, all or a UID", text)
	}
	return RootAt(uid), nil
}

// UID returns the UID given to [RootAt], and false for any other choice.
func (r Root) UID() (model.UID, bool) {
	uid, err := parseUID(string(r))
	return uid, err == nil
}
