package kernel

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// A user's function may end its goroutine with runtime.Goexit, as t.Fatal and testify's require do. Nothing recovers
// from that, and a goroutine for every call would cost more than most calls. So a job first runs at full speed, and is
// abandoned if that happens; it then runs again with a goroutine for every Guard, where an exit is just like a panic.

// ErrExited is what [Isolate] returns if a job ended its goroutine, but not again under a guard.
var ErrExited = &ModelError{Cause: "the algorithm or a property called runtime.Goexit, as t.Fatal and require do"}

// isolating counts the jobs that are on their second run.
var isolating atomic.Int32

// Contain is [Guard] on a goroutine of its own, and so also reports a call of runtime.Goexit.
func Contain(f func()) error {
	done := make(chan error, 1)
	go func() {
		var err error
		returned := false
		defer func() {
			if !returned {
				err = &ModelError{Cause: "runtime.Goexit" + failureSite() +
					": an algorithm or a property must return, so it cannot use t.Fatal or require"}
			}
			done <- err
		}()
		err = recovering(f)
		returned = true
	}()
	return <-done
}

// Isolate runs a job so that runtime.Goexit under any of its guards is an error like a panic. The job may be run twice,
// must release what it holds in deferred calls, and must start its workers with [Parallel].
func Isolate[T any](job func() (T, error)) (result T, err error) {
	attempt := func() (returned bool) {
		done := make(chan struct{})
		go func() {
			defer close(done)
			result, err = job()
			returned = true
		}()
		<-done
		return returned
	}
	if attempt() {
		return result, err
	}
	isolating.Add(1)
	defer isolating.Add(-1)
	if attempt() && err != nil {
		return result, err
	}
	var none T
	return none, ErrExited
}

// Parallel calls work with each number below count, side by side, and waits for all. If one of them ends its goroutine,
// so does Parallel, once the others are done.
func Parallel(count int, work func(worker int)) {
	returned := make([]bool, count)
	func() {
		var others sync.WaitGroup
		defer others.Wait()
		for worker := count - 1; worker >= 0; worker-- {
			run := func() {
				work(worker)
				returned[worker] = true
			}
			if worker > 0 {
				others.Go(run)
			} else {
				run()
			}
		}
	}()
	if slices.Contains(returned, false) {
		runtime.Goexit()
	}
}
