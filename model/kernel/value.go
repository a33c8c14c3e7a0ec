package kernel

import (
	"encoding/json"
	"reflect"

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
// is that string. Nil is null.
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

// Boxer returns the function that erases values of type T, or an error if T is not plain data. The function panics
// with a [ModelError] on NaN or -0.
func Boxer[T comparable]() (func(T) Value, error) {
	floats, err := value.CheckType(reflect.TypeFor[T]())
	if err != nil {
		return nil, &ModelError{Cause: err.Error()}
	}
	return func(v T) Value {
		if floats {
			if err := value.CheckFloats(v); err != nil {
				fail("%v", err)
			}
		}
		return v
	}, nil
}
