package value

import (
	"reflect"
	"slices"
)

// Copier returns a quicker Thaw, for a value that is needed often. What cannot be written through is built only once.
func (f Frozen) Copier() func() any {
	if !f.refers() {
		v := f.Thaw()
		return func() any { return v }
	} else if f.aliases() {
		return f.Thaw
	}
	f = f.Held()
	fill := f.filler()
	return func() any {
		v := reflect.New(f.typ).Elem()
		fill(v)
		return v.Interface()
	}
}

// refers reports whether a value has a pointer, a map or a slice that is not nil.
func (f Frozen) refers() bool {
	switch f.typ.Kind() {
	case reflect.Pointer, reflect.Map:
		return f.alias != isNil
	case reflect.Slice:
		return f.parts.Len() > 0
	default:
		return slices.ContainsFunc(f.parts.Items(), Frozen.refers)
	}
}

func (f Frozen) aliases() bool {
	return f.alias > 0 || slices.ContainsFunc(f.parts.Items(), Frozen.aliases)
}

// filler returns a function that copies a thawed value as Go would, and then replaces the parts that refer.
func (f Frozen) filler() func(reflect.Value) {
	kind, parts := f.typ.Kind(), f.parts.Items()
	switch {
	case !f.refers():
		thawed := new(thawer).value(f)
		return func(v reflect.Value) { v.Set(thawed) }
	case kind == reflect.Pointer:
		fill := parts[0].filler()
		return func(v reflect.Value) {
			v.Set(reflect.New(f.typ.Elem()))
			fill(v.Elem())
		}
	case kind != reflect.Struct && kind != reflect.Slice:
		return func(v reflect.Value) { new(thawer).fill(v, f) }
	}
	thawed := new(thawer).value(f)
	var replace []func(reflect.Value)
	for i, part := range parts {
		if !part.refers() {
			continue
		} else if fill := part.filler(); kind == reflect.Slice {
			replace = append(replace, func(v reflect.Value) { fill(v.Index(i)) })
		} else {
			index := fieldsOf(f.typ)[i]
			replace = append(replace, func(v reflect.Value) { fill(field(v, index)) })
		}
	}
	return func(v reflect.Value) {
		if kind == reflect.Slice {
			v.Set(reflect.MakeSlice(f.typ, len(parts), len(parts)))
			reflect.Copy(v, thawed)
		} else {
			v.Set(thawed)
		}
		for _, fill := range replace {
			fill(v)
		}
	}
}
