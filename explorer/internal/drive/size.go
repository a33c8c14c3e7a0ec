package drive

import (
	"context"
	"errors"
	"math"
	"math/big"
	"slices"

	"github.com/recount-checker/recount/explorer/internal/drive/oblivious"
	"github.com/recount-checker/recount/explorer/internal/drive/records"
	"github.com/recount-checker/recount/explorer/internal/engine/sweep"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties/spec"
)

// Unless every order of UIDs is asked for by name, images that must be run are only sampled once they pass both of two
// limits: a multiple of the instances, and a number. The numbers take in complete graphs of 9 and of 7 nodes.
const (
	imagesPerInstance  = 64
	mostSweptImages    = 362_880
	mostSearchedImages = 5040
)

// sizeCheck is the check of one size.
type sizeCheck struct {
	*Driver
	n     int
	space *topology.Space
	// lo and hi bound this shard's instances.
	lo, hi uint64
	// plan is the job's own, which a watched one replaces at times.
	plan *spec.Plan
}

// pass is a stretch of instances that are covered together.
type pass struct {
	*sizeCheck
	instances  sweep.Instances
	first, end uint64
	rank       rank
	setting    model.Setting
}

func (c *sizeCheck) pass(instances sweep.Instances, first, end uint64, rank rank) pass {
	return pass{c, instances, first, end, rank, c.plan.Setting}
}

// rank says where a pass's instances come from, and so how their counterexamples rank at one size.
type rank struct {
	image bool
	// beyond says that the pass goes beyond the selected instances, by varying some aspects in full or by samples.
	beyond, sampled bool
	varied          topology.Aspects
}

// counted is the rank of the instances that a result counts.
var counted rank

// place puts an image after the instances that tie with it, and a varied instance after all selected ones. Either way
// the least does not depend on which shard found what.
func (r rank) place(w *records.Witness) {
	const faults, index = 1, 4
	if w.Varied = r.varied; r.image {
		w.Order = slices.Insert(w.Order, index, math.MaxUint64)
	}
	if r.beyond {
		w.Order = slices.Insert(w.Order, faults, math.MaxUint64)
	}
}

// begin opens the size's entry in the record, or takes up the one that a checkpoint held.
func (c *sizeCheck) begin() *oblivious.Told {
	resumed := slices.ContainsFunc(c.Record.Sizes, func(size records.Size) bool { return size.N == c.n })
	size := c.Record.Size(c.n)
	if size.Told == nil {
		size.Told, size.Placements = new(oblivious.Told), new(big.Int).SetUint64(size.Instances)
		if resumed { // From version 1, which watched nothing and took no images.
			size.Told.Assume(topology.AnyPorts)
			size.Merged = c.space.Images().Count().Sign() > 0
		}
	}
	return size.Told
}

func (c *sizeCheck) note(breadth job.Breadth) { c.Record.Size(c.n).Add(job.Coverage{Breadth: breadth}) }

func (c *sizeCheck) coverInstances(ctx context.Context, told *oblivious.Told) error {
	c.Job.Plan = oblivious.Watch(c.plan, c.space, told, oblivious.Thorough)
	return c.pass(c.space, c.lo, c.hi, counted).cover(ctx, &c.cursor.Covered)
}

// coverImages takes the images of this shard's own instances, since it has watched only those.
func (c *sizeCheck) coverImages(ctx context.Context, told *oblivious.Told) error {
	c.Job.Plan = c.plan
	images := c.space.Images()
	lo, hi := images.Before(c.lo), images.Before(c.hi)
	switch {
	case lo.Cmp(hi) == 0 || c.Record.Size(c.n).Merged:
		return nil
	case !told.Apart(images):
		// A resumed check may come here again.
		size := c.Record.Size(c.n)
		size.Placements = hi.Add(hi.Sub(hi, lo), new(big.Int).SetUint64(size.Instances))
		return nil
	}
	if told.Assume(topology.AnyPorts); c.tooManyImages() { // Nobody watches the images.
		c.note(job.Breadth{Merged: true})
		return nil
	}
	if err := c.admit(c.n, images, "further placements that the algorithm or a property may tell apart"); err != nil {
		if c.Record.Least != nil { // They could only shorten it.
			return nil
		}
		return err
	}
	return c.pass(images, records.Capped(lo), records.Capped(hi), rank{image: true}).cover(ctx, &c.cursor.Images)
}

func (c *sizeCheck) tooManyImages() bool {
	count, most := c.space.Images().Count(), int64(mostSearchedImages)
	if c.sweeps() && !c.cursor.Branches {
		most = mostSweptImages
	}
	return c.plan.Open().Has(topology.AnyUIDs) && count.Cmp(big.NewInt(most)) > 0 &&
		count.Cmp(new(big.Int).Mul(c.space.Count(), big.NewInt(imagesPerInstance))) > 0
}

// placements counts those of the whole size, for a counterexample's entry.
func (c *sizeCheck) placements() *big.Int {
	if c.tooManyImages() {
		return c.space.Count()
	}
	return new(big.Int).Add(c.space.Count(), c.space.Images().Count())
}

// cover takes the pass from where a field of the cursor stands, and keeps that up to date.
func (p pass) cover(ctx context.Context, covered *uint64) error {
	s := &scan{pass: p, next: p.first + *covered, covered: covered}
	if p.sweeps() && !p.cursor.Branches {
		if err := s.sweep(ctx); !errors.Is(err, job.ErrBranches) || p.Measure != nil {
			return err
		}
		if p.rank == counted { // A search counts other things.
			size := p.Record.Size(p.n)
			*covered, p.cursor.Branches, s.next = 0, true, p.first
			size.Coverage, p.Record.Least = job.Coverage{Breadth: job.Breadth{Placements: new(big.Int)}}, nil
		}
	}
	if err := s.search(ctx); err != nil {
		return err
	}
	return p.spareFaults(ctx)
}

// add puts the tally of so many of the pass's instances in the record.
func (p pass) add(tally job.Coverage, count uint64) error {
	if tally.Instances = count; p.Measure != nil && p.Record.Least == nil {
		if err := p.Measure(p.instances, &tally); err != nil {
			return err
		}
	}
	if p.rank != counted {
		tally = tally.Uncounted()
	}
	if !p.rank.beyond {
		tally.Placements = new(big.Int).SetUint64(count)
	}
	p.Record.Size(p.n).Add(tally)
	return nil
}

// offer confirms the outcome's finding, if it has one, and keeps it if it is the least.
func (p pass) offer(outcome *job.Outcome) error {
	found := outcome.Finding
	if found == nil {
		return nil
	}
	witness, err := records.Confirm(p.plan, p.instances.At(found.Instance), found.Instance, found.Run)
	if err != nil {
		return err
	}
	p.rank.place(witness)
	witness.Instances, witness.Coverage.Placements = p.space.Count(), p.placements()
	witness.Coverage.Reductions = outcome.Reductions
	if p.rank == counted && records.Capped(witness.Instances) == 1 && p.setting.Faults.Total() == witness.Faults {
		witness.Coverage.States, witness.Coverage.Transitions = outcome.States, outcome.Transitions
	}
	p.Record.Offer(witness)
	p.Settled.Note(p.Record, p.n)
	return nil
}
