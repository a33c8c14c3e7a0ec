package deep

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"unsafe"
)

type entry struct {
	key, value reflect.Value
	order      []byte
}

func (e *Encoder) mapping(t reflect.Type, paths []string) step {
	keys, values := e.plan(t.Key(), nil), e.plan(t.Elem(), paths)
	pairs := reflect.SliceOf(reflect.StructOf([]reflect.StructField{{Name: "Key", Type: t.Key()}, {Name: "Value", Type: t.Elem()}}))
	return func(w *walker, at unsafe.Pointer) {
		if !w.meets(t, object{at: *(*unsafe.Pointer)(at)}) {
			return
		}
		m := valueAt(t, at)
		entries := make([]entry, m.Len())
		if len(entries) > 0 {
			copies := reflect.MakeSlice(pairs, len(entries), len(entries))
			for i, each := 0, m.MapRange(); i < len(entries) && each.Next(); i++ {
				pair := copies.Index(i)
				entries[i] = entry{key: pair.Field(0), value: pair.Field(1)}
				entries[i].key.SetIterKey(each)
				entries[i].value.SetIterValue(each)
			}
		}
		if w.copying() {
			w.snapshot.addMap(m, entries)
		}
		w.entries(t, entries, keys, values, true)
	}
}

// entries encodes a map in the order of its keys' encodings. If keys lead to objects that have no number yet, it waits
// for the rest of the value, and then their values break ties.
func (w *walker) entries(t reflect.Type, entries []entry, keys, values *plan, mayWait bool) {
	meetsObjects := false
	for i := 0; i < len(entries) && len(entries) > 1; i++ {
		var met bool
		entries[i].order, met = w.trial(func() {
			if keys.copied(w, entries[i].key); !mayWait {
				values.copied(w, entries[i].value)
			}
		})
		meetsObjects = meetsObjects || met
	}
	if w.length(t, len(entries)); meetsObjects && mayWait {
		path := slices.Clone(w.path)
		w.later = append(w.later, func() {
			before := w.path
			w.path = path
			w.entries(t, entries, keys, values, false)
			w.path = before
		})
		return
	}
	slices.SortFunc(entries, func(a, b entry) int { return bytes.Compare(a.order, b.order) })
	for i, next := range entries {
		if !w.explains {
			keys.copied(w, next.key)
			values.copied(w, next.value)
			continue
		}
		first, inKey := len(w.fields), w.inKey
		w.enter(fmt.Sprintf("[key %d]", i), "")
		w.inKey = true
		keys.copied(w, next.key)
		w.inKey, w.path[len(w.path)-1].name = inKey, fmt.Sprintf("[value %d]", i)
		if key := w.fields[first:]; len(key) == 1 {
			w.path[len(w.path)-1].name = "[" + key[0].Text + "]"
		}
		values.copied(w, next.value)
		w.leave()
	}
}

// trial returns what encode writes and whether it meets new objects, and leaves no trace of it.
func (w *walker) trial(encode func()) (written []byte, met bool) {
	out, objects, extents, later, explains := len(w.out), len(w.objects), len(w.extents), len(w.later), w.explains
	refused := w.refused
	w.explains = false
	encode()
	first := len(w.tried)
	w.tried = append(w.tried, w.out[out:]...)
	written, met = w.tried[first:], len(w.objects) > objects
	w.forget(objects)
	w.out, w.extents, w.later, w.explains, w.refused = w.out[:out], w.extents[:extents], w.later[:later], explains, refused
	return written, met
}

// channel reads what a channel holds by taking it out and putting it back.
func (e *Encoder) channel(t reflect.Type, paths []string) step {
	both, item := reflect.ChanOf(reflect.BothDir, t.Elem()), e.plan(t.Elem(), paths)
	return func(w *walker, at unsafe.Pointer) {
		c := valueAt(both, at)
		if !w.meets(t, object{at: c.UnsafePointer()}) {
			return
		} else if t.Elem() == timeType && c.Cap() == 0 {
			w.refuse(t, isTimer)
			return
		}
		w.cannotCopy()
		closed := isClosed(c)
		if w.word(t, fmt.Sprintf("holding %d of %d, closed %t", c.Len(), c.Cap(), closed)); closed && c.Len() > 0 {
			w.refuse(t, "is a closed channel that still holds values, which cannot be read without losing them")
			return
		}
		for i := range c.Len() {
			if v, ok := c.TryRecv(); ok && c.TrySend(v) {
				w.enter(fmt.Sprintf("[%d]", i), "")
				item.copied(w, v)
				w.leave()
			}
		}
	}
}

// isClosed tries to send to a channel that holds something, which only a closed one refuses by a panic.
func isClosed(c reflect.Value) (closed bool) {
	if c.Len() == 0 {
		v, ok := c.TryRecv()
		return v.IsValid() && !ok
	}
	defer func() { closed = recover() != nil }()
	if c.TrySend(reflect.Zero(c.Type().Elem())) {
		for range c.Len() - 1 { // Brings the added value to the front.
			v, _ := c.TryRecv()
			c.TrySend(v)
		}
		c.TryRecv()
	}
	return false
}
