// Package sample tries an algorithm on what is too large to enumerate, and shrinks any failure.
//
// [Run] draws instances from rapid generators, and runs each under a random schedule and fault pattern. It can refute
// a property, but never prove one. The generators are exported for property tests of your own.
package sample

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"
	"strings"

	"github.com/recount-checker/recount/explorer"
	"github.com/recount-checker/recount/explorer/internal/drive/records"
	"github.com/recount-checker/recount/explorer/internal/explain"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/sample/internal/rapidenv"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties/spec"
)

func init() { rapidenv.Restore() }

const (
	usualRuns = 1000
	maxRuns   = 1_000_000_000_000
)

// Options say what to sample. The zero value makes 1,000 runs from seed 0.
type Options struct {
	// Scope is kept to where it, or the Spec's defaults, fix something. Sizes are the exception: unless given here,
	// they go well beyond the Spec's. Unless restricted, UIDs may be sparse, and ports, weights and the root vary.
	Scope spec.Scope
	// Runs is the number of instances to draw, over all sizes. Zero means 1,000.
	Runs int
	// Seed decides every choice. With the same Spec and options it gives the same result, on any machine.
	Seed uint64
	// Workers is the number of threads. Zero means every core. No result depends on it.
	Workers int
	// Memory is as in [explorer.Options].
	Memory uint64
	// MaxRounds gives up on a run after so many rounds or steps. Zero means well above the Spec's round bound, or a
	// number that grows with the instance.
	MaxRounds int
	// Shard limits the work to every Count-th run. See [explorer.Merge].
	Shard explorer.Shard
	// Progress, if set, is called a few times a second, from one goroutine. It counts runs as instances.
	Progress func(explorer.Progress)
	_        struct{}
}

func (o *Options) validate() error {
	if o.Runs < 0 || o.Runs > maxRuns {
		return fmt.Errorf("the number of runs is from 1 to %d, not %d", maxRuns, o.Runs)
	}
	return cmp.Or(job.CheckWorkers(o.Workers), job.CheckRounds(o.MaxRounds), job.CheckShard(o.Shard.Index, o.Shard.Count))
}

// Run samples the scope, small sizes first, and stops at the first violation, which it shrinks. Otherwise the result
// is inconclusive, and its notes say what was tried. When the context is done it returns what it has.
//
// The error is an [*explorer.ModelError] if the algorithm or a property is faulty. Run touches none of rapid's flags
// or files, and may be called concurrently.
func Run(ctx context.Context, algorithm spec.Spec, options Options) (*explorer.Result, error) {
	var settled records.Settled
	result, err := explorer.Within(ctx, options.Memory, func(ctx context.Context) (*explorer.Result, error) {
		return run(ctx, algorithm, options, &settled)
	})
	if record := settled.After(algorithm.Name(), err); record != nil {
		return new(explorer.Part(records.Seal(record))).Result(), nil
	}
	return result, err
}

func run(ctx context.Context, algorithm spec.Spec, options Options, settled *records.Settled) (*explorer.Result, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	options.Runs, options.Workers = cmp.Or(options.Runs, usualRuns), cmp.Or(options.Workers, runtime.GOMAXPROCS(0))
	from, err := newSource(ctx, algorithm, options.Scope)
	if err != nil {
		return nil, err
	}
	s := &sampler{source: from, options: options, record: records.New(from.plan, options.Seed, options.Runs, options.MaxRounds)}
	s.searches.Plan, s.searches.MaxRounds = s.plan, options.MaxRounds
	s.record.Job.Sampled, s.record.Job.Scope = true, s.describe()
	s.record.Shard, s.record.Shards = options.Shard.Index, max(1, options.Shard.Count)
	settled.Note(s.record, 0)
	if options.Shard.Count > 0 {
		err = s.record.Job.Fingerprint(s.plan)
	}
	if err == nil {
		err = s.run(ctx, settled)
	}
	if err != nil {
		return nil, explain.Error(s.plan, err)
	}
	part := explorer.Part(records.Seal(s.record))
	result := part.Result()
	if options.Shard.Count > 0 {
		result.Part = &part
	}
	return result, nil
}

// describe says in one line what the runs are drawn from.
func (s *sampler) describe() string {
	varied := *s.plan
	varied.Instances.Ports, varied.Instances.Root = s.chosen.Ports, s.chosen.Root
	var edits []string
	if s.sparse {
		varied.Instances.UIDs, edits = s.chosen.UIDs, append(edits, "every order of UIDs 1..n", "any distinct UIDs")
	}
	if s.anyWeights {
		weights := "any whole weights"
		if most := s.heaviest(); most < math.MaxInt {
			weights = fmt.Sprintf("whole weights up to %d", most)
		}
		varied.Instances.Weights, edits = topology.UnitWeights, append(edits, "unit weights", weights)
	}
	return fmt.Sprintf("%d runs with seed %d, drawn from %s", s.options.Runs, s.options.Seed,
		strings.NewReplacer(edits...).Replace(records.DescribeScope(&varied)))
}
