// Package limit holds every engine to its time and its memory.
//
// Work stops in two stages. First its context ends, with the reason as the cause, and it winds up: it saves a checkpoint
// and says what it covered. Work that does not respond is then abandoned, be it in a function of the user's that never
// returns or in a loop that never looks at the context. Go cannot end a goroutine, so that work goes on until it does
// look, or the process exits.
package limit

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/recount-checker/recount/model/kernel"
)

const (
	// tick is the time between two looks at the memory, in which a core can fill a few megabytes.
	tick = 5 * time.Millisecond
	// grace is how long work may take to wind up. A call that spans the second half is taken to be stuck.
	grace = 600 * time.Millisecond
)

// ErrStopped is wrapped by the error of work that was cut short, and has no result of its own.
var ErrStopped = errors.New("a limit stopped the work")

type stopError struct {
	reason string
	causes []error
}

func (e *stopError) Error() string   { return e.reason }
func (e *stopError) Unwrap() []error { return e.causes }

type watchKey struct{}

// holds and waits count the calls of Hold and Wait that are in force.
var holds, waits atomic.Int32

// Hold keeps work from being abandoned until release is called, unless the user's code is stuck. It is for what must
// not be lost: a checkpoint, or a violation that has been found.
func Hold() (release func()) {
	holds.Add(1)
	return func() { holds.Add(-1) }
}

// Wait is [Hold] for time alone: work that outgrows the memory is still abandoned.
func Wait() (release func()) {
	waits.Add(1)
	return func() { waits.Add(-1) }
}

// Run does work under [kernel.Isolate], within the time that its context allows and the [Budget] of so much memory. Its
// error wraps [ErrStopped] if the work was abandoned, or returned its context's error. Nested work shares the outer limits.
func Run[T any](ctx context.Context, memory uint64, work func(context.Context) (T, error)) (T, error) {
	if ctx.Value(watchKey{}) != nil {
		return kernel.Isolate(func() (T, error) { return work(ctx) })
	}
	w := newWatch(memory)
	defer w.close()
	ctx, cancel := context.WithCancelCause(context.WithValue(ctx, watchKey{}, w))
	defer cancel(nil)
	var result, none T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = kernel.Isolate(func() (T, error) { return work(ctx) })
		done <- err
	}()
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	var stopped, looked time.Time
	var unreturned func(verb string) string
	for {
		select {
		case err := <-done:
			if ctx.Err() != nil && (errors.Is(err, ctx.Err()) || errors.Is(err, context.Cause(ctx))) {
				err = stop(ctx, "")
			}
			return result, err
		case <-ticker.C:
		}
		full, bursting := w.measure()
		if full {
			cancel(ErrMemory)
		}
		switch {
		case ctx.Err() == nil:
		case unreturned == nil:
			stopped, looked, unreturned = time.Now(), time.Now(), kernel.Unreturned()
		case time.Since(looked) > grace/2 || bursting && holds.Load() == 0:
			if brief := time.Since(looked) <= grace/2; brief || time.Since(stopped) > grace {
				verb := "did not return"
				if brief { // One tick is too short to tell.
					verb = "was running"
				}
				if stuck := unreturned(verb); stuck != "" || holds.Load() == 0 && (bursting || waits.Load() == 0) {
					return none, stop(ctx, stuck)
				}
			}
			looked, unreturned = time.Now(), kernel.Unreturned()
		}
	}
}

func stop(ctx context.Context, stuck string) error {
	if stuck != "" {
		stuck = ", and " + stuck
	}
	return &stopError{context.Cause(ctx).Error() + stuck, []error{ErrStopped, context.Cause(ctx), ctx.Err()}}
}

// Share lets work that can do better than stop answer for the memory, until release is called: when it runs out, the
// flag is set, and the context ends only if the process goes on growing.
func Share(ctx context.Context, overfull *atomic.Bool) (release func()) {
	w, watched := ctx.Value(watchKey{}).(*watch)
	if !watched {
		return func() {}
	}
	before := w.overfull.Swap(overfull)
	return func() { w.overfull.Store(before) }
}

// Every calls f at intervals until the context is done. Its last call is over when stop returns.
func Every(ctx context.Context, interval time.Duration, f func()) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for ticks := time.Tick(interval); ; f() {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
			}
		}
	}()
	return func() {
		cancel()
		<-stopped
	}
}
