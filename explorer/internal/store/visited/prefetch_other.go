//go:build !amd64 && !arm64

package visited

import "unsafe"

func prefetch(unsafe.Pointer, *uintptr, int, uintptr) {}
