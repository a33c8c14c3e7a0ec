package kernel

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"weak"
)

// Call says which of the user's functions a goroutine is in, so that one that never returns can be named with its
// input. Its owner writes it with plain stores, which cost next to nothing. Others read no more than its count until
// that has stood still.
type Call struct {
	// count is odd during a call, and named is the count of the last call that was reported.
	count, named  uint64
	what          string
	state, shared Value
	inputs        []Value
}

var calls struct {
	sync.Mutex
	all  []weak.Pointer[Call]
	idle sync.Pool
}

// NewCall returns a Call for one goroutine to use until it calls Release.
func NewCall() *Call {
	c, reused := calls.idle.Get().(*Call)
	if !reused {
		c = new(Call)
		calls.Lock()
		defer calls.Unlock()
		if len(calls.all) == cap(calls.all) {
			calls.all = slices.DeleteFunc(calls.all, func(p weak.Pointer[Call]) bool { return p.Value() == nil })
		}
		calls.all = append(calls.all, weak.Make(c))
	}
	return c
}

// Calling begins a call that lasts until Release. The state and the shared value may be nil.
func Calling(what string, state, shared Value, inputs ...Value) *Call {
	c := NewCall()
	c.shared = shared
	c.Enter(what, state, inputs)
	return c
}

// Watched returns f, such that it can be named if it never returns.
func Watched[T any](what string, f func(Value) T) func(Value) T {
	return func(v Value) T {
		defer Calling(what, v, nil).Release()
		return f(v)
	}
}

// Enter begins a call that lasts until Leave.
func (c *Call) Enter(what string, state Value, inputs []Value) {
	c.what, c.state, c.inputs = what, state, inputs
	c.count++
}

// Leave ends a call.
func (c *Call) Leave() { c.count++ }

// Release ends any call, and gives c up.
func (c *Call) Release() {
	c.count += c.count & 1
	c.state, c.shared, c.inputs = nil, nil, nil
	calls.idle.Put(c)
}

// Unreturned notes the calls that are under way. The function that it returns describes one of those that still is, in a
// sentence with the given verb, or returns "". No call is described twice.
//
//go:norace
func Unreturned() func(verb string) string {
	calls.Lock()
	defer calls.Unlock()
	counts := map[*Call]uint64{}
	for _, p := range calls.all {
		if c := p.Value(); c != nil && c.count&1 == 1 && c.count != c.named {
			counts[c] = c.count
		}
	}
	return func(verb string) (first string) {
		for c, count := range counts {
			if text := c.claim(count, verb); first == "" || text != "" && text < first {
				first = text
			}
		}
		return first
	}
}

//go:norace
func (c *Call) claim(count uint64, verb string) string {
	calls.Lock()
	seen, still := *c, c.count == count
	c.named = count
	calls.Unlock()
	if !still {
		return ""
	}
	var given []string
	_ = Guard(func() { // The name is worth having even if a String method panics.
		for i, v := range append([]Value{seen.state, seen.shared}, seen.inputs...) {
			if label := []string{"", "the shared value ", "the input "}[min(i, 2)]; v != nil && len(given) < 8 {
				given = append(given, fmt.Sprintf("%s%.400s", label, Encode(v)))
			}
		}
	})
	if given == nil {
		return seen.what + " " + verb
	}
	return seen.what + " " + verb + " when given " + strings.Join(given, " and ")
}
