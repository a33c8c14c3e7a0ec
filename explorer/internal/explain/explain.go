// Package explain gives the tools that stand beside explorer.Check its way of wording an error.
package explain

import (
	"errors"

	"github.com/recount-checker/recount/explorer"
	"github.com/recount-checker/recount/explorer/internal/drive/records"
	"github.com/recount-checker/recount/properties/spec"
)

// Error words an error of some work on a plan. It is an [*explorer.ModelError] if the user's code is at fault.
func Error(plan *spec.Plan, err error) error {
	if _, explained := errors.AsType[*explorer.ModelError](err); explained || err == nil {
		return err
	}
	trace, faulty, cause := records.Explain(plan, err)
	if faulty {
		return &explorer.ModelError{Cause: cause, Trace: trace}
	}
	return cause
}
