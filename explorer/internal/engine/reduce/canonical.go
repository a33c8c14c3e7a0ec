package reduce

import (
	"slices"

	"github.com/recount-checker/recount/explorer/internal/store/tables"
	"github.com/recount-checker/recount/model/kernel"
)

// canon finds the representative of a state's class, as graphs are given canonical labels: it colours the nodes by
// what no renaming changes, and sorts each class of nodes by colour. Where nodes of one colour are not interchangeable
// it singles out each in turn, and keeps the least result.
type canon struct {
	*renamer
	// classOf holds the first position of each position's class.
	classOf []int

	state, best, candidate tables.Vector
	found                  bool
	// parts lists the slots of the state that some renaming can change.
	parts  []part
	sorted []*form
	// order lists the positions class by class, and within a class by colour. Places is its first value.
	order, places []int
	// swap is the identity, but within twins. Winner is the renaming that gave best.
	swap, by, winner renaming
	// colours has a row for each depth of singling out.
	colours [][]uint64
	scratch []uint64
	repeats []bool
	chosen  []int
}

type part struct {
	content
	slot, number uint32
}

func (g *group) newCanon(evaluator *tables.Evaluator) *canon {
	r := g.newRenamer(evaluator)
	width := r.t.Width()
	c := &canon{
		renamer: r, classOf: make([]int, r.n), best: make(tables.Vector, width), candidate: make(tables.Vector, width),
		parts: make([]part, width), sorted: make([]*form, r.n), places: slices.Concat(g.classes...), order: make([]int, r.n),
		swap: identity(r.n), by: identity(r.n), scratch: make([]uint64, r.n), repeats: make([]bool, r.n),
	}
	for _, class := range g.classes {
		for _, position := range class {
			c.classOf[position] = class[0]
		}
	}
	return c
}

// Moved implements bfs.Symmetry.
func (c *canon) Moved(process int) int {
	if len(c.winner) == 0 {
		return tables.None
	}
	return c.winner[process]
}

// Colour implements bfs.Symmetry.
func (c *canon) Colour(process int, local uint32) uint64 {
	return c.rolesOf(c.content(process, local))[0]
}

// Canonical implements bfs.Symmetry.
func (c *canon) Canonical(v tables.Vector) {
	if c.winner = c.winner[:0]; c.rotations == nil && c.readForms(v) {
		c.sortForms(v)
		return
	}
	c.readParts(v)
	if c.found = c.rotations != nil; c.found {
		copy(c.best, v)
		c.winner = append(c.winner, c.swap...)
		for _, rotation := range c.rotations {
			c.try(rotation)
		}
	} else {
		colours := c.row(0)
		clear(colours)
		for i := range c.parts {
			part := &c.parts[i].content
			roles := c.rolesOf(part)
			for i, position := range c.involved(part)[:len(roles)] {
				colours[position] += roles[i]
			}
		}
		c.descend(0)
	}
	copy(v, c.best)
}

// readParts leaves out the empty queues, without a branch that could be mispredicted.
func (c *canon) readParts(v tables.Vector) {
	parts, count := c.parts[:len(v)], c.n+2
	for slot, number := range v {
		at := min(slot, count)
		if parts[at].slot, parts[at].number = uint32(slot), number; slot >= c.n+2 {
			count += int(min(number, 1))
		}
	}
	c.state, c.parts = v, parts[:count]
	for i := range c.parts {
		part := &c.parts[i]
		if known := c.contents[part.slot]; int(part.number) < len(known) && known[part.number].roles != 0 {
			part.content = known[part.number]
		} else {
			part.content = *c.learn(int(part.slot), part.number)
		}
	}
}

// readForms fills sorted with the nodes' forms, class by class, if nothing in a state ties one node to another.
func (c *canon) readForms(v tables.Vector) bool {
	for slot := c.n; slot < len(v); slot++ {
		if slot > c.n+1 && v[slot] != 0 || slot <= c.n+1 && c.content(slot, v[slot]).count > 0 {
			return false
		}
	}
	for i, position := range c.places {
		part := c.content(position, v[position])
		if !part.alone {
			return false
		}
		c.sorted[i] = c.forms[part.roles]
	}
	return true
}

// distinct returns the indices of a representative's steps, less those of each component that is just like the one
// before it, which lead to the same classes. It returns nil for all.
func (c *canon) distinct(v tables.Vector, steps []tables.Step) []int {
	if c.rotations != nil || !c.readForms(v) {
		return nil
	}
	for i, position := range c.places {
		c.repeats[position] = position != c.classOf[position] && c.sorted[i] == c.sorted[i-1]
	}
	c.chosen = c.chosen[:0]
	for i, step := range steps {
		if node := step.Process; node < 0 || !c.repeats[node] {
			c.chosen = append(c.chosen, i)
		}
	}
	return c.chosen
}

