package explorer

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/recount-checker/recount/counterexamples"
	"github.com/recount-checker/recount/explorer/internal/drive"
	"github.com/recount-checker/recount/explorer/internal/drive/growth"
	"github.com/recount-checker/recount/explorer/internal/drive/records"
	"github.com/recount-checker/recount/properties/spec"
)

// Growth is a run in which a value keeps growing. It is evidence that the model has no bound, and no proof.
type Growth struct {
	// Field is the value's path within a state or message, such as "Route.Distance". It is empty if there is none.
	Field   string `json:"field,omitempty"`
	N       int    `json:"n"`
	Steps   int    `json:"steps"`
	Message string `json:"message"`
	// File is where the trace was saved, if the caller saved it.
	File  string                 `json:"file"`
	Trace *counterexamples.Trace `json:"-"`
	_     struct{}
}

// findGrowth looks into the instance that a check could not finish. Its work is counted, so that the same check gives
// the same run, but it may overstay a deadline only briefly.
func findGrowth(ctx context.Context, memory uint64, driver *drive.Driver) *Growth {
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil
	}
	patience := 5 * time.Second
	if deadline, has := ctx.Deadline(); has {
		patience = min(patience, max(0, time.Until(deadline))+250*time.Millisecond)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	// The verdict stands without it, so an error here only means that there is nothing to show.
	found, _ := Within(ctx, memory, func(ctx context.Context) (*Growth, error) {
		if witness := growth.Find(ctx, driver.Unfinished); witness != nil {
			return describeGrowth(*driver.Job.Plan, witness), nil
		}
		return nil, nil
	})
	return found
}

func describeGrowth(plan spec.Plan, found *growth.Witness) *Growth {
	trace := records.Unjudged(plan, found.System, found.Run)
	if trace == nil {
		return nil
	}
	var values []string
	for _, value := range found.Values {
		values = append(values, humanize.Ftoa(value))
	}
	return &Growth{
		Field: found.Field, N: trace.N(), Steps: trace.Len(), Trace: trace,
		Message: fmt.Sprintf("%s keeps growing at n = %d: it is %s in this run, and %s in a longer one",
			found.Quantity, trace.N(), strings.Join(values, ", "), humanize.Ftoa(found.Reached)),
	}
}
