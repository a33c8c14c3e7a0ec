package deep_test

import (
	"log"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/model/internal/deep"
)

type machine struct {
	text    string
	ring    *ring
	items   []int
	stores  map[string]store
	rings   map[int]*ring
	empty   map[int]bool
	held    any
	latest  atomic.Pointer[int]
	convert func(string) string
	tick    func()
	hidden  struct {
		calls  int
		when   time.Time
		logger *log.Logger
		extra  any
	}
}

func (m *machine) count() { m.text += "+" }
func (m *machine) clear() { m.text = strings.Repeat(m.text, 0) }
func (r *ring) grow()     { r.next = cycle(r.value) }

func newMachine() *machine {
	m := &machine{
		text: "a", ring: cycle(1, 2, 3), items: make([]int, 2, 3), stores: map[string]store{"a": {}, "b": {}},
		rings: map[int]*ring{1: cycle(1)}, empty: map[int]bool{}, held: struct{ items []int }{[]int{1}}, convert: strings.ToUpper,
	}
	m.latest.Store(new(1))
	m.tick, m.hidden.when, m.hidden.logger = m.count, time.Now(), log.Default()
	return m
}

func snapshot(t *testing.T, m *machine) *deep.Snapshot {
	t.Helper()
	e := deep.New("hidden", "stats.calls")
	encoding, s, err := e.Snapshot(nil, m)
	require.NoError(t, err)
	require.Equal(t, encode(t, e, m), encoding)
	return s
}

func TestSnapshotSeesEveryWrite(t *testing.T) {
	for name, write := range map[string]func(*machine){
		"a string":            func(m *machine) { m.tick() },
		"down a list":         func(m *machine) { m.ring.next.next.value++ },
		"an item":             func(m *machine) { m.items[1]++ },
		"spare capacity":      func(m *machine) { _ = append(m.items, 1) },
		"a map's value":       func(m *machine) { m.stores["b"] = store{value: 1} },
		"a map's key":         func(m *machine) { delete(m.stores, "b"); m.stores["c"] = store{} },
		"an empty map":        func(m *machine) { m.empty[0] = false },
		"through a map":       func(m *machine) { m.rings[1].value++ },
		"in an interface":     func(m *machine) { m.held.(struct{ items []int }).items[0]++ },
		"an atomic's target":  func(m *machine) { *m.latest.Load()++ },
		"a method value":      func(m *machine) { m.tick = m.clear },
		"a left-out field":    func(m *machine) { m.hidden.calls++ },
		"one left out in map": func(m *machine) { m.stores["a"] = store{stats: stats{calls: 1}} },
	} {
		m := newMachine()
		s := snapshot(t, m)
		require.NotNil(t, s)
		m.stores["a"], m.items[0] = store{}, 0
		assert.True(t, s.Unchanged(), "writing what is there changes nothing")
		write(m)
		assert.False(t, s.Unchanged(), name)
	}
}

func TestNoSnapshotOfWhatCannotBeRead(t *testing.T) {
	calls := 0
	for name, held := range map[string]any{
		"a closure": func() { calls++ }, "a closure that only calls": func() { (&ring{value: calls}).grow() },
		"a method of another value": cycle(1).grow, "a method of a copy": time.Now().Unix, "a method of an interface": testing.TB(t).Name,
		"a func made by reflect": reflect.MakeFunc(reflect.TypeFor[func()](), nil).Interface(), "a channel": filled(false),
		"an unsafe pointer": unsafe.Pointer(&calls), "a sync.Map": new(sync.Map), "a reflect.Value": reflect.ValueOf(&calls).Elem(),
		"too much spare capacity": make([]byte, 0, 5<<20),
	} {
		m := newMachine()
		m.held = held
		assert.Nil(t, snapshot(t, m), name)
	}
	for _, extra := range []any{&calls, []int{1}, map[int]int{}, [1]*int{&calls}, strings.ToUpper} {
		m := newMachine()
		m.hidden.extra = extra
		assert.Nil(t, snapshot(t, m), "a left-out %T", extra)
	}
}
