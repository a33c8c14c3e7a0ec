package value

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Freeze copies all that v reaches. It keeps which pointers and maps are one object, and takes an empty slice for nil.
// It refuses a func, a channel, a cycle and a pointer into another part, with the path of the field.
func Freeze[T any](v T) (Frozen, error) { return FreezeAt(&v) }

// FreezeAt is Freeze of what a pointer points to.
func FreezeAt(pointer any) (Frozen, error) { return freezeValue(reflect.ValueOf(pointer).Elem()) }

// FreezeAs is Freeze of a value as its own type, and not as an interface.
func FreezeAs(v any) (Frozen, error) { return freezeValue(addressable(v)) }

// Is reports whether freezing v as an interface would give f, in far less time than that takes. It says false of every value with
// a map, or with a pointer below the top, since it does not look for sharing.
func (f Frozen) Is(v any) bool {
	value := reflect.ValueOf(v)
	if f = f.Held(); value.Kind() == reflect.Pointer && !value.IsNil() && f.typ == value.Type() && f.alias == 0 {
		f, value = f.parts.Last(), value.Elem()
	}
	return value.IsValid() && f.is(value)
}

func (f Frozen) is(v reflect.Value) bool {
	if f.typ != v.Type() {
		return false
	} else if f.plain != nil {
		return v.Equal(reflect.ValueOf(f.plain))
	}
	part, left := v.Index, f.parts.Len()
	switch v.Kind() {
	case reflect.Struct:
		indices := fieldsOf(f.typ)
		part = func(i int) reflect.Value { return v.Field(indices[i]) }
	case reflect.Slice, reflect.Array:
		if v.Len() != left {
			return false
		}
	default:
		return v.IsNil() == (f.alias == isNil) && (v.IsNil() || v.Kind() == reflect.Interface && f.parts.Last().is(v.Elem()))
	}
	differing, _ := f.parts.Find(func(own Frozen) bool {
		left--
		return !own.is(part(left))
	})
	return differing < 0
}

func freezeValue(v reflect.Value) (Frozen, error) {
	z := freezer{path: rootPath(v)}
	frozen := z.freeze(v)
	if z.checkOverlaps(); z.err == nil && z.shared != nil { // Only now is it known which objects need numbers.
		z = freezer{path: rootPath(v), shared: z.shared}
		frozen = z.freeze(v)
	}
	return frozen, z.err
}

// path leads from a type to a part of a value.
type path []string

func rootPath(v reflect.Value) path {
	if v.Kind() == reflect.Interface && !v.IsNil() {
		v = v.Elem()
	}
	return pathOf(v.Type())
}

func pathOf(t reflect.Type) path {
	return append(make(path, 0, 8), strings.TrimPrefix(t.String(), "*"))
}

func (p path) String() string { return strings.ReplaceAll(strings.Join(p, "."), ".[]", "[]") }

// object identifies what a pointer or a map refers to.
type object struct {
	typ     reflect.Type
	address uintptr
}

// extent is the memory of a slice's items, or of a pointer's target.
type extent struct {
	from, to uintptr
	pointer  string
}

type freezer struct {
	path path
	err  error
	// done holds the objects met, as the zero Frozen while they are being frozen. Shared marks those met twice.
	done    map[object]Frozen
	shared  map[object]bool
	aliases int
	// open lists the slices that are being frozen.
	extents, open []extent
}

func (z *freezer) refuse(what string) Frozen {
	if z.err == nil {
		z.err = fmt.Errorf("%s is %s, which a state or message cannot hold", z.path, what)
	}
	return Frozen{}
}

func (z *freezer) part(name string, v reflect.Value) Frozen {
	z.path = append(z.path, name)
	part := z.freeze(v)
	z.path = z.path[:len(z.path)-1]
	return part
}

// emptied holds the paths at which a slice has been empty but not nil.
var (
	emptied    sync.Map
	anyEmptied atomic.Bool
)

