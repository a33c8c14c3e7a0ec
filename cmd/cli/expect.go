package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/recount-checker/recount/explorer"
	"github.com/recount-checker/recount/explorer/complexity/chart"
	"github.com/recount-checker/recount/explorer/expect"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

type expectFlags struct {
	measureFlags
	outputFlags
	options expect.Options
}

func (a *app) expectCommand() *cobra.Command {
	var f expectFlags
	cmd := &cobra.Command{
		Use:   "expect ALGORITHM",
		Short: "Give the exact probability of a goal, and the expected cost until it",
		Long: "Gives the least and the greatest, over all schedulers and starts, of the probability of a goal and of the\n" +
			"expected cost until it, as exact fractions. Exits 3 if it is stopped, or can give only an interval.",
		Example: a.examples("expect herman --n 3,5,7", "expect herman --n 7 --within 10", "expect itai-rodeh --n 2..5 --unit messages",
			"expect israeli-jalfon --n 3..8 --plot moves.svg"),
		Args:              needs("the name of one algorithm"),
		ValidArgsFunction: a.completeAlgorithm,
		RunE: func(cmd *cobra.Command, args []string) error {
			algorithm, err := a.lookup(args[0])
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("property") || cmd.Flags().Changed("fairness") {
				return errors.New("expect takes neither --property nor --fairness: it measures one --goal under every scheduler")
			}
			report, err := measure(a, cmd, &f.measureFlags, algorithm.Name(),
				func(ctx context.Context, scope spec.Scope, show func(explorer.Progress)) (*expect.Report, error) {
					f.options.Scope, f.options.Progress = scope, show
					return expect.Measure(ctx, algorithm, f.options)
				})
			if err != nil {
				return err
			}
			return a.deliverExpectation(report, &f)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.options.Goal, "goal", "", "the `name` of a goal, or of a property that says what runs come to (default: the first)")
	flags.Var(oneOf(&f.options.Unit, properties.InSteps, properties.InRounds, properties.InMessages, properties.InMoves, properties.InDraws),
		"unit", "what the expected cost counts (default: the goal's)")
	flags.Var(into(&f.options.Within, "K", parseSteps), "within", "give the probability of the goal within this many steps")
	f.addAll(a, cmd)
	flags.Lookup("property").Hidden, flags.Lookup("fairness").Hidden = true, true
	flags.Var(into(&f.options.Workers, "N", positive[int]), "workers", "threads, one for each instance (default: every core)")
	addLimits(cmd, &f.options.Memory, &f.timeout)
	flags.Var(into(&f.options.MaxStates, "N", positive[uint64]), "max-states", "give up on a size with more states before the goal")
	f.add(cmd)
	f.addReport(cmd)
	completeChoices(cmd, "unit")
	return cmd
}

func parseSteps(text string) (*int, error) {
	steps, err := strconv.Atoi(text)
	if err != nil || steps < 0 {
		return nil, errors.New("it must be a whole number of at least 0")
	}
	return &steps, nil
}

func (a *app) deliverExpectation(report *expect.Report, f *expectFlags) (err error) {
	if !report.Exact {
		a.code = exitInconclusive
	}
	miss := report.Miss
	if miss != nil {
		miss.File = a.keepTrace(miss.Trace, &f.outputFlags)
	}
	switch {
	case f.json:
		err = writeJSON(a.stdout, report)
	case f.csv:
		if err = report.WriteCSV(a.stdout); report.Stopped != "" {
			a.warn("stopped early: %s", report.Stopped)
		}
		if miss != nil && miss.File != "" {
			a.warn("a run that never reaches %s is in %s", report.Goal, miss.File)
		}
	default:
		if err = report.WriteText(a.stdout); miss != nil {
			fmt.Fprintf(a.stdout, "\nAt n = %d the expectation is infinite, since a run can miss %s for good, as this one does.\n\n",
				miss.N, report.Goal)
			a.printTrace(a.stdout, miss.Trace)
			a.printReplayHint(miss.File)
		}
	}
	if err != nil || f.plot == "" || len(report.Sizes) == 0 {
		return err
	}
	return writeFile(f.plot, func(w io.Writer) error { return chart.WriteExpectations(w, report) })
}
