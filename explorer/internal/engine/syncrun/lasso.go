package syncrun

import (
	"context"

	"github.com/recount-checker/recount/model/kernel"
)

// landmark is a global state, with the number of nodes in which an execution now differs from it.
type landmark struct {
	nodes  []kernel.Value
	differ int
}

func (l *landmark) set(nodes []kernel.Value) { l.nodes, l.differ = append(l.nodes[:0], nodes...), 0 }

func (l *landmark) compare(nodes []kernel.Value) {
	l.differ = 0
	for position, state := range nodes {
		if state != l.nodes[position] {
			l.differ++
		}
	}
}

// follow takes in an execution's last round.
func (l *landmark) follow(e *execution) {
	for _, c := range e.changes {
		if mark := l.nodes[c.position]; c.before == mark {
			l.differ++
		} else if e.nodes[c.position] == mark {
			l.differ--
		}
	}
}

// lasso is a run whose state after length rounds is the first to equal an earlier one, that after loopStart.
type lasso struct{ loopStart, length int }

func advance(e *execution) {
	e.send()
	e.step()
}

// lastVisit returns the last round, before the one that it has reached, in which an execution was in its current
// state, or -1.
func (r *runner) lastVisit(ctx context.Context, e *execution) int {
	again, last := r.restart(), -1
	mark := landmark{nodes: e.nodes}
	for mark.compare(again.nodes); again.rounds < e.rounds && ctx.Err() == nil; mark.follow(again) {
		if mark.differ == 0 {
			last = again.rounds
		}
		advance(again)
	}
	return last
}

// locate finds where a loop of the given period begins, at the latest after so many rounds, by running two copies
// that far apart until they meet.
func (r *runner) locate(ctx context.Context, period, latest int) *lasso {
	behind, ahead := r.restart(), r.restart()
	for ahead.rounds < period && ctx.Err() == nil {
		advance(ahead)
	}
	gap := landmark{nodes: behind.nodes}
	for gap.compare(ahead.nodes); gap.differ > 0 && behind.rounds < latest && ctx.Err() == nil; {
		gap.nodes = behind.nodes
		advance(ahead)
		gap.follow(ahead)
		gap.nodes = ahead.nodes
		advance(behind)
		gap.follow(behind)
	}
	return &lasso{loopStart: behind.rounds, length: behind.rounds + period}
}
