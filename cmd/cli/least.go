package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/recount-checker/recount/explorer"
	"github.com/recount-checker/recount/properties/spec"
)

// paramRange is the value of check --least.
type paramRange struct {
	name        string
	first, last int
}

func parseParamRange(text string) (paramRange, error) {
	name, values, _ := strings.Cut(text, "=")
	from, to, _ := strings.Cut(values, "..")
	first, firstErr := strconv.Atoi(from)
	last, lastErr := strconv.Atoi(to)
	if name == "" || firstErr != nil || lastErr != nil {
		return paramRange{}, errors.New("give a parameter and a range, such as K=2..9")
	}
	return paramRange{name, first, last}, nil
}

func addLeast(cmd *cobra.Command, least *paramRange) {
	cmd.Flags().Var(into(least, "KEY=A..B", parseParamRange), "least", "find, for each size, the least value of a parameter that works")
	for _, other := range []string{"shard", "out", "checkpoint", "junit", "trace", "graph"} {
		cmd.MarkFlagsMutuallyExclusive("least", other)
	}
}

func (a *app) findLeast(ctx context.Context, algorithm spec.Spec, f *workFlags, r paramRange) error {
	thresholds, err := explorer.Least(ctx, algorithm, f.options, r.name, r.first, r.last)
	if err != nil {
		return err
	}
	rows := [][]string{{"n", "least " + r.name, "scope"}}
	for _, t := range thresholds {
		found := strconv.Itoa(t.Value)
		switch t.Result.Verdict {
		case explorer.Holds:
		case explorer.Violated:
			found, a.code = "none up to "+found, exitViolated
		default:
			if found = fmt.Sprintf("unknown at %s: %s", found, t.Result.Reason); a.code != exitViolated {
				a.code = exitInconclusive
			}
		}
		rows = append(rows, []string{strconv.Itoa(t.N), found, t.Result.Scope})
	}
	if f.json {
		return writeJSON(a.stdout, thresholds)
	}
	printTable(a.stdout, "  ", rows)
	return nil
}
