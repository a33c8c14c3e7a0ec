package reduce

import (
	"hash/fnv"
	"slices"

	"github.com/recount-checker/recount/explorer/internal/store/tables"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/lts"
)

// mentioned lists the positions whose addresses a value holds.
func mentioned(v kernel.Value, n int) (positions []int) {
	kernel.Rewrite(v, func(id model.NodeID) model.NodeID {
		if id >= 1 && int(id) <= n && !slices.Contains(positions, int(id)-1) {
			positions = append(positions, int(id)-1)
		}
		return id
	})
	return positions
}

// mix scrambles two hashes into one.
func mix(a, b uint64) uint64 {
	const odd, other = 0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9
	h := (a ^ a>>31) * odd
	h = (h ^ h>>29 + b) * other
	return h ^ h>>32
}

// fingerprint depends on the value alone, unlike its number. It only guides the order of nodes: a collision costs
// time and loses nothing.
func fingerprint(v kernel.Value) uint64 {
	h := fnv.New64a()
	_, _ = h.Write(kernel.Encode(v)) // A hash never fails to write.
	return h.Sum64()
}

// content is what a renaming needs to know of one value of one slot.
type content struct {
	// involved lists the positions that own the slot and then the others that the value names.
	involved []int
	// roles holds a hash of the part that each of them plays, which no renaming changes.
	roles []uint64
	// images holds the renamed value's number, by the new positions of the involved.
	images map[string]uint32
	// form is set for a node's state that names no other node.
	form *form
}

// form is a node's state that names no other node, wherever it stands.
type form struct {
	// value has the address of position 0, if any.
	value kernel.Value
	order uint64
	// numbers holds its number at each position, plus 1.
	numbers []uint32
}

// renamer applies renamings to vectors, for one worker.
type renamer struct {
	*group
	t         *tables.Tables
	evaluator *tables.Evaluator
	n         int
	links     []lts.Link
	contents  [][]*content
	forms     map[kernel.Value]*form
	// linkSlots holds the slot of the link between two positions.
	linkSlots []int
	key       []byte
	kept      []*content
	images    int
}

func (g *group) newRenamer(evaluator *tables.Evaluator) *renamer {
	t := evaluator.Tables()
	r := &renamer{
		group: g, t: t, evaluator: evaluator, n: t.Nodes(), links: g.rules.Links,
		contents: make([][]*content, t.Width()), forms: map[kernel.Value]*form{}, linkSlots: make([]int, t.Nodes()*t.Nodes()),
	}
	for i, link := range r.links {
		r.linkSlots[link.From*r.n+link.To] = t.ChannelSlot(i)
	}
	return r
}

func (r *renamer) content(slot int, number uint32) *content {
	if known := r.contents[slot]; int(number) < len(known) && known[number] != nil {
		return known[number]
	}
	c := r.describe(slot, number)
	*cell(&r.contents[slot], number) = c
	const size = 128
	r.t.Charge(size + 16*len(c.involved))
	return c
}

func (r *renamer) describe(slot int, number uint32) *content {
	switch link := slot - r.t.ChannelSlot(0); {
	case slot < r.n:
		value := r.t.Value(slot, number)
		c := r.describeValues([]int{slot}, false, value)
		if len(c.involved) == 1 {
			c.form = r.formOf(cycle(r.n, 0, slot).value(value))
		}
		return c
	case slot == r.t.SharedSlot():
		return r.describeValues(nil, false, r.t.Value(slot, number))
	case number == 0: // No fault, or no message: every renaming keeps it.
		return &content{}
	case link >= 0:
		ends := []int{r.links[link].From, r.links[link].To}
		return r.describeValues(ends, r.rules.Unordered, r.t.Messages(link, number)...)
	}
	control := r.t.Control(number)
	c := &content{involved: identity(r.n), roles: make([]uint64, r.n)}
	for position := range c.roles {
		c.roles[position] = mix(uint64(control.Status(position)), 1) + control.Mark(position)
	}
	return c
}

