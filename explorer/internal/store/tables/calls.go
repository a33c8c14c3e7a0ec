package tables

import (
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/lts"
	"github.com/recount-checker/recount/properties/judge"
)

// call makes a call of the user's code whose result is about to be memoised. It repeats the call to catch an impure
// function, and keeps it for Recheck, so run must not refer to anything that changes, nor use the evaluator.
// Size says how much work a result stands for.
func call[T any](c *Evaluator, what string, run func() T, equal func(a, b T) bool, size func(T) int) T {
	c.effect = max(c.effect, Called)
	result := run()
	again := func() {
		if !equal(result, run()) {
			panic(kernel.Impure(what))
		}
	}
	const mostRepeatedWork = 1 << 14
	for range min(c.t.job.Repeats()-1, mostRepeatedWork/max(size(result), 1)) {
		again()
	}
	if c.t.sample.wants() {
		c.t.sample.keep(again)
	}
	// So many are repeated early, since keeping them all would take more memory than their results do.
	const mostPending, pendingBytes = 1 << 16, 128
	if len(c.pending) == cap(c.pending) {
		c.t.Charge(pendingBytes * len(c.pending))
	}
	if c.pending = append(c.pending, again); len(c.pending) == mostPending {
		c.repeatPending()
	}
	return result
}

func (c *Evaluator) repeatPending() {
	pending := c.pending
	c.pending = c.pending[:0]
	for _, call := range pending {
		call()
	}
}

func callComparable[T comparable](c *Evaluator, what string, run func() T) T {
	return call(c, what, run, func(a, b T) bool { return a == b }, func(T) int { return 1 })
}

// Auditor is shown each call of the user's code that a local rule or a condition makes, before its result is memoised. It
// refuses one by panicking.
type Auditor interface {
	// Handler is given a nil input for a call that its guard turned down, and otherwise a message or the shared value.
	Handler(h *lts.Handler, local, input kernel.Value, poll func())
	View(condition *judge.Condition, local kernel.Value, poll func())
	// Check is given the scene as the call left it.
	Check(condition *judge.Condition, scene *judge.Scene, poll func())
}

// Audit sets the auditor of empty tables.
func (t *Tables) Audit(a Auditor) { t.auditor = a }

// sample keeps calls spread evenly over all that were made: when it is full it drops every other one.
type sample struct {
	seen   atomic.Uint64
	spread atomic.Uint32
	mu     sync.Mutex
	calls  []func()
}

const sampleSize = 256

func (s *sample) wants() bool { return (s.seen.Add(1)-1)&(1<<s.spread.Load()-1) == 0 }

func (s *sample) keep(call func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.calls = append(s.calls, call); len(s.calls) == sampleSize {
		for i := range sampleSize / 2 {
			s.calls[i] = s.calls[2*i]
		}
		s.calls = s.calls[:sampleSize/2]
		s.spread.Add(1)
	}
}

// Recheck makes every memoised call again that has not been yet, and a sample of the rest. No evaluator may be in use
// meanwhile.
func (t *Tables) Recheck() error {
	return kernel.Guard(func() {
		for _, c := range t.evaluators {
			c.repeatPending()
		}
		for _, call := range t.sample.calls {
			call()
		}
	})
}

// Journal puts the operations that intern values in one order, so that repeating them in that order gives every value
// the same number. While it is on, each operation on an evaluator must be followed by its Commit.
func (t *Tables) Journal(on bool) {
	if t.journal = nil; on {
		t.journal = new(sync.Mutex)
	}
}

// Effect is the most that an operation did to the tables.
type Effect uint8

// The effects.
const (
	Read Effect = iota
	// Called made a call of the user's code.
	Called
	// Interned numbered a new value. Under Journal, no other operation can do so until Commit.
	Interned
)

// Effect returns what the operation under way has done.
func (c *Evaluator) Effect() Effect { return c.effect }

// Order gives the operation under way its place among those that intern values. Call it with no lock held.
func (c *Evaluator) Order() {
	if c.t.journal != nil && c.effect != Interned {
		c.t.journal.Lock()
		c.effect = Interned
	}
}

// Absorb adds a word to a digest.
func Absorb(digest, word uint64) uint64 {
	const odd = 0x9E3779B97F4A7C15
	return bits.RotateLeft64((digest^word)*odd, 29)*odd + 1
}

// Commit ends an operation.
func (c *Evaluator) Commit() {
	if c.effect == Interned {
		c.t.journal.Unlock()
	}
	c.effect = Read
}
