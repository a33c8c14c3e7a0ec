package sweep

import (
	"math"
	"sync"

	"github.com/recount-checker/recount/explorer/internal/job"
)

// instanceRange is a stretch of instances, and what came of it.
type instanceRange struct {
	lo, hi uint64
	// maxSteps, if not negative, is the length of the longest counterexample that still matters.
	maxSteps int
	// given is what maxSteps was at the start.
	given   int
	tally   job.Coverage
	finding *job.Finding
	err     error
}

// report keeps a finding if it is the least so far. Findings must come in the order of their instances.
func (p *instanceRange) report(f *job.Finding) {
	if f != nil && p.improves(f.Run.Len(), f.Claim) {
		p.finding, p.maxSteps = f, f.Run.Len()
	}
}

// improves reports whether a violation in a later instance would be the new finding.
func (p *instanceRange) improves(steps, claim int) bool {
	return p.maxSteps < 0 || steps < p.maxSteps || steps == p.maxSteps && (p.finding == nil || claim < p.finding.Claim)
}

// mostRounds is one more than matters, since a cost bound is judged wherever a run stops.
func (p *instanceRange) mostRounds() int {
	if p.maxSteps < 0 {
		return math.MaxInt
	}
	return p.maxSteps + 1
}

// queue hands out ranges in order, and merges them in order. Ranges meet at multiples of their size.
type queue struct {
	mutex          sync.Mutex
	total          *instanceRange
	next, hi, size uint64
	waiting        map[uint64]*instanceRange // Finished, by lo.
	failed         bool
}

func newQueue(total *instanceRange, hi, size uint64) *queue {
	return &queue{total: total, next: total.hi, hi: hi, size: size, waiting: map[uint64]*instanceRange{}}
}

func (q *queue) ranges() uint64 { return (q.hi-1)/q.size - q.next/q.size + 1 }

func (q *queue) take() *instanceRange {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if q.failed || q.next == q.hi {
		return nil
	}
	p := &instanceRange{
		lo: q.next, hi: q.next + min(q.size-q.next%q.size, q.hi-q.next),
		maxSteps: q.total.maxSteps, given: q.total.maxSteps, finding: q.total.finding,
	}
	q.next = p.hi
	return p
}

func (q *queue) finish(done *instanceRange) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.waiting[done.lo], q.failed = done, q.failed || done.err != nil
	for p := q.waiting[q.total.hi]; p != nil; p = q.waiting[q.total.hi] {
		delete(q.waiting, p.lo)
		if p.err != nil {
			if p.given == q.total.maxSteps {
				q.total.err = p.err
			}
			return
		}
		q.total.hi = p.hi
		q.total.tally.Add(p.tally)
		q.total.report(p.finding)
	}
}
