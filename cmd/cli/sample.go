package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/recount-checker/recount/explorer/sample"
	"github.com/recount-checker/recount/properties/spec"
)

func (a *app) sampleCommand() *cobra.Command {
	var f workFlags
	var runs int
	cmd := &cobra.Command{
		Use:   "sample ALGORITHM",
		Short: "Try random instances, schedules and faults, and shrink a failure",
		Long: "Tries what is too large to enumerate. It never proves anything: it exits 1 with a shrunk counterexample,\n" +
			"or 3 with what it tried.",
		Example: a.examples("sample hs --n 1..40", "sample paxos --runs 10000 --seed 7",
			"sample hs/as-transcribed --property message-bound --n 1..64"),
		Args: needs("the name of one algorithm"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if f.options.Checkpoint != "" {
				return errors.New("sample keeps no checkpoint: split a long run with --shard, or go on with another --seed")
			}
			return f.work(a, cmd, args[0], func(ctx context.Context, algorithm spec.Spec) error {
				show, stop := a.progress(algorithm.Name())
				o := &f.options
				result, err := sample.Run(ctx, algorithm, sample.Options{
					Scope: o.Scope, Runs: runs, Seed: o.Scope.Instances.Seed, Workers: o.Workers, MaxRounds: o.MaxRounds,
					Memory: o.Memory, Shard: o.Shard, Progress: show,
				})
				if stop(); err != nil {
					return err
				}
				return a.deliver(result, &f.outputFlags, o.Shard)
			})
		},
	}
	cmd.Flags().Var(into(&runs, "K", positive[int]), "runs", "the number of runs, over all sizes (default 1000)")
	f.add(a, cmd)
	f.addShards(cmd)
	cmd.Flags().StringVar(&f.options.Checkpoint, "checkpoint", "", "")
	_ = cmd.Flags().MarkHidden("checkpoint")
	return cmd
}
