package value

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// Frozen is an immutable copy of ordinary Go data, with slices, maps, pointers and interfaces, that == compares by
// content. Its parts are hash-consed, so equal ones are stored once.
type Frozen struct {
	typ reflect.Type
	// plain is the value itself, if its type is plain data. Otherwise parts holds a struct's fields, the items of a
	// slice or an array, a map's keys and values by ascending key, or what a pointer or an interface holds.
	plain any
	parts List[Frozen]
	// alias is isNil, or a positive number that is the same for the pointers or maps of one value that are one object.
	alias int
}

const isNil = -1

var frozenType = reflect.TypeFor[Frozen]()

// Type returns the type of the value that was frozen.
func (f Frozen) Type() reflect.Type { return f.typ }

// Held returns what a frozen interface holds. Any other value is returned as it is.
func (f Frozen) Held() Frozen {
	if f.typ != nil && f.typ.Kind() == reflect.Interface && f.alias != isNil {
		return f.parts.Last()
	}
	return f
}

var plainTypes sync.Map

// IsPlain reports whether [CheckType] accepts a type.
func IsPlain(t reflect.Type) bool {
	plain, known := plainTypes.Load(t)
	if !known {
		_, err := CheckType(t)
		plain = err == nil
		plainTypes.Store(t, plain)
	}
	return plain.(bool)
}

// layout has the indices and names of the fields that hold a struct's data. Protocol buffers keep caches in the others.
type layout struct {
	indices []int
	names   []string
}

var layouts sync.Map

func layoutOf(t reflect.Type) *layout {
	if known, is := layouts.Load(t); is {
		return known.(*layout)
	}
	l := new(layout)
	for i := range t.NumField() {
		switch f := t.Field(i); {
		case f.Name == "_", f.Name == "XXX_sizecache", f.Name == "XXX_NoUnkeyedLiteral":
		case f.Name == "sizeCache" && reflect.PointerTo(t).Implements(protobufType), f.Type.String() == "impl.MessageState":
		default:
			l.indices, l.names = append(l.indices, i), append(l.names, f.Name)
		}
	}
	layouts.Store(t, l)
	return l
}

func fieldsOf(t reflect.Type) []int { return layoutOf(t).indices }

var protobufType = reflect.TypeFor[interface{ ProtoMessage() }]()

func compareTypes(a, b reflect.Type) int {
	if a == nil || b == nil {
		return cmp.Compare(rank(a != nil), rank(b != nil))
	}
	// Types that are declared within functions can share a name. Their addresses keep one order within an executable.
	return cmp.Or(cmp.Compare(a.String(), b.String()), cmp.Compare(reflect.ValueOf(a).Pointer(), reflect.ValueOf(b).Pointer()))
}

func (f Frozen) compare(other Frozen) int {
	switch {
	case f == other:
		return 0
	case f.typ != other.typ:
		return compareTypes(f.typ, other.typ)
	case f.plain != nil:
		return Compare(f.plain, other.plain)
	}
	if order := slices.CompareFunc(f.parts.Items(), other.parts.Items(), Frozen.compare); order != 0 {
		return order
	}
	return cmp.Compare(f.alias, other.alias)
}

func (f Frozen) encode(out []byte) []byte {
	if f.plain != nil {
		return encode(out, addressable(f.plain))
	} else if f.typ == nil || f.alias == isNil {
		return append(out, "null"...)
	}
	parts := f.parts.Items()
	switch f.typ.Kind() {
	case reflect.Pointer:
		return parts[0].encode(out)
	case reflect.Interface:
		return parts[0].encodeNamed(out)
	case reflect.Struct:
		out = append(out, '{')
		// A protocol buffer has the fields of every kind of message, and by its own convention shows only those that are set.
		sparse, first := reflect.PointerTo(f.typ).Implements(protobufType), len(out)
		for i, index := range fieldsOf(f.typ) {
			if !sparse || !new(thawer).value(parts[i]).IsZero() {
				out = parts[i].encode(append(encodeText(comma(out, len(out)-first), f.typ.Field(index).Name), ':'))
			}
		}
		return append(out, '}')
	case reflect.Map:
		out = append(out, `{"#map":[`...)
		for i := 0; i < len(parts); i += 2 {
			out = parts[i].encode(append(comma(out, i), '['))
			out = append(parts[i+1].encode(append(out, ',')), ']')
		}
		return append(out, "]}"...)
	default:
		out = append(out, '[')
		for i, part := range parts {
			out = part.encode(comma(out, i))
		}
		return append(out, ']')
	}
}

func comma(out []byte, place int) []byte {
	if place > 0 {
		return append(out, ',')
	}
	return out
}

// encodeNamed writes an object that begins with the name of the type.
func (f Frozen) encodeNamed(out []byte) []byte {
	named := f.typ
	if named.Kind() == reflect.Pointer {
		named = named.Elem()
	}
	name, _, _ := strings.Cut(named.Name(), "[")
	out = encodeText(append(out, `{"#type":`...), cmp.Or(name, named.String()))
	switch body := f.encode(nil); {
	case string(body) == "{}":
		return append(out, '}')
	case body[0] == '{' && body[2] != '#':
		return append(append(out, ','), body[1:]...)
	default:
		return append(append(append(out, `,"#value":`...), body...), '}')
	}
}

// rewriteFrozen keeps both entries of a map whose keys come to be equal, so that the result depends on no order.
func rewriteFrozen[T comparable](f Frozen, change func(T) T, aliased *bool) Frozen {
	if *aliased = *aliased || f.alias > 0; f.plain != nil {
		f.plain = Rewrite(f.plain, change)
		return f
	}
	parts := f.parts.Items()
	for i := range parts {
		parts[i] = rewriteFrozen(parts[i], change, aliased)
	}
	if len(parts) > 0 && f.typ.Kind() == reflect.Map {
		parts = slices.Concat(slices.SortedFunc(slices.Chunk(parts, 2), func(a, b []Frozen) int {
			return slices.CompareFunc(a, b, Frozen.compare)
		})...)
	}
	f.parts = List[Frozen]{}.Append(parts...)
	return f
}
