package deep

import (
	"encoding/binary"
	"fmt"
	"path"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"
)

// step encodes the value at an address.
type step func(w *walker, at unsafe.Pointer)

// plan is the step of one type. It is compiled on first use, since types can be recursive.
type plan struct {
	typ     reflect.Type
	compile func() step
	step    atomic.Pointer[step]
}

// planKey is a type, with the rest of each path that is left out and has led to it.
type planKey struct {
	typ   reflect.Type
	paths string
}

func (e *Encoder) plan(t reflect.Type, paths []string) *plan {
	key := planKey{t, strings.Join(paths, " ")}
	p, known := e.plans.Load(key)
	if !known {
		p, _ = e.plans.LoadOrStore(key, &plan{typ: t, compile: func() step { return e.compile(t, paths) }})
	}
	return p.(*plan)
}

func (p *plan) run(w *walker, at unsafe.Pointer) {
	if p.step.Load() == nil {
		p.step.Store(new(p.compile()))
	}
	(*p.step.Load())(w, at)
}

// copied encodes a value that may have no address.
func (p *plan) copied(w *walker, v reflect.Value) {
	if v.CanAddr() {
		p.run(w, unsafe.Pointer(v.UnsafeAddr()))
		return
	} else if v.Kind() == reflect.Pointer && p.typ.Kind() == reflect.Pointer { // The step reads it before anything else can be put there.
		w.pointer = v.UnsafePointer()
		p.run(w, unsafe.Pointer(&w.pointer))
		return
	}
	own := reflect.New(p.typ)
	own.Elem().Set(v)
	p.run(w, own.UnsafePointer())
}

// valueAt can read and write whatever is at an address, even an unexported field.
func valueAt(t reflect.Type, at unsafe.Pointer) reflect.Value { return reflect.NewAt(t, at).Elem() }

func (e *Encoder) compile(t reflect.Type, paths []string) step {
	if special := e.special(t, paths); special != nil {
		return special
	}
	switch t.Kind() {
	case reflect.Struct:
		return e.structure(t, paths)
	case reflect.Pointer:
		return e.pointer(t.Elem(), paths)
	case reflect.Array:
		items := e.items(t.Elem(), paths)
		return func(w *walker, at unsafe.Pointer) { items(w, at, t.Len()) }
	case reflect.Slice:
		return e.slice(t, paths)
	case reflect.Map:
		return e.mapping(t, paths)
	case reflect.Interface:
		held := e.held(paths)
		return func(w *walker, at unsafe.Pointer) { held(w, valueAt(t, at).Elem()) }
	case reflect.Chan:
		return e.channel(t, paths)
	case reflect.Func, reflect.UnsafePointer:
		return opaque(t)
	default:
		return scalar(t)
	}
}

func scalar(t reflect.Type) step {
	size, isText := t.Size(), t.Kind() == reflect.String
	return func(w *walker, at unsafe.Pointer) {
		switch {
		case isText:
			w.text(*(*string)(at))
		case size == 8:
			w.number(*(*uint64)(at))
		case size == 1:
			w.number(uint64(*(*uint8)(at)))
		case size == 2:
			w.number(uint64(*(*uint16)(at)))
		case size == 4:
			w.number(uint64(*(*uint32)(at)))
		default:
			for offset := uintptr(0); offset < size; offset += 8 {
				w.number(*(*uint64)(unsafe.Add(at, offset)))
			}
		}
		if w.explains {
			w.note(t, "%s", show(valueAt(t, at)))
		}
	}
}

// show calls no String method, which might hide a difference.
func show(v reflect.Value) string {
	switch {
	case v.CanInt():
		return fmt.Sprint(v.Int())
	case v.CanUint():
		return fmt.Sprint(v.Uint())
	case v.CanFloat():
		return fmt.Sprint(v.Float())
	case v.CanComplex():
		return fmt.Sprint(v.Complex())
	case v.Kind() == reflect.Bool:
		return fmt.Sprint(v.Bool())
	}
	return fmt.Sprintf("%q", v.String())
}

// opaque encodes a func by its code, and an unsafe pointer by whether it is nil.
func opaque(t reflect.Type) step {
	return func(w *walker, at unsafe.Pointer) {
		switch {
		case *(*unsafe.Pointer)(at) == nil:
			w.word(t, "nil")
			return
		case t.Kind() == reflect.Func:
			f := valueAt(t, at)
			if w.word(t, funcName(f.Pointer())); w.copying() {
				w.snapshot.addFunc(f)
			}
		default:
			w.cannotCopy()
			w.word(t, "not nil")
		}
		if w.explains {
			w.fields[len(w.fields)-1].Hidden = true
		}
	}
}

var funcNames sync.Map

// funcName stands for a code pointer, which differs between processes. It has the file's name in place of the
// package's, which for a main package differs between its command and its tests.
func funcName(code uintptr) string {
	name, known := funcNames.Load(code)
	if !known {
		frame, _ := runtime.CallersFrames([]uintptr{code + 1}).Next()
		_, within, _ := strings.Cut(path.Base(runtime.FuncForPC(code).Name()), ".")
		name, _ = funcNames.LoadOrStore(code, "func "+within+" of "+path.Base(frame.File))
	}
	return name.(string)
}