// sortForms finds the representative from what readForms read.
func (c *canon) sortForms(v tables.Vector) {
	sorted := c.sorted
	for _, class := range c.classes {
		// The state is a step away from a sorted one, which suits an insertion sort.
		for i := 1; i < len(class); i++ {
			for j := i; j > 0 && sorted[j] != sorted[j-1] && sorted[j].before(sorted[j-1]); j-- {
				sorted[j], sorted[j-1] = sorted[j-1], sorted[j]
			}
		}
		for i, position := range class {
			v[position] = c.place(sorted[i], position)
		}
		sorted = sorted[len(class):]
	}
}

func (f *form) before(other *form) bool {
	return f.order < other.order || f.order == other.order && kernel.Compare(f.value, other.value) < 0
}

func (c *canon) row(depth int) []uint64 {
	if depth == len(c.colours) {
		c.colours = append(c.colours, make([]uint64, c.n))
	}
	return c.colours[depth]
}

func (c *canon) try(by renaming) {
	clear(c.candidate)
	for i := range c.parts {
		part := &c.parts[i]
		target, image := c.image(int(part.slot), part.number, &part.content, by)
		c.candidate[target] = image
	}
	if !c.found || c.t.Compare(c.candidate, c.best) < 0 {
		c.best, c.candidate, c.found, c.winner = c.candidate, c.best, true, append(c.winner[:0], by...)
	}
}

func (c *canon) descend(depth int) {
	colours := c.row(depth)
	cells := c.sort(colours)
	tied := c.firstTie(colours)
	for tied != nil {
		c.refine(colours)
		before := cells
		cells = c.sort(colours)
		if tied = c.firstTie(colours); cells <= before {
			break
		}
	}
	if tied == nil {
		for i, position := range c.order {
			c.by[position] = c.places[i]
		}
		c.try(c.by)
		return
	}
	var tried []int
	for _, position := range slices.Clone(tied) {
		if !slices.ContainsFunc(tried, func(other int) bool { return c.twins(other, position) }) {
			tried = append(tried, position)
			next := c.row(depth + 1)
			copy(next, colours)
			next[position] = mix(next[position], uint64(depth)+1)
			c.descend(depth + 1)
		}
	}
}

func (c *canon) alike(colours []uint64, a, b int) bool {
	return colours[a] == colours[b] && c.classOf[a] == c.classOf[b]
}

// sort fills order, and returns the number of cells: the runs of one class and one colour.
func (c *canon) sort(colours []uint64) (cells int) {
	order := c.order
	copy(order, c.places)
	for i := 1; i < len(order); i++ {
		for j := i; j > 0 && c.classOf[order[j]] == c.classOf[order[j-1]] && colours[order[j]] < colours[order[j-1]]; j-- {
			order[j], order[j-1] = order[j-1], order[j]
		}
	}
	for i := range order {
		if i == 0 || !c.alike(colours, order[i-1], order[i]) {
			cells++
		}
	}
	return cells
}

// firstTie returns the first cell whose order matters, or nil.
func (c *canon) firstTie(colours []uint64) []int {
	for lo, hi := 0, 0; lo < c.n; lo = hi {
		matters := false
		for hi = lo + 1; hi < c.n && c.alike(colours, c.order[lo], c.order[hi]); hi++ {
			matters = matters || !c.twins(c.order[lo], c.order[hi])
		}
		if matters {
			return c.order[lo:hi]
		}
	}
	return nil
}

// twins reports whether exchanging two nodes leaves the state as it is. If an empty queue's image is not empty, that one's
// image shows it.
func (c *canon) twins(a, b int) bool {
	c.swap[a], c.swap[b] = b, a
	same := true
	for i := 0; i < len(c.parts) && same; i++ {
		if part := &c.parts[i]; !part.alone || i == a || i == b {
			target, image := c.image(int(part.slot), part.number, &part.content, c.swap)
			same = c.state[target] == image
		}
	}
	c.swap[a], c.swap[b] = a, b
	return same
}

// refine mixes into each node's colour those of the nodes that share a value with it.
func (c *canon) refine(colours []uint64) {
	clear(c.scratch)
	for _, part := range c.parts {
		if part.count < 2 {
			continue
		}
		var company uint64
		involved, roles := c.involved(&part.content), c.rolesOf(&part.content)
		for i, position := range involved {
			company += mix(roles[i], colours[position])
		}
		for i, position := range involved {
			c.scratch[position] += mix(roles[i], company)
		}
	}
	for position := range colours {
		colours[position] = mix(colours[position], c.scratch[position])
	}
}