// describeValues finds each node's role by blurring the addresses of all but that node and the owners.
func (r *renamer) describeValues(owners []int, unordered bool, values ...kernel.Value) *content {
	c := &content{involved: owners}
	for _, v := range values {
		for _, position := range mentioned(v, r.n) {
			if !slices.Contains(c.involved, position) {
				c.involved = append(c.involved, position)
			}
		}
	}
	for i, position := range c.involved {
		blur := make(renaming, r.n)
		blur[position] = 1
		for j, owner := range owners {
			blur[owner] = 2 + j
		}
		role := uint64(0)
		for _, v := range values {
			if unordered {
				role += mix(fingerprint(blur.value(v)), 0)
			} else {
				role = mix(role, fingerprint(blur.value(v)))
			}
		}
		c.roles = append(c.roles, mix(role, uint64(4*len(owners)+min(i, len(owners)))))
	}
	return c
}

func (r *renamer) formOf(value kernel.Value) *form {
	if r.forms[value] == nil {
		r.forms[value] = &form{value: value, order: fingerprint(value), numbers: make([]uint32, r.n)}
		r.t.Charge(4 * r.n)
	}
	return r.forms[value]
}

func (r *renamer) place(f *form, position int) uint32 {
	if f.numbers[position] == 0 {
		f.numbers[position] = 1 + r.evaluator.Intern(position, cycle(r.n, 0, position).value(f.value))
	}
	return f.numbers[position] - 1
}

// image returns the slot and the number that a slot's value has after a renaming.
func (r *renamer) image(slot int, number uint32, by renaming) (int, uint32) {
	c, target := r.content(slot, number), slot
	if link := slot - r.n - 2; link >= 0 {
		target = r.linkSlots[by[r.links[link].From]*r.n+by[r.links[link].To]]
	} else if slot < r.n {
		target = by[slot]
	}
	if c.form != nil {
		return target, r.place(c.form, target)
	}
	r.key = r.key[:0]
	moved := false
	for _, position := range c.involved {
		r.key, moved = append(r.key, byte(by[position])), moved || by[position] != position
	}
	if !moved {
		return target, number
	}
	image, known := c.images[string(r.key)]
	if !known {
		image = r.intern(slot, number, target, by)
		r.keep(c, image)
	}
	return target, image
}

func (r *renamer) keep(c *content, image uint32) {
	// A value that names many nodes has too many images to keep them all.
	const mostImages = 1 << 18
	if r.images++; r.images > mostImages {
		for _, full := range r.kept {
			full.images = nil
		}
		r.kept, r.images = r.kept[:0], 1
	}
	if c.images == nil {
		c.images, r.kept = map[string]uint32{}, append(r.kept, c)
	}
	c.images[string(r.key)] = image
}

func (r *renamer) intern(slot int, number uint32, target int, by renaming) uint32 {
	first := r.t.ChannelSlot(0)
	if slot == r.t.ControlSlot() {
		process, link := func(p int) int { return by[p] }, func(l int) int { return r.link(l, by) }
		return r.evaluator.InternControl(r.t.Control(number).Renamed(process, link, by.value))
	} else if slot < first {
		return r.evaluator.Intern(target, by.value(r.t.Value(slot, number)))
	}
	values := r.t.Messages(slot-first, number)
	for i := range values {
		values[i] = by.value(values[i])
	}
	if r.rules.Unordered { // Stored searches number the messages in this order.
		slices.SortFunc(values, kernel.Compare)
	}
	messages := make([]uint32, len(values))
	for i, value := range values {
		messages[i] = r.evaluator.InternMessage(target-first, value)
	}
	return r.evaluator.InternChannel(target-first, messages)
}

func (r *renamer) apply(by renaming, from, into tables.Vector) {
	for slot, number := range from {
		target, image := r.image(slot, number, by)
		into[target] = image
	}
}
