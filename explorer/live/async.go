package live

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
)

const (
	usualTimeout = 100 * time.Millisecond
	newsInterval = 10 * time.Millisecond
)

// actor is a node of an asynchronous algorithm.
type actor struct {
	*node
	async *kernel.Async
	timer *time.Timer
	// account is what the node tells the ledger.
	account entry
}

func (n *node) runEvents(ctx context.Context, program *kernel.Async) error {
	a := &actor{node: n, async: program, timer: time.NewTimer(time.Hour), account: n.ledger.blank(n.position)}
	defer a.timer.Stop()
	err := a.step(event{Verb: kernel.Start}, nil, program.Start)
	for err == nil && ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-n.ledger.end:
			return nil
		case <-n.inbox.filled:
			err = a.receive(n.inbox.take())
		case <-a.timer.C:
			err = a.fire()
		}
	}
	return err
}

func (a *actor) receive(f frame) error {
	if a.ledger.ended() {
		return nil
	}
	m, err := a.open(f)
	if err != nil {
		return err
	}
	port := a.instance.Network.Link(f.link).ToPort
	a.account.Received[port]++
	return a.step(event{Verb: kernel.Deliver, Link: f.link, Time: f.stamp}, m, func(at kernel.Site) (kernel.Value, []kernel.Sent) {
		return a.async.Receive(at, a.state, port, m)
	})
}

func (a *actor) fire() error {
	a.firing.Lock()
	defer a.firing.Unlock()
	if a.async.Timer(a.state) == model.TimerWhenQuiet && !a.ledger.quiet() {
		a.rewind()
		return nil
	}
	return a.step(event{Verb: kernel.Timeout}, nil, func(at kernel.Site) (kernel.Value, []kernel.Sent) {
		return a.async.Timeout(at, a.state)
	})
}

// step runs a handler. It accounts for the messages before it sends them, so the ledger never misses one in flight.
func (a *actor) step(cause event, received kernel.Value, handle func(kernel.Site) (kernel.Value, []kernel.Sent)) error {
	coins := a.coins()
	state, sent := handle(kernel.Site{Instance: a.instance, Position: a.position, Coins: coins})
	cause.Time, cause.Coins = a.clock.after(cause.Time), coins.Flipped()
	if a.become(state, cause, received) || cause.Verb == kernel.Timeout {
		a.account.Armed = a.async.Timer != nil && a.async.Timer(state) != model.TimerOff
		a.rewind()
	}
	for _, m := range sent {
		a.account.Sent[a.instance.Network.Link(m.Link).FromPort]++
	}
	a.account.Steps++
	a.ledger.post(a.account)
	for _, m := range sent {
		if err := a.sendMessage(m.Link, cause.Time, m.Message); err != nil {
			return err
		}
	}
	return nil
}

func (a *actor) rewind() {
	if wait := cmp.Or(a.timeout, usualTimeout); a.account.Armed {
		a.timer.Reset(max(wait, wait+time.Duration(a.random.Int64N(int64(wait)))))
	} else {
		a.timer.Stop()
	}
}

// spreadNews passes on what is new in the ledger, for the last time once the run has ended.
func (p *process) spreadNews(ctx context.Context) {
	ticks := time.Tick(newsInterval)
	for last := false; !last; {
		select {
		case <-ctx.Done():
			last = true
		case <-p.ledger.end:
			last = true
		case <-ticks:
		}
		if fresh := p.ledger.fresh(); fresh != nil {
			p.announce(frame{kind: news, payload: string(fresh)})
		}
	}
}

// clock stamps steps in an order in which they could have happened: after their causes, and otherwise by the wall.
type clock struct {
	lock sync.Mutex
	last int64
}

func (c *clock) after(cause int64) int64 {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.last = max(c.last+1, cause+1, time.Now().UnixMicro())
	return c.last
}