func (z *freezer) freeze(v reflect.Value) Frozen {
	f := Frozen{typ: v.Type()}
	switch kind := v.Kind(); {
	case z.err != nil:
	case IsPlain(f.typ):
		if f.plain = v.Interface(); mayHoldFloats(f.typ) {
			z.err = checkFloatsAt(f.plain, z.path.String())
		}
	case kind == reflect.Slice && v.Len() > 0:
		items := extent{from: v.Pointer(), to: v.Pointer() + uintptr(v.Len())*f.typ.Elem().Size()}
		if slices.Contains(z.open, items) {
			return z.refuse("part of a cycle")
		}
		z.extents, z.open = append(z.extents, items), append(z.open, items)
		f.parts = z.items(v)
		z.open = z.open[:len(z.open)-1]
	case kind == reflect.Slice && !v.IsNil():
		emptied.LoadOrStore(z.path.String(), true)
		anyEmptied.Store(true)
	case kind == reflect.Slice, kind == reflect.Array:
		f.parts = z.items(v)
	case kind == reflect.Struct && shapeOf(f.typ) == "":
		layout := layoutOf(f.typ)
		for i, index := range layout.indices {
			f.parts = f.parts.Append(z.part(layout.names[i], field(v, index)))
		}
	case kind == reflect.Struct:
		return z.refuse("a model.Seq, Set or Map of other than plain data")
	case kind != reflect.Interface && kind != reflect.Pointer && kind != reflect.Map:
		return z.refuse(describeKind(kind))
	case v.IsNil():
		f.alias = isNil
	case kind == reflect.Interface:
		f.parts = f.parts.Append(z.freeze(addressable(v.Interface())))
	default:
		return z.reference(v)
	}
	return f
}

func (z *freezer) items(v reflect.Value) (parts List[Frozen]) {
	for i := range v.Len() {
		parts = parts.Append(z.part("[]", v.Index(i)))
	}
	return parts
}

func (z *freezer) reference(v reflect.Value) Frozen {
	f, at := Frozen{typ: v.Type()}, object{v.Type(), v.Pointer()}
	if v.Kind() == reflect.Pointer && f.typ.Elem().Size() == 0 { // These may share an address by chance.
		f.parts = f.parts.Append(z.freeze(v.Elem()))
		return f
	}
	switch known, met := z.done[at]; {
	case met && known.typ == nil:
		return z.refuse("part of a cycle")
	case met:
		if z.shared == nil {
			z.shared = map[object]bool{}
		}
		z.shared[at] = true
		return known
	case z.done == nil:
		z.done = map[object]Frozen{}
	}
	if z.done[at] = (Frozen{}); z.shared[at] {
		z.aliases++
		f.alias = z.aliases
	}
	if v.Kind() == reflect.Pointer {
		z.extents = append(z.extents, extent{at.address, at.address + f.typ.Elem().Size(), z.path.String()})
		f.parts = f.parts.Append(z.freeze(v.Elem()))
	} else {
		f.parts = z.entries(v)
	}
	z.done[at] = f
	return f
}

func (z *freezer) entries(v reflect.Value) (parts List[Frozen]) {
	type entry struct {
		key   Frozen
		value reflect.Value
	}
	entries, references := make([]entry, 0, v.Len()), len(z.done)
	for each := v.MapRange(); each.Next(); {
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		key.SetIterKey(each)
		value.SetIterValue(each)
		entries = append(entries, entry{z.part("[]", key), value})
	}
	if len(z.done) > references || v.Type().Key().Kind() == reflect.Pointer {
		z.refuse("a map with pointers for keys")
	}
	slices.SortFunc(entries, func(a, b entry) int { return a.key.compare(b.key) })
	for _, e := range entries {
		parts = parts.Append(e.key, z.part("[]", e.value))
	}
	return parts
}

// checkOverlaps refuses a pointer to an item or a field, since a copy would no longer change with it.
func (z *freezer) checkOverlaps() {
	for i := 1; i < len(z.extents) && z.err == nil; i++ {
		inner := z.extents[i]
		if inner.pointer != "" && slices.ContainsFunc(z.extents, func(outer extent) bool {
			return outer != inner && outer.from <= inner.from && inner.to <= outer.to
		}) {
			z.path = path{inner.pointer}
			z.refuse("a pointer into another part of the same value")
		}
	}
}
