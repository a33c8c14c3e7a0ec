package deep

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"
	"unsafe"
)

var (
	timeType    = reflect.TypeFor[time.Time]()
	omittedType = reflect.TypeFor[Omitted]()
	anyType     = reflect.TypeFor[any]()
)

const isTimer = "is a timer, which runs by the clock"

// loggers are the packages whose types only write logs. They reach files and locks that the whole process shares.
var loggers = []string{
	"log", "log/slog", "testing", "go.uber.org/zap", "go.uber.org/zap/zapcore", "github.com/sirupsen/logrus", "github.com/rs/zerolog",
	"github.com/hashicorp/go-hclog", "github.com/go-logr/logr",
}

// isOmitted reports whether a type is a logger, a cache, or something else whose content no behaviour should depend on.
func isOmitted(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && (slices.Contains(loggers, t.PkgPath()) || t.NumField() > 0 && t.Field(0).Type == omittedType ||
		slices.Contains([]string{"os.File", "sync.Pool", "sync.Cond", "google.golang.org/protobuf/internal/impl.MessageState"},
			t.PkgPath()+"."+t.Name()))
}

// isCache reports whether a field is padding, or where a protocol buffer remembers its size.
func isCache(of reflect.Type, f reflect.StructField) bool {
	isMessage := reflect.PointerTo(of).Implements(reflect.TypeFor[interface{ ProtoMessage() }]())
	return f.Name == "_" || isMessage && (f.Name == "sizeCache" || f.Name == "XXX_sizecache")
}

// special returns the step of a type whose fields say more, or less, than its meaning. For any other it returns nil.
func (e *Encoder) special(t reflect.Type, paths []string) step {
	if isOmitted(t) {
		return func(*walker, unsafe.Pointer) {}
	}
	switch t.PkgPath() + "." + typeName(t) {
	case "time.Time":
		return func(w *walker, at unsafe.Pointer) { w.word(t, (*time.Time)(at).Format(time.RFC3339Nano)) }
	case "time.Location":
		return func(w *walker, at unsafe.Pointer) { w.word(t, (*time.Location)(at).String()) }
	case "time.Timer", "time.Ticker":
		return func(w *walker, _ unsafe.Pointer) { w.refuse(t, isTimer) }
	case "reflect.rtype":
		return func(w *walker, at unsafe.Pointer) { w.word(t, fmt.Sprint(reflect.NewAt(t, at).Interface())) }
	case "reflect.Value":
		held := e.held(paths)
		return func(w *walker, at unsafe.Pointer) {
			w.cannotCopy()
			if v := *(*reflect.Value)(at); !v.IsValid() || v.CanInterface() {
				held(w, v)
			} else {
				w.refuse(t, "is a reflect.Value of an unexported field")
			}
		}
	case "sync/atomic.Pointer":
		return e.pointer(t.Field(0).Type.Elem().Elem(), paths) // It begins with a [0]*T, and its pointer takes all its room.
	case "sync.Map":
		keys, values := e.plan(anyType, nil), e.plan(anyType, paths)
		return func(w *walker, at unsafe.Pointer) {
			w.cannotCopy()
			var entries []entry
			for key, value := range (*sync.Map)(at).Range {
				entries = append(entries, entry{key: reflect.ValueOf(&key).Elem(), value: reflect.ValueOf(&value).Elem()})
			}
			w.entries(t, entries, keys, values, true)
		}
	}
	return nil
}

// typeName leaves out type arguments.
func typeName(t reflect.Type) string {
	name, _, _ := strings.Cut(t.Name(), "[")
	return name
}

func packageName(t reflect.Type) string {
	name, _, _ := strings.Cut(t.String(), ".")
	return name
}

func pointee(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}
