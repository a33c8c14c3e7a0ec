//go:build amd64 || arm64

package visited

import "unsafe"

// prefetch asks for the first and the last byte of count buckets, at least one, without waiting for them.
//
//go:noescape
func prefetch(base unsafe.Pointer, offsets *uintptr, count int, last uintptr)
