package job

import (
	"math/big"
	"slices"

	"github.com/recount-checker/recount/model/topology"
)

// Breadth is what a check covered at one size besides the instances that it counts. Only the driver fills it in.
type Breadth struct {
	// Placements counts the instances and their images. It is nil in work stored by version 1, which had no images.
	Placements *big.Int `json:"placements,omitempty"`
	// Merged says that some images were too many to cover.
	Merged bool `json:"merged,omitempty"`
	// Whole lists, in ascending order, the sets of aspects that were varied together in full. It holds numbers because
	// JSON would take a slice of aspects for bytes.
	Whole []int `json:"whole,omitempty"`
	// Sampled is the aspects that sample runs varied.
	Sampled topology.Aspects `json:"sampled,omitempty"`
	// Ignored is the aspects that some of the instances were shown not to depend on, and Heeded those that some may.
	Ignored topology.Aspects `json:"ignored,omitempty"`
	Heeded  topology.Aspects `json:"heeded,omitempty"`
}

func (b *Breadth) addBreadth(other Breadth) {
	if b.Placements == nil {
		b.Placements = other.Placements
	} else if other.Placements != nil {
		b.Placements = new(big.Int).Add(b.Placements, other.Placements)
	}
	b.Merged, b.Sampled = b.Merged || other.Merged, b.Sampled|other.Sampled
	b.Ignored, b.Heeded = b.Ignored|other.Ignored, b.Heeded|other.Heeded
	if len(other.Whole) > 0 {
		b.Whole = slices.Compact(slices.Sorted(slices.Values(slices.Concat(b.Whole, other.Whole))))
	}
}

// InFull returns the largest sets of aspects that were covered in full.
func (b *Breadth) InFull() (sets []topology.Aspects) {
	all := []topology.Aspects{b.Ignored &^ b.Heeded}
	for _, set := range b.Whole {
		all = append(all, topology.Aspects(set))
	}
	slices.Sort(all)
	for i, set := range all {
		if set != 0 && !slices.ContainsFunc(all[i+1:], func(other topology.Aspects) bool { return other.Has(set) }) {
			sets = append(sets, set)
		}
	}
	return sets
}
