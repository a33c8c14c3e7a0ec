package value

import "reflect"

// FreezeAt is [Freeze] of what a pointer points to.
func FreezeAt(pointer any) (Frozen, error) { return freezeValue(reflect.ValueOf(pointer).Elem()) }
