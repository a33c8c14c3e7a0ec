package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/recount-checker/recount/explorer"
	"github.com/recount-checker/recount/explorer/hunt"
	"github.com/recount-checker/recount/properties/spec"
)

// usualHunt is how long a hunt lasts unless it is given a limit.
const usualHunt = time.Minute

func (a *app) huntCommand() *cobra.Command {
	var f workFlags
	cmd := &cobra.Command{
		Use:   "hunt ALGORITHM",
		Short: "Search for a violation that lies too deep for check",
		Long: "Goes on first from the states in which the nodes do something new, on every core, for a minute unless --timeout\n" +
			"or --max-states says otherwise. It never proves anything: it exits 1 with a shrunk counterexample, or 3 with\n" +
			"how its coverage grew.",
		Example: a.examples("hunt paxos --n 5 --timeout 10m", "hunt raft-election --faults loss=2,restart=2 --seed 7"),
		Args:    needs("the name of one algorithm"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if f.options.Checkpoint != "" {
				return errors.New("hunt keeps no checkpoint: go on with another --seed")
			} else if f.options.MaxStates == 0 {
				f.timeout = cmp.Or(f.timeout, usualHunt)
			}
			return f.work(a, cmd, args[0], func(ctx context.Context, algorithm spec.Spec) error {
				result, err := a.hunt(ctx, algorithm, f.options)
				if err != nil {
					return err
				}
				return a.deliver(result, &f.outputFlags, f.options.Shard)
			})
		},
	}
	f.add(a, cmd)
	f.addShards(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.options.Checkpoint, "checkpoint", "", "")
	flags.Lookup("checkpoint").Hidden, flags.Lookup("max-rounds").Hidden, flags.Lookup("max-states").Hidden = true, true, false
	flags.Lookup("max-states").Usage = "stop after this many states in all"
	flags.Lookup("timeout").Usage += " (default 1m)"
	return cmd
}

func (a *app) hunt(ctx context.Context, algorithm spec.Spec, o explorer.Options) (*explorer.Result, error) {
	show, stop := a.progress(algorithm.Name())
	defer stop()
	return hunt.Run(ctx, algorithm, hunt.Options{
		Scope: o.Scope, Seed: o.Scope.Instances.Seed, Workers: o.Workers, Memory: o.Memory, MaxStates: o.MaxStates, Shard: o.Shard,
		Progress: show,
	})
}

// suggestHunt adds a note to the result of a search that a limit stopped.
func (a *app) suggestHunt(ctx context.Context, result *explorer.Result) {
	searched := slices.ContainsFunc(result.Sizes, func(size explorer.SizeResult) bool { return size.States > 0 })
	if searched && result.Stopped && !errors.Is(ctx.Err(), context.Canceled) {
		result.Notes = append(result.Notes, fmt.Sprintf("to look for violations beyond what was covered, try %s with the same scope",
			shellescape.QuoteCommand([]string{a.name, "hunt", result.Algorithm})))
	}
}

// printCoverage shows the last doublings of a hunt's states, from which a user can tell whether to go on.
func (a *app) printCoverage(coverage *explorer.Coverage) {
	const mostRows = 8
	rows := [][]string{{"states", "local states", "local steps", "views"}}
	for _, reach := range coverage.Growth[max(0, len(coverage.Growth)-mostRows):] {
		rows = append(rows, []string{comma(reach.States), comma(reach.LocalStates), comma(reach.LocalSteps), comma(reach.Views)})
	}
	fmt.Fprintln(a.stdout)
	printTable(a.stdout, "  ", rows)
}
