package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/recount-checker/recount/counterexamples/render"
	"github.com/recount-checker/recount/explorer"
	"github.com/recount-checker/recount/properties/spec"
)

// mostPrintedCells is how many node states a run may have for its table to be printed unasked.
const mostPrintedCells = 5000

func (a *app) runCommand() *cobra.Command {
	var f workFlags
	var shown formatFlags
	cmd := &cobra.Command{
		Use:   "run ALGORITHM",
		Short: "Show one execution, round by round",
		Long: "Shows one execution at the largest size asked for. --seed picks the schedule, the coins and the faults.\n" +
			"Exits 0 if it ends with no violation, 1 on a violation, and 3 if it does not end.",
		Example: a.examples("run lcr --uids 3,1,4,2", "run hs --n 100000 --uids random", "run hs --n 8 -o hs.html",
			"run voronoi --topology grid --n 400 -o field.svg"),
		Args: needs("the name of one algorithm"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if f.json && shown.takesStdout() {
				return errTwoOnStdout
			}
			return f.work(a, cmd, args[0], func(ctx context.Context, algorithm spec.Spec) error {
				scope := f.options.Scope
				execution, err := explorer.Run(ctx, algorithm,
					explorer.RunOptions{Scope: scope, Seed: scope.Instances.Seed, MaxRounds: f.options.MaxRounds, Memory: f.options.Memory})
				if err != nil {
					return err
				}
				return a.deliverRun(execution, &f.outputFlags, &shown)
			})
		},
	}
	f.add(a, cmd)
	shown.addFormats(cmd, formatSVG)
	return cmd
}

var errUntraced = errors.New("the run is too long to keep as a trace: use fewer nodes, or --json for its end")

func (a *app) deliverRun(e *explorer.Execution, f *outputFlags, shown *formatFlags) error {
	if e.Counterexample != nil {
		a.code = exitViolated
		e.Counterexample.File = a.keepTrace(e.Counterexample.Trace, f)
	} else if !e.Ended {
		a.code = exitInconclusive
	}
	if e.Trace == nil && (f.trace != "" || e.Counterexample != nil) {
		a.warn("%v", errUntraced)
	} else if f.trace != "" && e.Counterexample == nil {
		if _, err := saveTrace(e.Trace, f.trace); err != nil {
			return err
		}
	}
	if err := a.showRun(e, f.json, shown); err != nil {
		return err
	}
	if f.json {
		return writeJSON(a.stdout, e)
	}
	if !shown.takesStdout() {
		a.printRunSummary(e)
	}
	return nil
}

func (a *app) showRun(e *explorer.Execution, asJSON bool, shown *formatFlags) error {
	asked := shown.output != "" || shown.format != "" && !asJSON
	switch {
	case len(e.Nodes) == 0: // A limit left nothing to show.
	case shown.chosen() == formatSVG:
		marks := make([]spec.Mark, len(e.Nodes))
		for i, node := range e.Nodes {
			marks[i] = spec.Mark{Leader: node.Leader && !node.Crashed, Group: node.Group}
		}
		return shown.emit(a.stdout, func(w io.Writer) error { return render.Field(w, e.Instance, marks, e.Severed) })
	case asked && e.Trace == nil:
		return errUntraced
	case asked || !asJSON && e.Trace != nil && len(e.Nodes)*e.Trace.Len() <= mostPrintedCells:
		return shown.show(a.stdout, e.Trace)
	}
	return nil
}

func (a *app) printRunSummary(e *explorer.Execution) {
	const mostListed = 12
	fmt.Fprintf(a.stdout, "\nScope: %s\n%s: %s, %s", e.Scope, e.Algorithm, plural(e.Steps, "step"), plural(e.Messages, "message"))
	switch uids := strings.Trim(fmt.Sprint(e.Leaders), "[]"); {
	case len(e.Leaders) > mostListed:
		fmt.Fprintf(a.stdout, ", %s", plural(uint64(len(e.Leaders)), "leader"))
	case len(e.Leaders) > 1:
		fmt.Fprintf(a.stdout, ", leaders %s", uids)
	case len(e.Leaders) == 1:
		fmt.Fprintf(a.stdout, ", leader %s", uids)
	}
	switch found := e.Counterexample; {
	case found != nil:
		fmt.Fprintf(a.stdout, "; %s is %s: %s\n", found.Property, a.paint(explorer.Violated, "violated"), found.Message)
		a.printReplayHint(found.File)
	case e.Ended:
		fmt.Fprintln(a.stdout, "; this one run ended with no violation")
	default:
		fmt.Fprintf(a.stdout, "; no violation so far, but the run did not end: %s\n", e.Reason)
	}
}
