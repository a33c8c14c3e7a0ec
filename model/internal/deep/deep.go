// Package deep encodes all that a Go value reaches, unexported fields included, as bytes that are the same in every
// process. Two values have one encoding if they differ only in their addresses, in the order of their maps, in the spare
// capacity of their slices, in what their funcs capture, and in what is left out.
package deep

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unsafe"
)

// mostBytes stops the encoding of a value that reaches far more than one node's state.
const mostBytes = 4 << 20

// sharing is the path of the field that says which parts overlap.
const sharing = "the sharing of memory between its slices and pointers"

// Omitted marks a struct that is no part of any value's state, by being its first field.
type Omitted struct{}

// Encoder encodes values without some of their fields. It is safe for concurrent use.
type Encoder struct {
	leftOut []string
	// plans holds a *plan for each planKey.
	plans sync.Map
}

// New returns an encoder that leaves out the fields with the given paths. A path is names of fields with dots between
// them, and passes through pointers, interfaces, slices and maps. It begins at the value, or with the name of a struct
// type at every value of that type.
func New(leftOut ...string) *Encoder {
	e := new(Encoder)
	for _, path := range leftOut {
		e.leftOut = append(e.leftOut, strings.ReplaceAll(path, "[]", ""))
	}
	return e
}

// Field is one part of an encoding.
type Field struct {
	// Path leads to it from the value. Owners names each field on the way as Type.field.
	Path   string
	Owners []string
	Type   reflect.Type
	// Text shows its value, and End is where its bytes end in the encoding.
	Text string
	End  int
	// Key says that it is a key of a map, and Hidden that it holds more than can be read.
	Key, Hidden bool
	refused     bool
}

// Append appends a value's encoding. The error names a field that cannot be encoded.
func (e *Encoder) Append(out []byte, v any) ([]byte, error) { return e.append(out, v, nil) }

func (e *Encoder) append(out []byte, v any, s *Snapshot) ([]byte, error) {
	w := walkers.Get().(*walker)
	defer walkers.Put(w)
	w.snapshot = s
	w.walk(e, out, v)
	if out, w.out, w.snapshot = w.out, nil, nil; !w.refused {
		return out, nil
	}
	fields := e.Fields(v)
	at := fields[max(0, slices.IndexFunc(fields, func(f Field) bool { return f.refused }))]
	return out, fmt.Errorf("%.200s %s", at.Path, at.Text)
}

// Fields lists the parts of a value's encoding, in their order. It is slow.
func (e *Encoder) Fields(v any) []Field {
	w := &walker{explains: true, numbers: map[object]int{}}
	w.walk(e, nil, v)
	return w.fields
}

var walkers = sync.Pool{New: func() any { return &walker{numbers: map[object]int{}} }}

// object is what a pointer, a map or a channel refers to.
type object struct {
	at unsafe.Pointer
	// kind stands for the type, since a struct and its first field have one address.
	kind uintptr
}

// extent is the memory that a pointer or a slice reaches, and its place in the order of the walk.
type extent struct {
	from, to uintptr
	index    int
}

type walker struct {
	out []byte
	// objects holds those met, in order, and numbers the places of all but the first few.
	objects []object
	numbers map[object]int
	extents []extent
	// tried holds the encodings by which maps are sorted.
	tried    []byte
	snapshot *Snapshot
	// later holds the maps whose keys have an identity, until everything else has its number.
	later   []func()
	refused bool
	pointer unsafe.Pointer
	// The rest is used only if it explains.
	explains, inKey bool
	path            []segment
	fields          []Field
}

type segment struct{ name, owner string }

func (w *walker) walk(e *Encoder, out []byte, v any) {
	w.out, w.refused, w.extents, w.tried, w.later = out, false, w.extents[:0], w.tried[:0], nil
	if v != nil {
		e.plan(reflect.TypeOf(v), e.leftOut).copied(w, reflect.ValueOf(v))
	}
	for i := 0; i < len(w.later); i++ { //nolint:intrange // The list grows meanwhile.
		w.later[i]()
	}
	w.overlaps()
	clear(w.numbers)
	clear(w.objects)
	w.objects, w.pointer = w.objects[:0], nil
}

