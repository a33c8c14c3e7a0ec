package value

import (
	"encoding/binary"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
)

// Codec writes the plain values of one type as a few bytes: a small integer for each scalar, string and collection in them.
// It keeps equal strings and collections once, so the bytes mean nothing without it. It is safe for concurrent use.
type Codec struct {
	typ    reflect.Type
	zero   any
	leaves []leaf
	charge func(bytes int)
}

// leaf is a part of a value that is not taken further apart.
type leaf struct {
	offset uintptr
	// kind is Int8, Int16, Int32 or Int64 for any scalar of that size.
	kind reflect.Kind
	*parts
}

// parts numbers the values of a leaf that holds pointers.
type parts struct {
	typ reflect.Type
	// few holds the first strings, of which there are so many.
	few     [6]string
	fewUsed atomic.Int32
	lock    sync.RWMutex
	numbers map[any]int64
	all     []reflect.Value
}

// NewCodec returns the codec of a type. It tells charge about the memory of each part that it keeps.
func NewCodec(t reflect.Type, charge func(bytes int)) *Codec {
	c := &Codec{typ: t, zero: reflect.Zero(t).Interface(), charge: charge}
	c.flatten(t, 0)
	return c
}

func (c *Codec) flatten(t reflect.Type, offset uintptr) {
	switch kind := t.Kind(); {
	case kind == reflect.Struct:
		for field := range t.Fields() {
			if field.Name != "_" {
				c.flatten(field.Type, offset+field.Offset)
			}
		}
	case kind == reflect.Array:
		for i := range uintptr(t.Len()) {
			c.flatten(t.Elem(), offset+i*t.Elem().Size())
		}
	case kind <= reflect.Float64:
		sized := map[uintptr]reflect.Kind{1: reflect.Int8, 2: reflect.Int16, 4: reflect.Int32, 8: reflect.Int64}
		c.leaves = append(c.leaves, leaf{offset: offset, kind: sized[t.Size()]})
	default:
		c.leaves = append(c.leaves, leaf{offset, kind, &parts{typ: t, numbers: map[any]int64{}}})
	}
}

// Append appends a value's bytes.
func (c *Codec) Append(text []byte, v any) []byte {
	base := addressOf(v)
	if !IsIndirect(c.typ) {
		base = addressable(v).Addr().UnsafePointer()
	}
	used := len(text)
	text = slices.Grow(text, binary.MaxVarintLen64*len(c.leaves))
	text = text[:cap(text)]
	for i := range c.leaves {
		l := &c.leaves[i]
		var number int64
		if at := unsafe.Add(base, l.offset); l.kind == reflect.Int64 {
			number = *(*int64)(at)
		} else if l.kind == reflect.Int8 {
			number = int64(*(*int8)(at))
		} else if l.kind != reflect.String {
			number = c.rare(l, at)
		} else if number = l.constant(*(*string)(at)); number < 0 {
			number = c.number(l, at)
		}
		if zigzag := uint64(number<<1 ^ number>>63); zigzag < 0x80 {
			text[used], used = byte(zigzag), used+1
		} else {
			used += binary.PutUvarint(text[used:], zigzag)
		}
	}
	return text[:used]
}

func (c *Codec) rare(l *leaf, at unsafe.Pointer) int64 {
	switch l.kind {
	case reflect.Int16:
		return int64(*(*int16)(at))
	case reflect.Int32:
		return int64(*(*int32)(at))
	default:
		return c.number(l, at)
	}
}

// constant returns the number of one of the first strings, or -1. Strings are mostly a few names, which it tells by their
// addresses, and with no branch to mispredict.
func (p *parts) constant(text string) (number int64) {
	address := func(s string) uintptr { return uintptr(unsafe.Pointer(unsafe.StringData(s))) }
	number = -1
	for i, known := range p.few[:p.fewUsed.Load()] {
		if address(known)^address(text)|uintptr(len(known)^len(text)) == 0 {
			number = int64(i)
		}
	}
	return number
}

// number interns a part that holds pointers.
func (c *Codec) number(l *leaf, at unsafe.Pointer) int64 {
	var key any
	if l.kind == reflect.Pointer {
		key = *(*unsafe.Pointer)(at)
	} else {
		key = reflect.NewAt(l.typ, at).Elem().Interface()
	}
	l.lock.RLock()
	number, known := l.numbers[key]
	l.lock.RUnlock()
	if known {
		return number
	}
	l.lock.Lock()
	defer l.lock.Unlock()
	if number, known = l.numbers[key]; known {
		return number
	}
	const overhead = 192
	part, bytes := reflect.New(l.typ).Elem(), overhead
	part.Set(reflect.NewAt(l.typ, at).Elem())
	number = int64(len(l.all))
	if l.numbers[key], l.all = number, append(l.all, part); l.kind == reflect.String {
		if bytes += part.Len(); int(number) < len(l.few) {
			l.few[number] = part.String()
			l.fewUsed.Add(1)
		}
	}
	c.charge(bytes)
	return number
}

// write puts a part in its place.
func (l *leaf) write(at unsafe.Pointer, number int64) {
	if number < int64(l.fewUsed.Load()) {
		*(*string)(at) = l.few[number]
		return
	}
	l.lock.RLock()
	defer l.lock.RUnlock()
	reflect.NewAt(l.typ, at).Elem().Set(l.all[number])
}

// Read returns the value whose bytes begin a text.
func (c *Codec) Read(text []byte) any {
	v := reflect.New(c.typ)
	base := v.UnsafePointer()
	for i := range c.leaves {
		number, size := binary.Varint(text)
		text = text[size:]
		switch l, at := &c.leaves[i], unsafe.Add(base, c.leaves[i].offset); l.kind {
		case reflect.Int8:
			*(*int8)(at) = int8(number)
		case reflect.Int16:
			*(*int16)(at) = int16(number)
		case reflect.Int32:
			*(*int32)(at) = int32(number)
		case reflect.Int64:
			*(*int64)(at) = number
		default:
			l.write(at, number)
		}
	}
	if IsIndirect(c.typ) {
		return BoxAt(c.zero, base)
	}
	return v.Elem().Interface()
}