func (e *Encoder) structure(t reflect.Type, paths []string) step {
	type member struct {
		*plan
		offset      uintptr
		name, owner string
		// width is the size of an integer or a boolean. Most fields are those, and need no call.
		width uintptr
	}
	paths = slices.Concat(paths, below(e.leftOut, typeName(t)), below(e.leftOut, packageName(t)+"."+typeName(t)))
	// What two fields share is encoded under the first, so those on the way to something that is left out go first.
	var named, others, leftOut []member
	for f := range t.Fields() {
		rest := below(paths, f.Name)
		if f.Anonymous {
			rest = append(rest, slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !promotes(t, f, path) })...)
		}
		switch m := (member{e.plan(f.Type, rest), f.Offset, "." + f.Name, typeName(t) + "." + f.Name, width(f.Type)}); {
		case slices.Contains(paths, f.Name) || isCache(t, f):
			leftOut = append(leftOut, m)
		case rest != nil:
			named = append(named, m)
		default:
			others = append(others, m)
		}
	}
	members := slices.Concat(named, others)
	return func(w *walker, at unsafe.Pointer) {
		for i := range members {
			switch m := &members[i]; {
			case w.explains:
				w.enter(m.name, m.owner)
				m.run(w, unsafe.Add(at, m.offset))
				w.leave()
			case m.width == 8:
				w.number(*(*uint64)(unsafe.Add(at, m.offset)))
			case m.width == 1:
				w.number(uint64(*(*uint8)(unsafe.Add(at, m.offset))))
			default:
				m.run(w, unsafe.Add(at, m.offset))
			}
		}
		// What a field that is left out refers to may be shared between objects, and so is not safe to read.
		for i := 0; i < len(leftOut) && w.copying(); i++ {
			if refers(valueAt(leftOut[i].typ, unsafe.Add(at, leftOut[i].offset))) {
				w.cannotCopy()
			}
		}
	}
}

func width(t reflect.Type) uintptr {
	if t.Kind() > reflect.Uintptr {
		return 0
	}
	return t.Size()
}

func (e *Encoder) pointer(to reflect.Type, paths []string) step {
	target, t, size, kind := e.plan(to, paths), reflect.PointerTo(to), to.Size(), reflect.ValueOf(to).Pointer()
	// These have no identity: values of no size may share an address by chance, and others are no part of the state.
	bare := size == 0 || isOmitted(to)
	return func(w *walker, at unsafe.Pointer) {
		if p := *(*unsafe.Pointer)(at); p != nil && bare {
			w.word(t, "set")
		} else if w.meets(t, object{p, kind}) {
			if w.reach(p, size); w.copying() {
				w.snapshot.add(to, p, 1)
			}
			target.run(w, p)
		}
	}
}

func (e *Encoder) items(of reflect.Type, paths []string) func(w *walker, first unsafe.Pointer, count int) {
	item, size, isByte := e.plan(of, paths), of.Size(), of.Kind() == reflect.Uint8
	return func(w *walker, first unsafe.Pointer, count int) {
		if isByte {
			data := unsafe.Slice((*byte)(first), count)
			if w.out = append(w.out, data[:min(count, mostBytes+1)]...); w.fits(of) && w.explains && count > 0 {
				w.note(of, "%q", data)
			}
			return
		}
		for i := 0; i < count && size > 0 && w.fits(of); i++ {
			if w.explains {
				w.enter(fmt.Sprintf("[%d]", i), "")
			}
			if item.run(w, unsafe.Add(first, uintptr(i)*size)); w.explains {
				w.leave()
			}
		}
	}
}

func (w *walker) length(t reflect.Type, n int) {
	if w.out = binary.AppendUvarint(append(w.out, 2), uint64(n)); w.explains {
		w.note(t, "of length %d", n)
	}
}

func (e *Encoder) slice(t reflect.Type, paths []string) step {
	items, size := e.items(t.Elem(), paths), t.Elem().Size()
	return func(w *walker, at unsafe.Pointer) {
		header := *(*[]struct{})(at)
		first := unsafe.Pointer(unsafe.SliceData(header))
		if first == nil {
			w.word(t, "nil")
			return
		}
		w.length(t, len(header))
		if w.reach(first, size*uintptr(len(header))); w.copying() {
			w.snapshot.add(t.Elem(), first, cap(header))
		}
		items(w, first, len(header))
	}
}

// held returns the function that encodes what an interface holds.
func (e *Encoder) held(paths []string) func(w *walker, v reflect.Value) {
	type dynamic struct {
		*plan
		name, origin string
	}
	var types sync.Map
	return func(w *walker, v reflect.Value) {
		if !v.IsValid() {
			w.word(nil, "nil")
			return
		}
		known, met := types.Load(v.Type())
		if !met {
			d := &dynamic{plan: e.plan(v.Type(), paths), name: v.Type().String()}
			if named := pointee(d.typ); packageName(named) != "main" { // A main package has another path in its tests.
				d.origin = named.PkgPath()
			}
			known, _ = types.LoadOrStore(d.typ, d)
		}
		d := known.(*dynamic)
		w.word(nil, d.name)
		w.text(d.origin)
		d.copied(w, v)
	}
}
