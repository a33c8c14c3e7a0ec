package sweep

import (
	"cmp"
	"slices"

	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/model/kernel"
)

// Recheck makes every call that the tables remember once more, as is also done before any are dropped. The tables
// would otherwise freeze the first answer of an impure function. Call it before relying on the ranges covered.
func (s *Sweep) Recheck() (err error) {
	kernel.Parallel(len(s.workers), func(i int) {
		if w := s.workers[i]; w != nil && w.tabled != nil {
			w.recheck()
		}
	})
	for _, w := range s.workers {
		if w != nil && w.impurity != nil {
			err = cmp.Or[error](err, &job.UserError{Err: w.impurity})
		}
	}
	return err
}

func (w *worker) recheck() {
	w.impurity = cmp.Or(w.impurity, w.calls.Guard(w.tabled.automaton.recheck))
}

func (a *automaton) recheck() {
	for number := 1; number < len(a.locals); number++ {
		a.recheckLocal(number)
	}
	for log := a.learned; len(log) > 0; {
		from, to := &a.locals[log[0]], &a.locals[log[1]]
		a.inbox, a.coins = a.inbox[:0], kernel.Coins{}
		for _, message := range log[2 : 2+from.shape.in] {
			a.inbox = append(a.inbox, a.messages[message])
		}
		a.calls.Agree("Step", a.calls.Step(from.state, a.inbox, &a.coins) == to.state)
		log = log[2+from.shape.in:]
	}
}

func (a *automaton) recheckLocal(number int) {
	f := &a.locals[number]
	a.calls.Agree("a bound", f.bound == slices.IndexFunc(a.plan.Bounds, func(b kernel.Bound) bool { return !b.Within(f.state) }))
	if f.bound >= 0 {
		return
	}
	for port := range int(f.shape.out) {
		a.calls.Agree("Send", a.calls.Send(f.state, port) == a.messages[a.sentOn(f, port)])
	}
	for _, p := range []*conditionCache{a.watched, a.final} {
		if class := int(p.classOf[number]); class != 0 {
			a.calls.Agree("a property's view", p.classify(f.state) == class)
		}
	}
}

// sentOn returns the number of the message that a local state sends on a port.
func (a *automaton) sentOn(f *facts, port int) uint16 {
	switch {
	case !f.shape.onRing:
		return a.sends[f.cell.sends()+port]
	case port == int(f.shape.clockwise):
		return uint16(f.cell >> aheadShift)
	default:
		return uint16(f.cell >> behindShift)
	}
}
