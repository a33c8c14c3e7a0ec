package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/recount-checker/recount/cmd/internal/debugger"
	"github.com/recount-checker/recount/counterexamples"
)

// replayReport is the JSON of replay.
type replayReport struct {
	Reproduced bool   `json:"reproduced"`
	Property   string `json:"property"`
	Steps      int    `json:"steps"`
	DivergedAt *int   `json:"diverged_at,omitempty"`
	// Gone says that the trace's choices no longer violate its property.
	Gone        bool   `json:"gone,omitempty"`
	Explanation string `json:"explanation"`
}

type replayFlags struct {
	formatFlags
	algorithm  string
	json, step bool
}

func (a *app) replayCommand() *cobra.Command {
	var f replayFlags
	cmd := &cobra.Command{
		Use:   "replay TRACE",
		Short: "Re-execute a trace, and show it",
		Long:  "Re-executes a trace, and shows it. Exits 0 if the trace reproduces, and 1 if it no longer does.",
		Example: a.examples("replay trace.json", "replay trace.json --format html -o trace.html",
			"replay trace.json --step", "replay trace.json --algorithm hs"),
		Args: needs("one trace file"),
		RunE: func(_ *cobra.Command, args []string) error { return a.replay(args[0], &f) },
	}
	f.addFormats(cmd)
	cmd.Flags().BoolVar(&f.json, "json", false, "print the outcome as JSON")
	cmd.Flags().BoolVar(&f.step, "step", false, "step through the trace; commands come from stdin")
	cmd.Flags().StringVar(&f.algorithm, "algorithm", "", "replay the choices on this `algorithm`, such as a repair")
	_ = cmd.RegisterFlagCompletionFunc("algorithm", a.completeAlgorithm)
	for _, other := range []string{"json", "format", "output"} {
		cmd.MarkFlagsMutuallyExclusive("step", other)
	}
	return cmd
}

var errTwoOnStdout = errors.New("--json and --format both print to stdout: send the second to a file with -o")

func (a *app) replay(path string, f *replayFlags) error {
	if f.json && f.takesStdout() {
		return errTwoOnStdout
	}
	trace, err := counterexamples.Load(path)
	if err != nil {
		return err
	}
	algorithm, err := a.lookup(cmp.Or(f.algorithm, trace.Algorithm))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	replayed, err := counterexamples.Replay(algorithm, trace)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if !replayed.Reproduced {
		a.code = exitViolated
	} else if trace.Violation != nil {
		// Show what the re-execution says, not the file's wording of it.
		if trace, err = counterexamples.Record(replayed.Plan, replayed.System, replayed.Run); err != nil {
			return err
		}
	}
	if f.step {
		shown := renderOptions(a.stdout)
		_, interactive := terminalWidth(a.stdin)
		options := debugger.Options{Colour: shown.Colour, Width: shown.Width, Prompt: interactive}
		options.CanSave = func(path string) error { return a.admit(namedFile{"save", path}, nil) }
		return debugger.Run(a.stdin, a.stdout, algorithm, trace, options)
	}
	return a.showReplay(trace, replayed, f)
}

func (a *app) showReplay(trace *counterexamples.Trace, replayed *counterexamples.Replayed, f *replayFlags) error {
	if !replayed.Reproduced && !f.json && !f.takesStdout() && f.output == "" {
		fmt.Fprintln(a.stdout, "As recorded:")
	}
	if !f.json || f.output != "" {
		if err := f.show(a.stdout, trace); err != nil {
			return err
		}
	}
	switch {
	case f.json:
		report := replayReport{
			Reproduced: replayed.Reproduced, Steps: trace.Len(), Gone: replayed.Gone, Explanation: replayed.Explanation,
		}
		if trace.Violation != nil {
			report.Property = trace.Violation.Property
		}
		if !replayed.Reproduced {
			report.DivergedAt = &replayed.DivergedAt
		}
		return writeJSON(a.stdout, report)
	case !f.takesStdout():
		fmt.Fprintf(a.stdout, "\n%s\n", replayed.Explanation)
	case !replayed.Reproduced:
		a.warn("%s", replayed.Explanation)
	}
	return nil
}
