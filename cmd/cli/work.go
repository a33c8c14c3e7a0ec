package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/recount-checker/recount/explorer"
	"github.com/recount-checker/recount/properties/spec"
)

// workFlags are the flags that check, sample and run share: the scope, the limits and where results go.
type workFlags struct {
	scopeFlags
	outputFlags
	options explorer.Options
	timeout time.Duration
}

func (f *workFlags) add(a *app, cmd *cobra.Command) {
	f.addAll(a, cmd)
	flags, options := cmd.Flags(), &f.options
	flags.SortFlags = false
	flags.Var(into(&options.Reduce, "auto|none|por|stale|symmetry", explorer.ParseReduction), "reduce",
		"the reductions to apply where they are sound, or a list such as stale,symmetry")
	flags.Var(into(&options.Workers, "N", positive[int]), "workers", "threads (default: every core)")
	addLimits(cmd, &options.Memory, &f.timeout)
	flags.Var(into(&options.MaxStates, "N", positive[uint64]), "max-states", "stop a search after this many states")
	flags.Var(into(&options.MaxRounds, "N", positive[int]), "max-rounds", "give up on a run after this many rounds")
	f.outputFlags.add(cmd)
	completeChoices(cmd, "reduce")
	cmd.ValidArgsFunction = a.completeAlgorithm
	// They are accepted everywhere, so that one list of flags serves all three, but only a search has states.
	for _, name := range []string{"reduce", "max-states"} {
		flags.Lookup(name).Hidden = cmd.Name() != "check"
	}
}

// addShards registers the flags of a job that can be split.
func (f *workFlags) addShards(cmd *cobra.Command) {
	cmd.Flags().Var(into(&f.options.Shard, "I/N", parseShard), "shard", "do part I, from 0, of N; merge joins the results")
	cmd.Flags().StringVar(&f.out, "out", "", "write the shard's result to this `file`")
	cmd.Flags().StringVar(&f.junit, "junit", "", "also write the verdicts to this `file` as JUnit XML")
}

func parseMemory(text string) (uint64, error) {
	size, err := humanize.ParseBytes(text)
	if err != nil || size < 1<<20 || size > math.MaxInt64 {
		return 0, errors.New("give a size of at least 1MiB, such as 512MiB or 2GiB")
	}
	return size, nil
}

func parseDuration(text string) (time.Duration, error) {
	duration, err := time.ParseDuration(text)
	if err != nil || duration <= 0 {
		return 0, errors.New("give a positive time with a unit, such as 30s or 10m")
	}
	return duration, nil
}

func parseShard(text string) (explorer.Shard, error) {
	first, second, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(first)
	count, countErr := strconv.Atoi(second)
	if indexErr != nil || countErr != nil || index < 0 || index >= count {
		return explorer.Shard{}, errors.New("give I/N with I from 0 to N-1, such as 0/4")
	}
	return explorer.Shard{Index: index, Count: count}, nil
}

// prepare completes the options, and returns the context that the work runs under.
func (f *workFlags) prepare(a *app, cmd *cobra.Command) (ctx context.Context, cancel func(), err error) {
	if f.options.Scope, err = f.resolve(a); err != nil {
		return nil, nil, err
	}
	if f.out != "" && f.options.Shard.Count == 0 {
		f.options.Shard.Count = 1
	}
	if f.options.Memory > 0 { // The engines set the collector's limit only while they run, and output comes after.
		debug.SetMemoryLimit(explorer.HeapLimit(f.options.Memory))
	}
	ctx, cancel = withTimeout(cmd.Context(), f.timeout)
	return ctx, cancel, nil
}

// work prepares, and does the work on the named algorithm.
func (f *workFlags) work(a *app, cmd *cobra.Command, name string, do func(context.Context, spec.Spec) error) error {
	ctx, cancel, err := f.prepare(a, cmd)
	if err != nil {
		return err
	}
	defer cancel()
	algorithm, err := a.lookup(name)
	if err != nil {
		return err
	}
	return do(ctx, algorithm)
}

// measureFlags are the flags that complexity and expect share.
type measureFlags struct {
	scopeFlags
	csv     bool
	plot    string
	timeout time.Duration
}

// addReport registers the forms of a report besides --json, which must be there already.
func (f *measureFlags) addReport(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.csv, "csv", false, "print CSV")
	cmd.Flags().StringVar(&f.plot, "plot", "", "also draw an SVG plot into this `file`")
	cmd.MarkFlagsMutuallyExclusive("csv", "json")
}

// measure takes a measurement of the scope within the timeout, and shows its progress under a title.
func measure[R any](
	a *app, cmd *cobra.Command, f *measureFlags, title string, take func(context.Context, spec.Scope, func(explorer.Progress)) (*R, error),
) (*R, error) {
	scope, err := f.resolve(a)
	if err = cmp.Or(err, canWrite(f.plot)); err != nil {
		return nil, err
	}
	ctx, cancel := withTimeout(cmd.Context(), f.timeout)
	defer cancel()
	show, stop := a.progress(title)
	defer stop()
	return take(ctx, scope, show)
}

// addLimits registers the limits that every engine keeps.
func addLimits(cmd *cobra.Command, memory *uint64, timeout *time.Duration) {
	cmd.Flags().Var(into(memory, "SIZE", parseMemory), "memory", "the most memory to use, such as 2GiB (default: 70% of what is allowed)")
	cmd.Flags().Var(into(timeout, "DURATION", parseDuration), "timeout", "stop after this long, such as 30s or 10m")
}

// withTimeout takes zero for none.
func withTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if timeout == 0 {
		return ctx, func() {}
	}
	return context.WithTimeoutCause(ctx, timeout, fmt.Errorf("the timeout of %s was reached", timeout))
}
