package kernel

import (
	"encoding/json"
	"reflect"
	"slices"

	"github.com/recount-checker/recount/model/internal/value"
)

// Value is a user's state, message or view with its type erased. It is comparable, and so can key a map.
type Value = any

// Compare orders two values of one type structurally, the same way in every process. Nil comes first.
func Compare(a, b Value) int {
	switch {
	case a != nil && b != nil:
		return value.Compare(a, b)
	case a != nil:
		return 1
	case b != nil:
		return -1
	}
	return 0
}

// Encode writes a value as compact JSON, unexported fields included. A struct is an object in field order; an array
// or Seq is an array; a Set is {"#set":[…]} and a Map {"#map":[[key,value],…]}. An integer type with a String method
// is that string. Nil is null. Slices and Go maps are like a Seq and a Map, and what an interface holds is an object that
// begins with "#type".
func Encode(v Value) json.RawMessage {
	if v == nil {
		return json.RawMessage("null")
	}
	return value.Encode(v)
}

// Rewrite returns v with change applied to every part of type T, such as each UID. Change must be one-to-one on the
// keys of a set or map.
func Rewrite[T comparable](v Value, change func(T) T) Value {
	if v == nil {
		return nil
	}
	return value.Rewrite(v, change)
}

// Boxer is [Box] for a type that must be plain data. The function panics with a [ModelError] on NaN or -0.
func Boxer[T comparable]() (func(T) Value, error) {
	if _, err := value.CheckType(reflect.TypeFor[T]()); err != nil {
		return nil, &ModelError{Cause: err.Error()}
	}
	return Box[T](), nil
}

// Codec writes the plain values of one type as a few bytes.
type Codec = value.Codec

// NewCodec returns the codec of a type. It tells charge about the memory of each part that it keeps.
func NewCodec(t reflect.Type, charge func(bytes int)) *Codec { return value.NewCodec(t, charge) }

// Frozen is ordinary Go data as a comparable value.
type Frozen = value.Frozen

// Freeze copies ordinary Go data. It panics with a [ModelError] that names a field which cannot be copied.
func Freeze[T any](v T) Frozen { return frozen(value.Freeze(v)) }

// FreezeAs is [Freeze] of a value as its own type, and not as an interface.
func FreezeAs(v any) Frozen { return frozen(value.FreezeAs(v)) }

// FreezeAt is [Freeze] of what a pointer points to. It and [IsFrozen] are for the generic code that every algorithm's
// package instantiates: a package that sees a hash-consed type, even by inlining, compiles all of package unique again,
// which can double its build.
//
//go:noinline
func FreezeAt(pointer any) Value { return frozen(value.FreezeAt(pointer)) }

// IsFrozen reports whether a value is a [Frozen].
//
//go:noinline
func IsFrozen(v Value) bool {
	_, is := v.(Frozen)
	return is
}

func frozen(f Frozen, err error) Frozen {
	if err != nil {
		fail("%v", err)
	}
	return f
}

// Thawer is a node's state that stands for an ordinary Go value, which is what properties see of it.
type Thawer interface {
	Type() reflect.Type
	Thaw() any
}

// Sees reports whether a function of type wanted can take the states or messages of type actual: it is that type, an
// interface of it, what it points to, or a pointer to it.
func Sees(wanted, actual reflect.Type) bool {
	return actual.AssignableTo(wanted) || wanted == reflect.PointerTo(actual) || actual == reflect.PointerTo(wanted)
}

// Open returns a state or a message as a T, or false if it is of another type.
func Open[T any](v Value) (opened T, ok bool) {
	if cold, isCold := v.(Thawer); isCold {
		v = thawAs(reflect.TypeFor[T](), cold)
	}
	opened, ok = v.(T)
	return opened, ok
}

// thawAs returns nil for a value that a function of the wanted type cannot take.
func thawAs(wanted reflect.Type, cold Thawer) any {
	if f, isFrozen := cold.(Frozen); isFrozen {
		cold = f.Held()
	}
	switch actual := cold.Type(); {
	case actual.AssignableTo(wanted):
		return cold.Thaw()
	case !Sees(wanted, actual):
		return nil
	case wanted == reflect.PointerTo(actual):
		pointer := reflect.New(actual)
		pointer.Elem().Set(reflect.ValueOf(cold.Thaw()))
		return pointer.Interface()
	}
	if target := reflect.ValueOf(cold.Thaw()).Elem(); target.IsValid() {
		return target.Interface()
	}
	return nil
}

// Box returns the function that erases values of any type: plain data as it is, and the rest frozen. [Open] undoes it.
func Box[T any]() func(T) Value {
	floats, err := value.CheckType(reflect.TypeFor[T]())
	if err != nil {
		return func(v T) Value { return FreezeAt(&v) }
	} else if floats {
		return func(v T) Value { return withoutOddFloats(v) }
	}
	return func(v T) Value { return v }
}

func withoutOddFloats(v Value) Value {
	if err := value.CheckFloats(v); err != nil {
		fail("%v", err)
	}
	return v
}

// Guesses lists values that a function of some given ones might return: every part of them, and each value of the
// examples' types that can be assembled from those parts, up to a few hundred of a type.
func Guesses(given, examples []Frozen) (guesses []any) {
	const most = 256
	parts := value.Parts(slices.Concat(given, examples)...)
	for _, part := range parts {
		guesses = append(guesses, part.Thaw())
	}
	types := []reflect.Type{reflect.TypeFor[bool]()}
	for _, example := range examples {
		if t := example.Held().Type(); !slices.Contains(types, t) && t.Kind() != reflect.Interface {
			types = append(types, t)
		}
	}
	for _, t := range types {
		guesses = append(guesses, value.Assemble(t, parts, most)...)
	}
	return guesses
}