// fewObjects are found sooner in a list than in a map.
const fewObjects = 32

func (w *walker) numberOf(o object) (number int, met bool) {
	if number = slices.Index(w.objects[:min(len(w.objects), fewObjects)], o); number >= 0 || len(w.objects) <= fewObjects {
		return number, number >= 0
	}
	number, met = w.numbers[o]
	return number, met
}

// forget takes back the numbers of all but the first objects.
func (w *walker) forget(kept int) {
	for _, o := range w.objects[kept:] {
		delete(w.numbers, o)
	}
	clear(w.objects[kept:])
	w.objects = w.objects[:kept]
}

func (w *walker) number(n uint64) { w.out = binary.AppendUvarint(w.out, n) }

func (w *walker) text(s string) {
	w.number(uint64(len(s)))
	w.out = append(w.out, s...)
}

// note records the bytes since the last field as one. Call it only if the walker explains.
func (w *walker) note(t reflect.Type, format string, args ...any) *Field {
	f := Field{Type: t, Text: fmt.Sprintf(format, args...), End: len(w.out), Key: w.inKey}
	var path strings.Builder
	for _, s := range w.path {
		if path.WriteString(s.name); s.owner != "" {
			f.Owners = append(f.Owners, s.owner)
		}
	}
	f.Path = strings.TrimPrefix(path.String(), ".")
	w.fields = append(w.fields, f)
	return &w.fields[len(w.fields)-1]
}

// word encodes a short text that stands for a value.
func (w *walker) word(t reflect.Type, text string) {
	if w.text(text); w.explains {
		w.note(t, "%s", text)
	}
}

func (w *walker) refuse(t reflect.Type, why string) {
	if w.refused = true; w.explains {
		w.note(t, "%s", why).refused = true
	}
}

// enter adds to the path, until leave. Call both only if the walker explains.
func (w *walker) enter(name, owner string) { w.path = append(w.path, segment{name, owner}) }
func (w *walker) leave()                   { w.path = w.path[:len(w.path)-1] }

// meets encodes a reference, and reports whether its target is yet to be encoded.
func (w *walker) meets(t reflect.Type, o object) bool {
	if o.at == nil {
		w.word(t, "nil")
		return false
	}
	switch number, met := w.numberOf(o); {
	case met:
		w.out = append(w.out, 1)
		if w.number(uint64(number)); w.explains {
			w.note(t, "shared with another field")
		}
	case !w.fits(t):
	default:
		if len(w.objects) >= fewObjects {
			w.numbers[o] = len(w.objects)
		}
		w.objects, w.out = append(w.objects, o), append(w.out, 0)
		return true
	}
	return false
}

func (w *walker) fits(t reflect.Type) bool {
	if len(w.out) > mostBytes && !w.refused {
		w.refuse(t, fmt.Sprintf("lies beyond the first %d MiB of it, which is more than a local state may hold", mostBytes>>20))
	}
	return len(w.out) <= mostBytes
}

func (w *walker) reach(at unsafe.Pointer, size uintptr) {
	if size > 0 {
		w.extents = append(w.extents, extent{uintptr(at), uintptr(at) + size, len(w.extents)})
	}
}

// overlaps encodes which pointers and slices share memory, since a write through one then shows through the other. Each
// that does is placed against the first of its group.
func (w *walker) overlaps() {
	slices.SortFunc(w.extents, func(a, b extent) int { return cmp.Or(cmp.Compare(a.from, b.from), a.index-b.index) })
	var shared [][3]int
	var first extent
	for _, next := range w.extents {
		if next.from >= first.to {
			first = next
			continue
		}
		shared, first.to = append(shared, [3]int{next.index, first.index, int(next.from - first.from)}), max(first.to, next.to)
	}
	slices.SortFunc(shared, func(a, b [3]int) int { return a[0] - b[0] })
	for _, place := range shared {
		for _, n := range place {
			w.number(uint64(n))
		}
	}
	if w.explains && shared != nil {
		w.note(nil, "%v", shared).Path = sharing
	}
}
