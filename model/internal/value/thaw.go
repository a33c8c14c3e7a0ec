package value

import (
	"reflect"
	"slices"
)

// Thaw returns a fresh copy of the value, which shares no memory with any other.
func (f Frozen) Thaw() any {
	if f.plain != nil {
		return f.plain
	}
	return new(thawer).value(f).Interface()
}

// ThawEmptied is Thaw, but gives an empty slice in place of nil wherever [Freeze] has met one. It also returns the
// path of the first such slice, or "" if there is none.
func (f Frozen) ThawEmptied() (v any, first string) {
	if f.plain != nil || f.alias == isNil || !anyEmptied.Load() {
		return f.Thaw(), ""
	}
	t := thawer{path: pathOf(f.Held().typ)}
	return t.value(f).Interface(), t.first
}

type thawer struct {
	aliases map[int]reflect.Value
	// path is nil unless slices are to be emptied.
	path  path
	first string
}

func (t *thawer) value(f Frozen) reflect.Value {
	v := reflect.New(f.typ).Elem()
	t.fill(v, f)
	return v
}

func (t *thawer) part(name string, v reflect.Value, f Frozen) {
	if t.path == nil {
		t.fill(v, f)
		return
	}
	t.path = append(t.path, name)
	t.fill(v, f)
	t.path = t.path[:len(t.path)-1]
}

func (t *thawer) fill(v reflect.Value, f Frozen) {
	switch known, met := t.aliases[f.alias]; {
	case f.plain != nil:
		v.Set(reflect.ValueOf(f.plain))
	case met:
		v.Set(known)
	case f.alias != isNil:
		var room [16]Frozen // Most values have few parts, which then need no allocation.
		if t.fillParts(v, f.appendParts(room[:0])); f.alias > 0 {
			if t.aliases == nil {
				t.aliases = map[int]reflect.Value{}
			}
			t.aliases[f.alias] = v
		}
	}
}

func (f Frozen) appendParts(parts []Frozen) []Frozen {
	f.parts.Find(func(part Frozen) bool {
		parts = append(parts, part)
		return false
	})
	slices.Reverse(parts)
	return parts
}

func (t *thawer) fillParts(v reflect.Value, parts []Frozen) {
	switch typ := v.Type(); v.Kind() {
	case reflect.Interface:
		v.Set(t.value(parts[0]))
	case reflect.Pointer:
		v.Set(reflect.New(typ.Elem()))
		t.fill(v.Elem(), parts[0])
	case reflect.Struct:
		layout := layoutOf(typ)
		for i, index := range layout.indices {
			t.part(layout.names[i], field(v, index), parts[i])
		}
	case reflect.Map:
		v.Set(reflect.MakeMapWithSize(typ, len(parts)/2))
		for i := 0; i < len(parts); i += 2 {
			item := reflect.New(typ.Elem()).Elem()
			t.part("[]", item, parts[i+1])
			v.SetMapIndex(t.value(parts[i]), item)
		}
	default:
		if v.Kind() == reflect.Slice && (len(parts) > 0 || t.empties()) {
			v.Set(reflect.MakeSlice(typ, len(parts), len(parts)))
		}
		for i, part := range parts {
			t.part("[]", v.Index(i), part)
		}
	}
}

func (t *thawer) empties() bool {
	if t.path == nil {
		return false
	}
	at := t.path.String()
	_, met := emptied.Load(at)
	if met && t.first == "" {
		t.first = at
	}
	return met
}
