package oblivious

import (
	"cmp"
	"slices"
	"sync"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/topology"
)

// mostCalls is how many calls are remembered as having been repeated.
const mostCalls = 1 << 17

func (w *watcher) tellsPorts() { w.algorithm.Or(uint32(topology.AnyPorts)) }

// blind reports whether the algorithm has ignored port numbers so far.
func (w *watcher) blind() bool { return !w.ByAlgorithm().Has(topology.AnyPorts) }

// nextOrder steps to the next arrangement in lexicographic order, or reports that there is none. Items may repeat.
func nextOrder[T any](items []T, compare func(a, b T) int) bool {
	i, j := len(items)-2, len(items)-1
	for i >= 0 && compare(items[i], items[i+1]) >= 0 {
		i--
	}
	if i < 0 {
		return false
	}
	for compare(items[j], items[i]) <= 0 {
		j--
	}
	items[i], items[j] = items[j], items[i]
	slices.Reverse(items[i+1:])
	return true
}

// watchSync requires that a node starts without asking about a port, sends the same on all, and steps alike however
// its inbox is ordered.
func (w *watcher) watchSync(program *kernel.Sync) *kernel.Sync {
	const byPort = model.KnowsWeights | model.KnowsOrientation | model.KnowsNeighbourUIDs | model.KnowsIDs
	if program.Signature().Knows&byPort != 0 {
		w.tellsPorts()
	}
	if !w.blind() {
		return program
	}
	watched, inboxes := *program, &inboxes{program: program, most: w.effort.inboxOrders}
	watched.Send = func(state kernel.Value, out model.Port) kernel.Value {
		message := program.Send(state, out)
		if out > 0 && w.blind() && message != program.Send(state, 0) {
			w.tellsPorts()
		}
		return message
	}
	watched.Step = func(state kernel.Value, inbox []kernel.Value, coins *kernel.Coins) kernel.Value {
		flips := len(coins.Flipped())
		next := program.Step(state, inbox, coins)
		if len(inbox) > 1 && w.blind() && (len(coins.Flipped()) > flips || !inboxes.alike(state, inbox, next)) {
			w.tellsPorts()
		}
		return next
	}
	return &watched
}

// longestInbox is the most ports that a node may have for its inbox to be reordered.
const longestInbox = 12

// bag is a step with the order of its messages left out.
type bag struct {
	state    kernel.Value
	messages [longestInbox]kernel.Value
	ports    int
}

type inboxes struct {
	program *kernel.Sync
	most    int
	tried   kernel.Memo[bag, bool]
}

func compareMessages(a, b kernel.Value) int {
	switch {
	case a == b:
		return 0
	case a == nil:
		return -1
	case b == nil:
		return 1
	}
	return kernel.Compare(a, b)
}

// alike reports whether every order of the inbox leads to next.
func (x *inboxes) alike(state kernel.Value, inbox []kernel.Value, next kernel.Value) bool {
	switch {
	case !slices.ContainsFunc(inbox, func(message kernel.Value) bool { return message != inbox[0] }):
		return true
	case len(inbox) > longestInbox:
		return false
	}
	key := bag{state: state, ports: len(inbox)}
	copy(key.messages[:], inbox)
	slices.SortFunc(key.messages[:key.ports], compareMessages)
	return x.tried.Get(key, mostCalls, func() bool {
		order := slices.Clone(key.messages[:key.ports])
		return countOrders(order) <= x.most && survives(func() bool {
			var coins kernel.Coins
			for more := true; more; more = nextOrder(order, compareMessages) {
				if x.program.Step(state, order, &coins) != next || len(coins.Flipped()) > 0 {
					return false
				}
			}
			return true
		})
	})
}

// countOrders returns the number of arrangements of sorted messages.
func countOrders(messages []kernel.Value) int {
	count, run := 1, 1
	for i := 1; i < len(messages); i++ {
		if run++; messages[i] != messages[i-1] {
			run = 1
		}
		count = count * (i + 1) / run
	}
	return count
}

// handlerCall is one call of an asynchronous handler. A message comes by a link, whatever the number of its port.
type handlerCall struct {
	place
	verb           kernel.Verb
	state, message kernel.Value
	link           int
	instance       *model.Instance
}

type place struct {
	net      *model.Network
	position int
}

func (c *handlerCall) make(program *kernel.Async, at kernel.Site) (kernel.Value, []kernel.Sent) {
	switch c.verb {
	case kernel.Start:
		return program.Start(at)
	case kernel.Deliver:
		return program.Receive(at, c.state, at.Instance.Network.Link(c.link).ToPort, c.message)
	case kernel.Timeout:
		return program.Timeout(at, c.state)
	default:
		return program.Restart(at, c.state)
	}
}

