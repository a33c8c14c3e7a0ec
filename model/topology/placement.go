package topology

import (
	"math/big"
	"slices"
)

// placements lists the orders of the ranks 0..n-1 on a network's positions, one for each class under its symmetries.
//
// An order is the lexicographically least of its class exactly when each position i has a smaller rank than every
// position to which a symmetry that fixes 0..i-1 can move it. Those constraints nest into a forest. So the orders
// wanted are the forest's increasing labellings, which can be counted, entered at any index and stepped through without
// ever listing the symmetries.
type placements struct {
	parent []int    // The earlier position that must have a smaller rank, or -1.
	size   []int    // The number of positions in each subtree.
	ways   []uint64 // The number of increasing labellings of each subtree.
	count  uint64
	// fixed is the length of the prefix that never changes, if all the other positions are permuted freely; else -1.
	fixed int
}

// noSymmetry is the forest that allows every order.
func noSymmetry(n int) []int { return slices.Repeat([]int{-1}, n) }

// rotations is the forest that keeps the least rank at position 0.
func rotations(n int) []int {
	parent := make([]int, n)
	parent[0] = -1
	return parent
}

// interchangeable is the forest of a network in which the positions from first on can be permuted at will.
func interchangeable(n, first int) []int {
	parent := noSymmetry(n)
	for position := first + 1; position < n; position++ {
		parent[position] = position - 1
	}
	return parent
}

func newPlacements(parent []int) *placements {
	n := len(parent)
	p := &placements{parent: parent, size: make([]int, n), ways: slices.Repeat([]uint64{1}, n), count: 1, fixed: -1}
	placed := 0
	for i := n - 1; i >= 0; i-- {
		p.size[i]++
		siblings, ways := &placed, &p.count
		if up := parent[i]; up >= 0 {
			siblings, ways = &p.size[up], &p.ways[up]
		}
		*siblings += p.size[i]
		*ways = times(*ways, times(p.ways[i], binomial(*siblings, p.size[i])))
	}
	prefix := 0
	for prefix < n && p.size[prefix] == n-prefix {
		prefix++
	}
	if prefix == n || slices.Max(p.size[prefix:]) == 1 {
		p.fixed = prefix
	}
	return p
}

// exactCount applies the hook length formula for forests.
func (p *placements) exactCount() *big.Int {
	if p.count != huge {
		return new(big.Int).SetUint64(p.count)
	}
	return new(big.Int).Quo(bigFactorial(len(p.size)), p.symmetries())
}

// symmetries counts the orders in each class.
func (p *placements) symmetries() *big.Int {
	hooks := big.NewInt(1)
	for _, size := range p.size {
		hooks.Mul(hooks, big.NewInt(int64(size)))
	}
	return hooks
}

// cursor stands on one order of some placements.
type cursor struct {
	*placements
	ranks []int
	used  []bool // By rank. Not kept when positions are permuted freely.
}

// seek moves to the order with the given index.
func (c *cursor) seek(p *placements, index uint64) {
	n := len(p.parent)
	if c.ranks == nil {
		c.ranks, c.used = make([]int, n), make([]bool, n)
	}
	c.placements = p
	if p.fixed >= 0 {
		for i := range c.ranks {
			c.ranks[i] = i
		}
		permute(c.ranks[p.fixed:], index)
		return
	}
	clear(c.used)
	for i := range n {
		c.take(i, c.floor(i))
		for index > 0 {
			below := c.completions(i + 1)
			if index < below {
				break
			}
			index -= below
			c.used[c.ranks[i]] = false
			c.take(i, c.ranks[i])
		}
	}
}

// floor returns the rank that a position's own must exceed.
func (c *cursor) floor(position int) int {
	if up := c.parent[position]; up >= 0 {
		return c.ranks[up]
	}
	return -1
}

// take gives a position the least unused rank above floor, if there is one.
func (c *cursor) take(position, floor int) bool {
	for rank := floor + 1; rank < len(c.used); rank++ {
		if !c.used[rank] {
			c.ranks[position], c.used[rank] = rank, true
			return true
		}
	}
	return false
}

// completions counts the orders that share the ranks of the first few positions. The subtrees that remain choose
// their ranks in turn, the one with the highest floor first.
func (c *cursor) completions(first int) uint64 {
	var roots []int
	for position := first; position < len(c.ranks); position++ {
		if c.parent[position] < first {
			roots = append(roots, position)
		}
	}
	slices.SortFunc(roots, func(a, b int) int { return c.floor(b) - c.floor(a) })
	count, spare, rank := uint64(1), 0, len(c.ranks)-1
	for _, root := range roots {
		for ; rank > c.floor(root); rank-- {
			if !c.used[rank] {
				spare++
			}
		}
		count = times(count, times(c.ways[root], binomial(spare, c.size[root])))
		spare -= c.size[root]
	}
	return count
}

// next steps to the following order, which must exist. A smaller rank never makes the rest harder to complete, so
// each position need only try the next rank up, followed by the least ranks that fit.
func (c *cursor) next() {
	if c.fixed >= 0 {
		nextPermutation(c.ranks)
		return
	}
	n := len(c.ranks)
	for i := n - 1; ; i-- {
		c.used[c.ranks[i]] = false
		if !c.take(i, c.ranks[i]) {
			continue
		}
		filled := i + 1
		for filled < n && c.take(filled, c.floor(filled)) {
			filled++
		}
		if filled == n {
			return
		}
		for _, rank := range c.ranks[i:filled] {
			c.used[rank] = false
		}
	}
}
