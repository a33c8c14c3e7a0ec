package simulate

import (
	"slices"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
)

// Choice is one step's action and coins, without its result.
type Choice struct {
	Action kernel.Action
	Coins  []int
	// place is where the action's message stood in its channel, for when that message no longer exists.
	place int
}

// Script returns the choices of a run, the start first.
func Script(run kernel.Run) []Choice {
	script := make([]Choice, len(run.Steps))
	for i, step := range run.Steps {
		script[i] = Choice{Action: step.Action, Coins: step.Coins}
		if step.Action.Message != nil {
			script[i].place = slices.Index(run.Steps[i-1].State.Channels[step.Action.Link], step.Action.Message)
		}
	}
	return script
}

// Follow takes a script as nearly as it can, skipping what is not enabled. With a schedule, it then goes on to an end.
func (w *Walker) Follow(script []Choice, then *Schedule) (*Walk, error) {
	walk := new(Walk)
	var err error
	for i := 0; i < len(script) && err == nil && !walk.Run.Lasso; i++ {
		var moved bool
		if moved, err = w.attempt(walk, script[i]); !moved && len(walk.Run.Steps) == 0 {
			break
		}
	}
	if err == nil && then != nil {
		err = w.finish(walk, then)
	}
	return w.conclude(walk, err)
}

func (w *Walker) attempt(walk *Walk, choice Choice) (bool, error) {
	action, flips := choice.Action, 0
	coin := func(sides int) int {
		if flips++; flips > len(choice.Coins) {
			return 0
		}
		return min(choice.Coins[flips-1], sides-1)
	}
	if action.Message != nil {
		channel := walk.Run.Last().Channels[action.Link]
		if len(channel) == 0 {
			return false, nil
		}
		if !w.System.Rules().Unordered || !slices.Contains(channel, action.Message) {
			action.Message = channel[min(choice.place, len(channel)-1)]
		}
	}
	moved, err := w.try(walk, action, coin)
	switch flips = 0; {
	case moved || err != nil:
	case walk.last() == nil:
		return w.keep(walk)(w.System.Begin(func(int) int { return 0 }, coin))
	case w.rounds:
		return w.try(walk, kernel.Action{Verb: action.Verb}, coin)
	}
	return moved, err
}

// Translate carries a script over to another network, in which node i is at position[i], or gone if that is negative.
// It drops the choices that have no counterpart.
func Translate(script []Choice, from, to *model.Network, position []int) []Choice {
	link := make([]int, len(from.Links()))
	for i, l := range from.Links() {
		link[i] = counterpart(l, to, position)
	}
	var translated []Choice
	for _, choice := range script {
		a := &choice.Action
		a.Nodes, a.Links = renumber(a.Nodes, position), renumber(a.Links, link)
		a.Crashing, a.Restarting = renumber(a.Crashing, position), renumber(a.Restarting, position)
		a.Unsent, a.Lost = renumber(a.Unsent, link), renumber(a.Lost, link)
		switch {
		case a.Message != nil:
			if a.Link = link[a.Link]; a.Link < 0 {
				continue
			}
			if a.Verb == kernel.Deliver {
				a.Node = to.Link(a.Link).To
			}
		case a.Verb == kernel.Start, a.Verb == kernel.Round:
			choice.Coins = survivingCoins(choice.Coins, position, to.Size())
		case a.Node >= 0 && len(choice.Action.Links) == 0 && a.Verb != kernel.Partition && a.Verb != kernel.Heal:
			if a.Node = position[a.Node]; a.Node < 0 {
				continue
			}
		}
		translated = append(translated, choice)
	}
	return translated
}

// counterpart finds the link between the same nodes. A ring closes over a gap, so there the port decides.
func counterpart(l model.Link, in *model.Network, position []int) int {
	if position[l.From] < 0 {
		return -1
	}
	for _, index := range in.Out(position[l.From]) {
		if other := in.Link(index); in.IsRing() && other.FromPort == l.FromPort || !in.IsRing() && other.To == position[l.To] {
			return index
		}
	}
	return -1
}

func renumber(items, number []int) []int {
	var kept []int
	for _, item := range items {
		if number[item] >= 0 {
			kept = append(kept, number[item])
		}
	}
	slices.Sort(kept)
	return slices.Compact(kept)
}

// survivingCoins moves each node's coins with it, in the usual case that all nodes flip equally many.
func survivingCoins(coins, position []int, size int) []int {
	if len(coins)%len(position) != 0 {
		return coins
	}
	each := len(coins) / len(position)
	moved := make([]int, each*size)
	for node, to := range position {
		if to >= 0 {
			copy(moved[to*each:], coins[node*each:(node+1)*each])
		}
	}
	return moved
}