// watchAsync requires that, under every numbering of a node's ports, each handler returns the same state and sends the
// same on each link.
func (w *watcher) watchAsync(program *kernel.Async) *kernel.Async {
	var tried kernel.Memo[handlerCall, bool]
	var numberings kernel.Memo[place, []*model.Network]
	run := func(at kernel.Site, call handlerCall) (kernel.Value, []kernel.Sent) {
		flips := len(at.Coins.Flipped())
		state, sent := call.make(program, at)
		if !w.blind() {
			return state, sent
		}
		const mostPlaces, cheaperThanMemo = 256, 2
		call.place, call.instance = place{at.Instance.Network, at.Position}, at.Instance
		nets := numberings.Get(call.place, mostPlaces, func() []*model.Network { return call.renumberings(w.effort.numberings) })
		alike := func() bool { return len(nets) == 1 || repeat(repetition{program, call, at, nets[1:], state, sent}) }
		if len(at.Coins.Flipped()) > flips || nets == nil || len(nets) <= cheaperThanMemo && !alike() ||
			len(nets) > cheaperThanMemo && !tried.Get(call, mostCalls, alike) {
			w.tellsPorts()
		}
		return state, sent
	}
	watched := *program
	watched.Start = func(at kernel.Site) (kernel.Value, []kernel.Sent) { return run(at, handlerCall{verb: kernel.Start}) }
	watched.Receive = func(at kernel.Site, state kernel.Value, from model.Port, message kernel.Value) (kernel.Value, []kernel.Sent) {
		return run(at, handlerCall{verb: kernel.Deliver, state: state, message: message, link: at.Instance.Network.In(at.Position)[from]})
	}
	ofState := func(verb kernel.Verb) func(kernel.Site, kernel.Value) (kernel.Value, []kernel.Sent) {
		return func(at kernel.Site, state kernel.Value) (kernel.Value, []kernel.Sent) {
			return run(at, handlerCall{verb: verb, state: state})
		}
	}
	if watched.Restart = ofState(kernel.Restart); program.Timeout != nil {
		watched.Timeout = ofState(kernel.Timeout)
	}
	return &watched
}

// repetition is a call with its result, and the networks on which that must be the same.
type repetition struct {
	program *kernel.Async
	call    handlerCall
	at      kernel.Site
	nets    []*model.Network
	state   kernel.Value
	sent    []kernel.Sent
}

// repeater holds all that a repetition would allocate.
type repeater struct {
	repetition
	instance model.Instance
	coins    kernel.Coins
	alike    bool
	run      func()
}

var repeaters = sync.Pool{New: func() any {
	r := new(repeater)
	r.run = r.compare
	return r
}}

func repeat(job repetition) (alike bool) {
	r := repeaters.Get().(*repeater)
	defer repeaters.Put(r)
	r.repetition, r.instance, r.coins = job, *job.at.Instance, kernel.Coins{}
	r.at.Instance, r.at.Coins = &r.instance, &r.coins
	return kernel.Guard(r.run) == nil && r.alike
}

func (r *repeater) compare() {
	byLink := func(sent []kernel.Sent) []kernel.Sent {
		if len(sent) < 2 {
			return sent
		}
		return slices.SortedStableFunc(slices.Values(sent), func(a, b kernel.Sent) int { return a.Link - b.Link })
	}
	want := byLink(r.sent)
	for _, r.instance.Network = range r.nets {
		again, sent := r.call.make(r.program, r.at)
		if r.alike = again == r.state && slices.Equal(byLink(sent), want) && len(r.coins.Flipped()) == 0; !r.alike {
			return
		}
	}
}

// renumberings returns the network under every numbering of one node's ports, its own first. It returns nil if there
// are more than most, or the network is too large to copy so often.
func (p place) renumberings(most int) []*model.Network {
	const mostLinks = 256
	degrees := []int{len(p.net.Out(p.position))}
	if p.net.Directed() {
		degrees = append(degrees, len(p.net.In(p.position)))
	}
	count, orders := 1, make([][]int, len(degrees))
	for side, degree := range degrees {
		for port := range degree {
			if count *= port + 1; count > most || len(p.net.Links()) > mostLinks {
				return nil
			}
			orders[side] = append(orders[side], port)
		}
	}
	nets := []*model.Network{p.net}
	for side := 0; side < len(orders); {
		if !nextOrder(orders[side], cmp.Compare) {
			slices.Sort(orders[side])
			side++
			continue
		}
		side = 0
		rest := orders
		nets = append(nets, topology.Renumber(p.net, func(node, _ int) (order []int) {
			if node == p.position {
				order, rest = rest[0], rest[1:]
			}
			return order
		}))
	}
	return nets
}
