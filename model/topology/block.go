package topology

import (
	"fmt"
	"iter"
	"slices"

	"github.com/recount-checker/recount/model"
)

// Block is a stretch of a [Space] whose instances share one network and one set of UIDs, and differ only in placement.
type Block struct {
	// Lo is the index of the first instance, and Hi follows that of the last.
	Lo, Hi  uint64
	Network *model.Network
	// UIDs is the first placement, to be read only. It is in ascending order if the block has more than one.
	UIDs []model.UID
	// Permutes is true if the placements keep UIDs[:Fixed] and are all the permutations of UIDs[Fixed:], in
	// lexicographic order. Fixed is then 1 on a ring, 0 on a network with no symmetry, and n for a single placement.
	Permutes bool
	Fixed    int

	root       int // The root's position, if rootUID is 0.
	rootUID    model.UID
	placements *placements
}

// Root returns the position of the root under one of the block's placements.
func (b *Block) Root(uids []model.UID) int {
	if b.rootUID == 0 {
		return b.root
	}
	return slices.Index(uids, b.rootUID)
}

// At returns the instance with the given index, which the caller may keep. It panics if there is none.
func (s *Space) At(index uint64) model.Instance {
	for _, instance := range s.Range(index, plus(index, 1)) {
		return instance
	}
	panic(s.outside(index))
}

func (s *Space) outside(index uint64) string {
	return fmt.Sprintf("topology: index %d is outside a space of %d instances", index, s.end)
}

// Range yields the instances from index lo up to hi or the end of the space, without visiting those before lo. It
// reuses the slice of UIDs from one instance to the next: clone it to keep it.
func (s *Space) Range(lo, hi uint64) iter.Seq2[uint64, model.Instance] {
	return func(yield func(uint64, model.Instance) bool) {
		var order cursor
		uids := make([]model.UID, s.n)
		for block := range s.blocks(lo, hi) {
			first, end := max(lo, block.Lo), min(hi, block.Hi)
			order.seek(block.placements, first-block.Lo)
			for index := first; index < end; index++ {
				if index > first {
					order.next()
				}
				for position, rank := range order.ranks {
					uids[position] = block.UIDs[rank]
				}
				if !yield(index, model.Instance{Network: block.Network, UIDs: uids, Root: block.Root(uids)}) {
					return
				}
			}
		}
	}
}

// Blocks yields every block in order. There can be as many as there are instances: [Space.BlockAt] seeks.
func (s *Space) Blocks() iter.Seq[Block] { return s.blocks(0, huge) }

// BlockAt returns the block that holds the given index. It panics if there is none.
func (s *Space) BlockAt(index uint64) Block {
	for block := range s.blocks(index, plus(index, 1)) {
		return block
	}
	panic(s.outside(index))
}

// blocks yields the whole blocks that meet a range of indices.
func (s *Space) blocks(lo, hi uint64) iter.Seq[Block] {
	return func(yield func(Block) bool) {
		var net *model.Network
		for index := lo; index < min(hi, s.end); {
			shape := &s.shapes[s.shapeAt(index)]
			orders := shape.placements
			number, within := (index-shape.start)/orders.count, (index-shape.start)%orders.count
			set, root, version := number%s.sets, number/s.sets%s.roots, number/s.sets/s.roots
			if net == nil || set == 0 && root == 0 {
				net = s.network(shape, version)
			}
			uids := s.uidSet(set)
			block := Block{
				Lo: index - within, Hi: plus(index-within, orders.count), Network: net, UIDs: uids,
				Permutes: orders.fixed >= 0, Fixed: max(orders.fixed, 0),
				root: int(root), rootUID: s.selection.rootUID(uids), placements: orders,
			}
			if !yield(block) {
				return
			}
			index = block.Hi
		}
	}
}

func (s *Space) network(shape *shape, version uint64) *model.Network {
	if !s.varies() {
		return shape.network()
	}
	choice := s.selection
	return variant(shape.network(), choice.Ports, version/shape.weightings, choice.Weights, version%shape.weightings)
}

// uidSet returns the first placement of the set of UIDs with the given index.
func (s *Space) uidSet(set uint64) []model.UID {
	if set == 0 {
		return s.first
	}
	from, chosen := s.uidChoice()
	root, named := s.selection.Root.UID()
	uids := make([]model.UID, 0, s.n)
	for _, number := range combination(from, chosen, set) {
		uid := model.UID(number + 1)
		if named && uid >= root {
			uid++
		}
		uids = append(uids, uid)
	}
	if named {
		uids = append(uids, root)
		slices.Sort(uids)
	}
	return uids
}
