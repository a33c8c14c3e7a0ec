package deep

import (
	"bytes"
	"path"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"unsafe"
)

// Snapshot is a copy of all the memory that a value reaches, with the fields that its encoding leaves out and the spare
// capacity of its slices. Only what is in loggers and the other omitted types is not in it.
type Snapshot struct {
	regions []region
	maps    []mapCopy
	// receivers are those of the method values met, which must be among the regions.
	receivers []receiver
	size      uintptr
	// incomplete says that the value reaches memory that cannot be read, or that other goroutines may be writing.
	incomplete bool
}

// region is a pointer's target or a slice's array. Its copy has its type, so that no address in it can be used again.
type region struct {
	of        reflect.Type
	now, then []byte
}

type mapCopy struct {
	now  reflect.Value
	then []entry
	// found has room for one value.
	found reflect.Value
}

type receiver struct {
	at       unsafe.Pointer
	typeName string
}

// Snapshot is Append, and also copies the value. The copy is nil if it would not be whole, as when a func captures variables.
func (e *Encoder) Snapshot(out []byte, v any) ([]byte, *Snapshot, error) {
	s := new(Snapshot)
	out, err := e.append(out, v, s)
	if err != nil || s.incomplete || slices.ContainsFunc(s.receivers, s.lacks) {
		s = nil
	}
	return out, s, err
}

// Unchanged reports whether each byte is as it was. That is far quicker than to encode the value again.
func (s *Snapshot) Unchanged() bool {
	for i := range s.regions {
		if !bytes.Equal(s.regions[i].now, s.regions[i].then) {
			return false
		}
	}
	for i := range s.maps {
		m := &s.maps[i]
		if m.now.Len() != len(m.then) {
			return false
		}
		for _, was := range m.then {
			value := m.now.MapIndex(was.key)
			if !value.IsValid() {
				return false
			} else if m.found.Set(value); !bytes.Equal(bytesOf(m.found), bytesOf(was.value)) {
				return false
			}
		}
	}
	return true
}

func bytesOf(v reflect.Value) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(v.UnsafeAddr())), v.Type().Size())
}

// copying reports whether a snapshot is being taken, and is whole so far.
func (w *walker) copying() bool { return w.snapshot != nil && !w.snapshot.incomplete }

// cannotCopy gives up any snapshot.
func (w *walker) cannotCopy() {
	if w.snapshot != nil {
		w.snapshot.incomplete = true
	}
}

// add copies so many values that lie side by side.
func (s *Snapshot) add(of reflect.Type, first unsafe.Pointer, count int) {
	size := of.Size() * uintptr(count)
	if s.size += size; s.size > mostBytes {
		s.incomplete = true
		return
	} else if size == 0 {
		return
	}
	var then reflect.Value
	if count == 1 {
		then = reflect.New(of)
		then.Elem().Set(valueAt(of, first))
	} else {
		now := reflect.SliceAt(of, first, count)
		then = reflect.MakeSlice(now.Type(), count, count)
		reflect.Copy(then, now)
	}
	s.regions = append(s.regions, region{of, unsafe.Slice((*byte)(first), size), unsafe.Slice((*byte)(then.UnsafePointer()), size)})
}

func (s *Snapshot) addMap(m reflect.Value, entries []entry) {
	copied := mapCopy{now: reflect.ValueOf(m.Interface()), then: entries}
	if len(entries) > 0 {
		copied.found = reflect.New(m.Type().Elem()).Elem()
	}
	s.maps = append(s.maps, copied)
}

// addFunc admits a declared function, which captures nothing, and a method value, which captures only its receiver.
func (s *Snapshot) addFunc(f reflect.Value) {
	switch c := captureOf(f.Pointer()); {
	case c.unknown:
		s.incomplete = true
	case c.receiver != "":
		type methodValue struct {
			_        uintptr
			receiver unsafe.Pointer
		}
		s.receivers = append(s.receivers, receiver{(*(**methodValue)(unsafe.Pointer(f.UnsafeAddr()))).receiver, c.receiver})
	}
}

func (s *Snapshot) lacks(r receiver) bool {
	return !slices.ContainsFunc(s.regions, func(in region) bool {
		return unsafe.Pointer(&in.now[0]) == r.at && path.Base(in.of.PkgPath())+"."+in.of.Name() == r.typeName
	})
}

// capture is what the name of some code says that its funcs hold.
type capture struct {
	unknown bool
	// receiver names the type that a method value points to.
	receiver string
}

var (
	captures     sync.Map
	funcOrMethod = regexp.MustCompile(`^(\w+)\.(?:\w+|\(\*(\w+)\)\.\w+-fm)$`)
)

func captureOf(code uintptr) capture {
	if known, is := captures.Load(code); is {
		return known.(capture)
	}
	frame, _ := runtime.CallersFrames([]uintptr{code + 1}).Next()
	name := funcOrMethod.FindStringSubmatch(path.Base(frame.Function))
	// Code that begins with an inlined call has the callee's name and no Func. The funcs that reflect makes share their code.
	c := capture{unknown: frame.Func == nil || name == nil || name[1] == "reflect"}
	if !c.unknown && name[2] != "" {
		c.receiver = name[1] + "." + name[2]
	}
	captures.Store(code, c)
	return c
}

// refers reports whether a value leads to memory outside itself that can change, other than an omitted type's.
func refers(v reflect.Value) bool {
	switch t := v.Type(); v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			if refers(v.Field(i)) {
				return t != timeType && !isOmitted(t)
			}
		}
	case reflect.Array:
		for i := range v.Len() {
			if refers(v.Index(i)) {
				return true
			}
		}
	case reflect.Interface:
		return !v.IsNil() && refers(v.Elem())
	case reflect.Pointer:
		return !v.IsNil() && !isOmitted(t.Elem())
	case reflect.Slice, reflect.Map, reflect.Chan, reflect.Func, reflect.UnsafePointer:
		return !v.IsNil()
	default:
	}
	return false
}
