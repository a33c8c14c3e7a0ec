package drive

import (
	"context"
	"fmt"
	"math/big"

	"github.com/dustin/go-humanize"

	"github.com/recount-checker/recount/explorer/internal/engine/sweep"
	"github.com/recount-checker/recount/explorer/internal/engine/syncrun"
	"github.com/recount-checker/recount/model/topology"
)

// Roughly how many instances one core covers in a day.
const (
	ringsPerDay    = 500_000_000_000
	graphsPerDay   = 30_000_000_000
	searchesPerDay = 500_000_000
)

// keptNodes is the largest size whose space is kept from Prepare to Run, since a long range of large networks would
// fill the memory.
const keptNodes = 256

// Prepare refuses what cannot run, before any work is done. Unless patient, that includes a job of more than about a
// day.
func (d *Driver) Prepare(ctx context.Context, patient bool) error {
	plan := d.Job.Plan
	d.spaces, d.patient = map[int]*topology.Space{}, patient
	// The largest size comes first, as the likeliest to be refused.
	for i := len(plan.Sizes) - 1; i >= 0 && ctx.Err() == nil; i-- {
		n := plan.Sizes[i]
		space, err := plan.Space(n)
		if err != nil {
			return err
		}
		count := space.Count()
		if count.Sign() > 0 {
			if err = d.admit(n, space, "instances"); err != nil {
				return err
			}
		}
		if n <= keptNodes || len(plan.Sizes) == 1 {
			d.spaces[n] = space
		}
		lo, hi := d.share(count)
		d.Total += min(hi-lo, ^d.Total)
	}
	return nil
}

func (d *Driver) sweeps() bool { return syncrun.Accepts(d.Job.Plan) }

func (d *Driver) admit(n int, instances sweep.Instances, what string) error {
	first, count := instances.At(0), instances.Count()
	if _, err := d.Job.Plan.System(first); err != nil {
		return err
	}
	perDay := int64(searchesPerDay)
	if d.sweeps() {
		if perDay = graphsPerDay; first.Network.IsRing() {
			perDay = ringsPerDay
		}
	}
	switch {
	case d.Record.Shards > 1 && !count.IsUint64():
		return fmt.Errorf("n = %d has %s %s, which is %w, even in shards", n, approximate(count), what, topology.ErrTooLarge)
	case !d.patient && count.Cmp(big.NewInt(perDay*int64(d.Workers))) > 0:
		return fmt.Errorf("n = %d has %s %s, which is %w in a day; with a timeout, a shard or a checkpoint "+
			"it starts all the same", n, approximate(count), what, topology.ErrTooLarge)
	}
	return nil
}

// approximate gives a count in full, with its magnitude once it is too long to take in.
func approximate(count *big.Int) string {
	const readable, printable = 15, 80
	digits := count.String()
	magnitude := fmt.Sprintf("about %s.%se%d", digits[:1], (digits + "0")[1:2], len(digits)-1)
	switch {
	case len(digits) > printable:
		return magnitude
	case len(digits) > readable:
		return fmt.Sprintf("%s (%s)", humanize.BigComma(count), magnitude)
	default:
		return humanize.BigComma(count)
	}
}
