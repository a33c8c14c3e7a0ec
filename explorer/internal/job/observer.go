package job

import (
	"context"

	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/judge"
)

// SampledRun is one execution of a sampling job that violates none of the claims.
type SampledRun struct {
	kernel.Run
	System *kernel.System
	Claims []judge.Claim
	// Ended says that it reached an end, and Cut that it reached the limit on steps.
	Ended, Cut bool
}

type observerKey struct{}

// WithObserver has a sampling job pass each of its runs to observe, from any goroutine. It travels in the context to
// stay out of the exported API.
func WithObserver(ctx context.Context, observe func(SampledRun)) context.Context {
	return context.WithValue(ctx, observerKey{}, observe)
}

// Observe passes a run to the context's observer, if it has one.
func Observe(ctx context.Context, run SampledRun) {
	if observe, ok := ctx.Value(observerKey{}).(func(SampledRun)); ok {
		observe(run)
	}
}
