package reduce

import (
	"encoding/binary"
	"hash/fnv"
	"math/bits"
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

// content is what a renaming needs to know of one value of one slot. It is small and holds no pointer, since every
// successor reads one for each slot, and they should all stay in the processor's cache.
type content struct {
	shape
	// involved is where the renamer lists the positions that own the slot, and then the others that the value names.
	involved uint32
}

// shape is a value with the involved renamed to 0, 1 and so on. Its images in all slots have the same one, or one of a few.
type shape struct {
	// roles is where the renamer lists a hash of the part that each of the involved plays, which no renaming changes.
	// It is never 0, and identifies a shape that involves some node.
	roles uint32
	// images is where it lists a number plus 1 for each arrangement of the involved, or 0 if those are too many.
	images uint32
	count  uint8
	// alone says that it is a node's state that names no other node.
	alone bool
}

// shapeKey identifies a shape. That of a queue lists the numbers of its messages.
type shapeKey struct {
	value         kernel.Value
	owners, named int
	control       bool
}

// form is a node's state that names no other node, wherever it stands.
type form struct {
	// value has the address of position 0, if any.
	value kernel.Value
	order uint64
	// images is its shape's.
	images uint32
}

// renamer applies renamings to vectors, for one worker.
type renamer struct {
	*group
	t         *tables.Tables
	evaluator *tables.Evaluator
	n         int
	links     []lts.Link
	contents  [][]content
	shapes    map[shapeKey]shape
	// The contents and shapes point into these.
	positions []uint8
	roles     []uint64
	images    []uint32
	// forms is by the place of a shape's roles.
	forms []*form
	// owners holds, by slot, the positions that own it, and letters what is known of each of its messages.
	owners  [][]int
	letters [][]message
	numbers map[kernel.Value]uint32
	// untabled holds the images that do not fit in their shapes. Placings numbers the lists of positions that are too long to stand
	// for themselves.
	untabled tables.Memo
	placings map[string]uint32
	key      []byte
}

// message spares reflection on what very many queues share. Its number is 0 until it has been looked at.
type message struct {
	mentioned []int
	number    uint32
	hash      uint64
}

func (g *group) newRenamer(evaluator *tables.Evaluator) *renamer {
	t := evaluator.Tables()
	r := &renamer{
		group: g, t: t, evaluator: evaluator, n: t.Nodes(), links: g.rules.Links, contents: make([][]content, t.Width()),
		shapes: map[shapeKey]shape{}, roles: make([]uint64, 1), images: make([]uint32, 1), owners: make([][]int, t.Width()),
		letters: make([][]message, t.Width()), numbers: map[kernel.Value]uint32{}, placings: map[string]uint32{},
	}
	for position := range r.n {
		r.owners[position] = []int{position}
	}
	for link, ends := range r.links {
		r.owners[t.ChannelSlot(link)] = slices.Clip(slices.Compact([]int{ends.From, ends.To}))
	}
	return r
}

func (r *renamer) content(slot int, number uint32) *content {
	if known := r.contents[slot]; int(number) < len(known) && known[number].roles != 0 {
		return &known[number]
	}
	return r.learn(slot, number)
}

func (r *renamer) involved(c *content) []uint8 { return r.positions[c.involved:][:c.count] }

func (r *renamer) rolesOf(c *content) []uint64 { return r.roles[c.roles:][:c.count] }

func (r *renamer) learn(slot int, number uint32) *content {
	const size = 32
	c := cell(&r.contents[slot], number)
	*c = r.describe(slot, number)
	r.t.Charge(size)
	return c
}

func (r *renamer) message(slot int, number uint32) *message {
	m := cell(&r.letters[slot], number)
	if m.number == 0 {
		value := r.t.Message(slot-r.t.ChannelSlot(0), number)
		if *m = (message{mentioned: mentioned(value, r.n), number: r.number(value)}); m.mentioned == nil {
			m.hash = fingerprint(value)
		}
	}
	return m
}

func (r *renamer) number(message kernel.Value) uint32 {
	if r.numbers[message] == 0 {
		r.numbers[message] = uint32(len(r.numbers) + 1)
	}
	return r.numbers[message]
}

func (r *renamer) describe(slot int, number uint32) content {
	switch link := slot - r.t.ChannelSlot(0); {
	case slot < r.n, slot == r.t.SharedSlot():
		value := r.t.Value(slot, number)
		involved, normal := r.involving(slot, mentioned(value, r.n))
		key := shapeKey{value: normal.value(value), owners: len(r.owners[slot]), named: len(involved)}
		return r.shaped(involved, key, func(blur renaming) uint64 { return mix(0, fingerprint(blur.value(value))) })
	case number == 0: // No fault, or no message: every renaming keeps it.
		return content{shape: shape{roles: 1}}
	case link >= 0:
		return r.describeQueue(slot, r.t.Channel(link, number), func(message uint32) kernel.Value { return r.t.Message(link, message) })
	}
	control := r.t.Control(number)
	c := r.shaped(identity(r.n), shapeKey{value: control, control: true}, func(renaming) uint64 { return 0 })
	for position := range r.n {
		r.rolesOf(&c)[position] = mix(uint64(control.Status(position)), 1) + control.Mark(position)
	}
	return c
}

func (r *renamer) describeQueue(slot int, queue []uint32, value func(message uint32) kernel.Value) content {
	var named []int
	for _, number := range queue {
		named = append(named, r.message(slot, number).mentioned...)
	}
	involved, normal := r.involving(slot, named)
	r.key = r.key[:0]
	for _, number := range queue {
		m := r.message(slot, number)
		if m.mentioned == nil {
			r.key = binary.AppendUvarint(r.key, uint64(m.number))
		} else {
			r.key = binary.AppendUvarint(r.key, uint64(r.number(normal.value(value(number)))))
		}
	}
	key := shapeKey{value: string(r.key), owners: -len(r.owners[slot]), named: len(involved)}
	return r.shaped(involved, key, func(blur renaming) (role uint64) {
		for _, number := range queue {
			m := r.message(slot, number)
			hash := m.hash
			if m.mentioned != nil {
				hash = fingerprint(blur.value(value(number)))
			}
			if r.rules.Unordered {
				role += mix(hash, 0)
			} else {
				role = mix(role, hash)
			}
		}
		return role
	})
}

// involving returns those involved in a slot's value that names some positions, and the renaming that gives its shape.
func (r *renamer) involving(slot int, named []int) (involved []int, normal renaming) {
	involved, normal = r.owners[slot], make(renaming, r.n)
	for _, position := range named {
		if !slices.Contains(involved, position) {
			involved = append(involved, position)
		}
	}
	for i, position := range involved {
		normal[position] = i
	}
	return involved, normal
}

// shaped returns a content. For a new shape, it finds each node's role by hashing the value with the addresses of all but
// that node and the owners blurred.
func (r *renamer) shaped(involved []int, key shapeKey, hash func(blur renaming) uint64) content {
	c := content{r.shapes[key], uint32(len(r.positions))}
	for _, position := range involved {
		r.positions = append(r.positions, uint8(position))
	}
	if c.roles != 0 {
		return c
	}
	c.shape = shape{roles: uint32(len(r.roles)), count: uint8(len(involved)), alone: key.owners == 1 && key.named == 1}
	owners, arrangements := max(key.owners, -key.owners), 1
	for i, position := range involved {
		blur := make(renaming, r.n)
		blur[position] = 1
		for j, owner := range involved[:owners] {
			blur[owner] = 2 + j
		}
		r.roles = append(r.roles, mix(hash(blur), uint64(4*owners+min(i, owners))))
		arrangements = min(arrangements*(r.n-i), mostArrangements+1)
	}
	if arrangements <= mostArrangements {
		c.images, r.images = uint32(len(r.images)), append(r.images, make([]uint32, arrangements)...)
		r.t.Charge(4 * arrangements)
	}
	if r.shapes[key] = c.shape; c.alone {
		*cell(&r.forms, c.roles) = &form{key.value, fingerprint(key.value), c.images}
	}
	const size = 256
	r.t.Charge(size + 8*len(involved))
	return c
}

// mostArrangements takes in any one node, and keeps several within the first 64 positions.
const mostArrangements = mostRenamed

func (r *renamer) place(f *form, position int) uint32 {
	image := &r.images[int(f.images)+position]
	if *image == 0 {
		*image = 1 + r.evaluator.Intern(position, cycle(r.n, 0, position).value(f.value))
	}
	return *image - 1
}

// image returns the slot and the number that a slot's value, whose content is c, has after a renaming.
func (r *renamer) image(slot int, number uint32, c *content, by renaming) (int, uint32) {
	n, target, involved := r.n, slot, r.involved(c)
	switch {
	case len(involved) == 0:
		return slot, number
	case slot < n:
		target = by[slot]
	case slot > n+1:
		target = n + 2 + r.link(slot-n-2, by)
	}
	if c.images == 0 {
		return target, r.untabledImage(slot, number, target, c, by)
	}
	// The place of an arrangement is its Lehmer code.
	place, taken := 0, uint64(0)
	for i, position := range involved {
		to := by[position]
		place, taken = place*(n-i)+to-bits.OnesCount64(taken&(1<<(to&63)-1)), taken|1<<(to&63)
	}
	image := &r.images[int(c.images)+place]
	if *image == 0 {
		*image = 1 + r.intern(slot, number, target, by)
	}
	return target, *image - 1
}

func (r *renamer) untabledImage(slot int, number uint32, target int, c *content, by renaming) uint32 {
	placing := uint64(0)
	for _, position := range r.involved(c) {
		placing = min(placing*uint64(r.n)+uint64(by[position]), longPlacing)
	}
	if placing == longPlacing {
		placing += r.placing(c, by)
	}
	image, known := r.untabled.Get(c.roles, uint32(placing))
	if !known {
		image = r.intern(slot, number, target, by)
		r.untabled.Put(c.roles, uint32(placing), image)
		// A value that names many nodes has too many images to keep them all.
		const mostImages = 1 << 22
		if r.t.Charge(tables.MemoBytes); r.untabled.Len() == mostImages {
			r.t.Charge(-tables.MemoBytes * mostImages)
			r.untabled, r.placings = tables.Memo{}, map[string]uint32{}
		}
	}
	return image
}

// longPlacing is the least number that stands for a list of positions without spelling it.
const longPlacing = 1 << 31

func (r *renamer) placing(c *content, by renaming) uint64 {
	r.key = r.key[:0]
	for _, position := range r.involved(c) {
		r.key = append(r.key, byte(by[position]))
	}
	number, known := r.placings[string(r.key)]
	if !known {
		number = uint32(len(r.placings))
		r.placings[string(r.key)] = number
	}
	return uint64(number)
}

func (r *renamer) intern(slot int, number uint32, target int, by renaming) uint32 {
	first := r.t.ChannelSlot(0)
	if !slices.ContainsFunc(r.involved(r.content(slot, number)), func(position uint8) bool { return by[position] != int(position) }) {
		return number
	}
	if slot == r.t.ControlSlot() {
		process, link := func(p int) int { return by[p] }, func(l int) int { return r.link(l, by) }
		return r.evaluator.InternControl(r.t.Control(number).Renamed(process, link, by.value))
	} else if slot < first {
		return r.evaluator.Intern(target, by.value(r.t.Value(slot, number)))
	}
	values := r.t.Messages(slot-first, number)
	for i, message := range r.t.Channel(slot-first, number) {
		if r.message(slot, message).mentioned != nil {
			values[i] = by.value(values[i])
		}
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
