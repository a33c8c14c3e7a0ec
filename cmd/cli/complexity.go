package cli

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/recount-checker/recount/explorer"
	"github.com/recount-checker/recount/explorer/complexity"
	"github.com/recount-checker/recount/explorer/complexity/chart"
	"github.com/recount-checker/recount/properties/spec"
)

type complexityFlags struct {
	measureFlags
	options complexity.Options
	json    bool
}

func (a *app) complexityCommand() *cobra.Command {
	var f complexityFlags
	cmd := &cobra.Command{
		Use:   "complexity ALGORITHM...",
		Short: "Give the exact best, mean and worst cost beside the claimed bounds",
		Long: "Gives the exact best, mean and worst messages and rounds of synchronous algorithms over every instance,\n" +
			"beside their claimed bounds. Exits 1 if a bound is broken, and 3 if it is stopped.",
		Example: a.examples("complexity lcr --n 1..9", "complexity lcr hs peterson --n 2..9 --plot messages.svg",
			"complexity lcr hs --n 4..64 --uids bit-reversal"),
		ValidArgsFunction: a.completeAlgorithm,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("complexity takes the names of one or more algorithms")
			}
			algorithms, err := a.lookupAll(args)
			if err != nil {
				return err
			}
			report, err := measure(a, cmd, &f.measureFlags, "complexity",
				func(ctx context.Context, scope spec.Scope, show func(explorer.Progress)) (*complexity.Report, error) {
					f.options.Scope, f.options.Progress = scope, show
					return complexity.Measure(ctx, algorithms, f.options)
				})
			if err != nil {
				return err
			}
			return a.deliverComplexity(report, &f)
		},
	}
	f.addInstances(cmd)
	f.addParams(cmd)
	flags := cmd.Flags()
	flags.Var(into(&f.options.Workers, "N", positive[int]), "workers", "threads (default: every core)")
	addLimits(cmd, &f.options.Memory, &f.timeout)
	flags.Var(into(&f.options.MaxRounds, "N", positive[int]), "max-rounds", "give up on a run after this many rounds")
	flags.BoolVar(&f.json, "json", false, "print JSON")
	f.addReport(cmd)
	return cmd
}

// lookupAll takes names apart or joined by commas.
func (a *app) lookupAll(args []string) (algorithms []spec.Spec, err error) {
	for name := range strings.SplitSeq(strings.Join(args, ","), ",") {
		algorithm, err := a.lookup(name)
		if err != nil {
			return nil, err
		}
		algorithms = append(algorithms, algorithm)
	}
	return algorithms, nil
}

func (a *app) deliverComplexity(report *complexity.Report, f *complexityFlags) (err error) {
	if report.Broken() {
		a.code = exitViolated
	} else if report.Stopped != "" {
		a.code = exitInconclusive
	}
	switch {
	case f.json:
		err = writeJSON(a.stdout, report)
	case f.csv:
		if err = report.WriteCSV(a.stdout); report.Stopped != "" {
			a.warn("stopped early: %s", report.Stopped)
		}
	default:
		err = report.WriteText(a.stdout)
	}
	if err != nil || f.plot == "" {
		return err
	}
	return writeFile(f.plot, func(w io.Writer) error { return chart.WriteSVG(w, report) })
}
