// Package value treats users' states and messages structurally: it orders, checks, encodes and rewrites any comparable
// value, unexported fields included.
package value

import (
	"reflect"
	"slices"
	"unique"
	"unsafe"
)

// List is an immutable hash-consed list, so == compares contents. The zero value is empty.
//
// A collection type is a struct whose one field is a List, tagged with its shape: `shape:"seq"`, "set" or "map".
type List[T comparable] struct{ last unique.Handle[cell[T]] }

type cell[T comparable] struct {
	before List[T]
	item   T
	length int
}

// Len returns the number of items.
func (l List[T]) Len() int {
	if l == (List[T]{}) {
		return 0
	}
	return l.last.Value().length
}

// Append returns the list with items added at its end.
func (l List[T]) Append(items ...T) List[T] {
	for _, item := range items {
		RefuseFloats(item)
		l = List[T]{unique.Make(cell[T]{before: l, item: item, length: l.Len() + 1})}
	}
	return l
}

// Prefix returns the list of the first n items.
func (l List[T]) Prefix(n int) List[T] {
	for l.Len() > n {
		l = l.last.Value().before
	}
	return l
}

// Last returns the last item of a list that is not empty.
func (l List[T]) Last() T { return l.last.Value().item }

// Items returns the items in a new slice.
func (l List[T]) Items() []T {
	items := make([]T, l.Len())
	for i := range slices.Backward(items) {
		c := l.last.Value()
		items[i], l = c.item, c.before
	}
	return items
}

// Find returns the index and value of the last item that matches, or -1.
func (l List[T]) Find(matches func(T) bool) (index int, item T) {
	for l != (List[T]{}) {
		c := l.last.Value()
		if matches(c.item) {
			return c.length - 1, c.item
		}
		l = c.before
	}
	return -1, item
}

// Splice returns the list with the items in [from, to) replaced.
func (l List[T]) Splice(from, to int, with ...T) List[T] {
	return l.Prefix(from).Append(with...).Append(l.Items()[to:]...)
}

func (l List[T]) slice() reflect.Value { return reflect.ValueOf(l.Items()) }

func (List[T]) from(slice reflect.Value) reflect.Value {
	return reflect.ValueOf(List[T]{}.Append(slice.Interface().([]T)...))
}

// list is a List of any item type.
type list interface {
	slice() reflect.Value
	from(slice reflect.Value) reflect.Value
}

var listType = reflect.TypeFor[list]()

const (
	shapeSeq = "seq"
	shapeMap = "map"
)

// shapeOf returns the shape of a collection type, or "" for any other struct.
func shapeOf(t reflect.Type) string {
	if t.NumField() != 1 {
		return ""
	}
	if only := t.Field(0); only.Type.Implements(listType) {
		return only.Tag.Get("shape")
	}
	return ""
}

func listIn(collection reflect.Value) list { return field(collection, 0).Interface().(list) }

// field returns a field of an addressable struct, readable and writable even if it is unexported.
func field(v reflect.Value, i int) reflect.Value {
	f := v.Field(i)
	if f.CanSet() {
		return f
	}
	return reflect.NewAt(f.Type(), unsafe.Pointer(f.UnsafeAddr())).Elem()
}

// addressable copies a value to where field can reach into it.
func addressable(v any) reflect.Value {
	copied := reflect.New(reflect.TypeOf(v)).Elem()
	copied.Set(reflect.ValueOf(v))
	return copied
}
