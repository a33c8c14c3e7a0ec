package value

import (
	"encoding/binary"
	"reflect"
	"slices"
	"unsafe"
)

// Codec writes the plain values of one type as a few bytes: a small integer for each scalar, string and collection in them.
// It keeps equal strings and collections once, so the bytes mean nothing without it. It is for one goroutine at a time.
type Codec struct {
	typ    reflect.Type
	zero   any
	leaves []leaf
	// Bytes grows by about the memory of each part that is kept.
	Bytes int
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
	typ      reflect.Type
	numbers  map[any]uint64
	texts    []string
	pointers []unsafe.Pointer
	others   []reflect.Value
	latest   uint64
}

// NewCodec returns the codec of a value's type.
func NewCodec(example any) *Codec {
	c := &Codec{typ: reflect.TypeOf(example), zero: reflect.Zero(reflect.TypeOf(example)).Interface()}
	c.flatten(c.typ, 0)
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
		c.leaves = append(c.leaves, leaf{offset, kind, &parts{typ: t, numbers: map[any]uint64{}}})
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
			number = int64(c.number(l, at))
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
		return int64(c.number(l, at))
	}
}

// constant returns the number of one of the first strings, or -1. Strings are mostly a few names, which it tells by their
// addresses, and with no branch to mispredict.
func (p *parts) constant(text string) (number int64) {
	const few = 6
	number = -1
	for i, known := range p.texts[:min(few, len(p.texts))] {
		if uintptr(unsafe.Pointer(unsafe.StringData(known)))^uintptr(unsafe.Pointer(unsafe.StringData(text)))|uintptr(len(known)^len(text)) == 0 {
			number = int64(i)
		}
	}
	return number
}

// number interns a part that holds pointers. A collection is mostly that of the value before.
func (c *Codec) number(l *leaf, at unsafe.Pointer) uint64 {
	var key any
	switch l.kind {
	case reflect.String:
		key = *(*string)(at)
	case reflect.Pointer:
		if len(l.pointers) > 0 && l.pointers[l.latest] == *(*unsafe.Pointer)(at) {
			return l.latest
		}
		key = *(*unsafe.Pointer)(at)
	default:
		key = reflect.NewAt(l.typ, at).Elem().Interface()
	}
	number, known := l.numbers[key]
	if !known {
		number = uint64(len(l.numbers))
		l.numbers[key] = number
		const overhead = 192
		switch c.Bytes += overhead; l.kind {
		case reflect.String:
			l.texts, c.Bytes = append(l.texts, *(*string)(at)), c.Bytes+len(*(*string)(at))
		case reflect.Pointer:
			l.pointers = append(l.pointers, *(*unsafe.Pointer)(at))
		default:
			part := reflect.New(l.typ).Elem()
			part.Set(reflect.NewAt(l.typ, at).Elem())
			l.others = append(l.others, part)
		}
	}
	l.latest = number
	return number
}

// Read returns the value whose bytes begin a text.
func (c *Codec) Read(text []byte) any {
	v := reflect.New(c.typ)
	for i := range c.leaves {
		number, size := binary.Varint(text)
		text = text[size:]
		switch l, at := &c.leaves[i], unsafe.Add(v.UnsafePointer(), c.leaves[i].offset); l.kind {
		case reflect.Int8:
			*(*int8)(at) = int8(number)
		case reflect.Int16:
			*(*int16)(at) = int16(number)
		case reflect.Int32:
			*(*int32)(at) = int32(number)
		case reflect.Int64:
			*(*int64)(at) = number
		case reflect.String:
			*(*string)(at) = l.texts[number]
		case reflect.Pointer:
			*(*unsafe.Pointer)(at) = l.pointers[number]
		default:
			reflect.NewAt(l.typ, at).Elem().Set(l.others[number])
		}
	}
	if IsIndirect(c.typ) {
		return BoxAt(c.zero, v.UnsafePointer())
	}
	return v.Elem().Interface()
}
