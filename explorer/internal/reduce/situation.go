package reduce

import (
	"slices"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/judge"
)

// call names a function of the user's.
type call string

const (
	start       call = "Start"
	startShared call = "StartShared"
	receive     call = "Receive"
	wake        call = "Start and Receive"
	timeout     call = "Timer or Timeout"
	restart     call = "Restart"
	moves       call = "Moves"
	sharedMoves call = "SharedMoves"
	view        call = "view"
	check       call = "check"
)

// situation is one call of the user's code, with all that it can read.
type situation struct {
	call call
	// node is the position of the call, and link where a message arrives.
	node, link int
	// local is a node's state. For a check it is the views of the nodes that run, as a sorted list of pairs.
	local kernel.Value
	// input is a message or the shared value.
	input     kernel.Value
	condition *judge.Condition
}

func (g *group) rename(s situation, r renaming) situation {
	s.input = r.value(s.input)
	switch s.call {
	case check:
		views := unlist(s.local)
		for i := range views {
			views[i] = r.value(views[i])
		}
		s.local = sortedList(views)
		return s
	case receive, wake:
		s.link, s.node = g.link(s.link, r), r[s.node]
	case start, timeout, restart:
		s.node = r[s.node]
	default:
	}
	s.local = r.value(s.local)
	return s
}

func sortedList(items []kernel.Value) (list any) {
	slices.SortFunc(items, kernel.Compare)
	for _, item := range items {
		list = pair{item, list}
	}
	return list
}

func unlist(list any) (items []kernel.Value) {
	for ; list != nil; list = list.(pair).rest {
		items = append(items, list.(pair).first)
	}
	return items
}

// result is one way in which a call can come out, after a renaming.
type result struct {
	name          string
	local, output any
	// verdict is what bounds and claims make of it.
	verdict  verdict
	panicked bool
}

// verdict holds the first bound that a node's new state breaks, and the first claim that the change to it does.
type verdict struct{ bound, claim int }

// behaviour returns the results of a call, renamed. With claims, which may be empty, the results have verdicts.
func (g *group) behaviour(s situation, r renaming, claims []judge.Claim) map[result]bool {
	results := map[result]bool{}
	add := func(name string, local kernel.Value, output any) {
		found := result{name: name, local: r.value(local), output: output}
		s := s
		if woken, is := output.(awakening); is {
			s.local, found.output = woken.state, pair{r.value(woken.state), woken.sent}
		}
		if local != nil && (claims != nil || s.call == start) {
			found.verdict = g.judge(s, local, claims)
		}
		results[found] = true
	}
	if kernel.Guard(func() {
		switch program := g.sys.Program().(type) {
		case *kernel.Machine:
			g.machineResults(program, s, r, add)
		case *kernel.Async:
			g.asyncResults(program, s, r, add)
		}
		switch s.call {
		case view:
			add("", nil, r.value(s.condition.View(s.local)))
		case check:
			add("", nil, g.check(s))
		default:
		}
	}) != nil {
		return map[result]bool{{panicked: true}: true}
	}
	return results
}

func (g *group) judge(s situation, next kernel.Value, claims []judge.Claim) verdict {
	v := verdict{bound: firstBroken(g.sys, next), claim: -1}
	if v.bound < 0 && s.call != start && s.local != nil {
		v.claim = slices.IndexFunc(claims, func(claim judge.Claim) bool {
			return claim.Kind == judge.Step && claim.Change.Judge(s.call == restart, s.local, next) != nil
		})
	}
	return v
}

func (g *group) machineResults(program *kernel.Machine, s situation, r renaming, add func(string, kernel.Value, any)) {
	var offers []kernel.Offer
	switch s.call {
	case start:
		for coins := range kernel.AllCoins() {
			add("", program.Start(g.sys.Instance(), s.node, coins), nil)
		}
	case startShared:
		for coins := range kernel.AllCoins() {
			add("", nil, r.value(program.StartShared(g.sys.Instance().Network.Size(), coins)))
		}
	case moves:
		offers = program.Moves(s.local, s.input)
	case sharedMoves:
		offers = program.SharedMoves(s.input)
	default:
	}
	for _, offer := range offers {
		add(offer.Name, offer.Local, r.value(offer.Shared))
	}
}

func (g *group) asyncResults(program *kernel.Async, s situation, r renaming, add func(string, kernel.Value, any)) {
	if s.call == view || s.call == check {
		return
	}
	if s.call == timeout {
		timer := program.Timer(s.local)
		if add("timer", nil, timer); timer == model.TimerOff {
			return
		}
	}
	shows := s.call == start && g.sys.Setting().Initiators == model.AnySubset
	for coins := range kernel.AllCoins() {
		at := kernel.Site{Instance: g.sys.Instance(), Position: s.node, Coins: coins}
		next := s.local
		var sent, replies []kernel.Sent
		switch s.call {
		case start, wake:
			next, sent = program.Start(at)
		case timeout:
			next, sent = program.Timeout(at, next)
		case restart:
			next, sent = program.Restart(at, next)
		default:
		}
		woke := next
		if s.call == receive || s.call == wake {
			next, replies = program.Receive(at, next, g.sys.Instance().Network.Link(s.link).ToPort, s.input)
		}
		output := g.sent(append(sent, replies...), r)
		if s.call == wake {
			output = awakening{woke, output}
		}
		add("", next, output)
		if shows {
			add("asleep", next, nil)
			shows = false
		}
	}
}

// awakening is the output of a step that wakes a node: the state that Start gave, and all that was sent.
type awakening struct{ state, sent any }

// checked is what a condition says of some views.
type checked struct {
	holds bool
	reads judge.Reads
}

// check asks a condition about the views of the nodes that run. The places left over go to crashed nodes, which a
// condition that only counts cannot see.
func (g *group) check(s situation) checked {
	n := g.sys.Instance().Network.Size()
	scene := judge.Scene{Instance: g.sys.Instance(), Views: unlist(s.local), Shared: s.input}
	for scene.Health = make([]kernel.Health, len(scene.Views)); len(scene.Views) < n; {
		scene.Views, scene.Health = append(scene.Views, nil), append(scene.Health, kernel.Crashed)
	}
	holds := s.condition.Check(&scene) == nil
	return checked{holds, scene.Reads}
}
