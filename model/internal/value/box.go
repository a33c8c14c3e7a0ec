package value

import (
	"reflect"
	"unsafe"
)

// box is how Go lays out a value of type any.
type box struct{ typ, data unsafe.Pointer }

// IsIndirect reports whether an interface surely holds a type's values by their address: they do not fit in a word.
func IsIndirect(t reflect.Type) bool { return t.Size() > unsafe.Sizeof(uintptr(0)) }

// addressOf returns where an interface keeps a value of an indirect type. Nothing may be written there.
func addressOf(v any) unsafe.Pointer { return (*box)(unsafe.Pointer(&v)).data }

// BoxAt returns the value at an address, which has the indirect type of like, without copying it. The result must not be
// used once that changes.
func BoxAt(like any, address unsafe.Pointer) any {
	(*box)(unsafe.Pointer(&like)).data = address
	return like
}
