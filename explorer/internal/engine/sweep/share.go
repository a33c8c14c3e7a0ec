package sweep

import (
	"context"
	"math/bits"

	"github.com/recount-checker/recount/explorer/internal/engine/syncrun"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/model/kernel"
)

// share is one worker's part of a range of bundles. Vectors repeat among bundles that vary the same UIDs, so giving
// each set of UIDs to one worker spares the others from filling their tables with it too. The zero value is the whole.
type share struct{ index, of uint64 }

// owns takes the ranks of a bundle's varying UIDs, as bits, and deals such sets out in colexicographic order.
func (s share) owns(ranks uint64) bool {
	if s.of == 0 {
		return true
	}
	var place uint64
	for chosen := uint64(1); ranks != 0; ranks, chosen = ranks&(ranks-1), chosen+1 {
		ways := uint64(1) // Of choosing so many from the ranks below this one.
		for i, below := uint64(0), uint64(bits.TrailingZeros64(ranks)); i < chosen; i++ {
			ways = ways * (below - i) / (i + 1)
		}
		place += ways
	}
	return place%s.of == s.index
}

// extendInShares adds to total the whole bundles up to hi, if every one can be vouched for. Shares interleave, so they
// cannot say which instance fails first: at any fallback their work is dropped, and the sweep keeps to ranges from then on.
func (s *Sweep) extendInShares(ctx context.Context, total *instanceRange, hi uint64) {
	const leastPerWorker = 4
	lanes, workers := uint64(lanesOf(s.width)), uint64(len(s.workers))
	if s.inOrder || s.rules == nil || s.width < 2 || workers < 2 || (hi-total.hi)/lanes <= leastPerWorker*workers {
		return
	}
	if past := total.hi % lanes; past != 0 {
		s.extend(ctx, total, total.hi+lanes-past)
	}
	if total.maxSteps >= 0 || total.err != nil || ctx.Err() != nil {
		return
	}
	hi -= hi % lanes
	parts := make([]instanceRange, workers)
	kernel.Parallel(len(parts), func(i int) {
		parts[i] = instanceRange{lo: total.hi, hi: hi, maxSteps: -1}
		s.worker(i).coverShare(ctx, &parts[i], share{uint64(i), workers})
	})
	var sum job.Coverage
	for i := range parts {
		if sum.Add(parts[i].tally); parts[i].err != nil {
			total.err = parts[i].err
		}
	}
	if sum.Messages.Runs != hi-total.hi {
		s.inOrder = ctx.Err() == nil
		return
	}
	s.job.Instances.Add(hi - total.hi)
	total.hi = hi
	total.tally.Add(sum)
}

// coverShare stops at the first fallback. It reports no error but impurity, which might not show again.
func (w *worker) coverShare(ctx context.Context, p *instanceRange, own share) {
	t, next := w.tables(), p.lo
	panicked := w.calls.Guard(func() {
		for next < p.hi && ctx.Err() == nil {
			b := w.bundles(p)
			if b == nil || b.width != w.Sweep.width {
				return
			}
			if end := b.cover(ctx, w.blocks, &next, p.hi, own); end != next {
				return
			}
		}
	})
	if syncrun.IsImpurity(panicked) {
		p.err = w.faultAt(w.space.At(next), panicked)
	}
	if t.flush(&p.tally); t.automaton.full {
		w.dropTables()
	}
}
