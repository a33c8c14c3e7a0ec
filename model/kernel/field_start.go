package kernel

import (
	"fmt"
	"iter"
	"slices"
)

// readGiven finds each given export among the node's arbitrary ones, so a given start is always one of StartAny.
func (r *FieldRules) readGiven() error {
	if r.program.Start != StartGiven {
		return nil
	}
	if len(r.program.Given) != len(r.sites) {
		return fmt.Errorf("the start lists %d exports for %d nodes", len(r.program.Given), len(r.sites))
	}
	r.given = make([]Value, len(r.sites))
	for position := range r.sites {
		if text := r.program.Given[r.sites[position].Rank-1]; text != "*" {
			var err error
			if r.given[position], err = r.arbitraryNamed(&r.sites[position], text); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *FieldRules) arbitraryNamed(site *FieldSite, text string) (Value, error) {
	const mostTried = 1 << 20
	tried, example := 0, ""
	for coins := range AllCoins() {
		export := r.program.Arbitrary(site, coins)
		if example = fmt.Sprint(export); example == text {
			return export, nil
		}
		if tried++; tried == mostTried {
			return nil, fmt.Errorf("the start gives node %d the export %q, which is not among the first %d that it can have",
				site.UID, text, mostTried)
		}
	}
	return nil, fmt.Errorf("the start gives node %d the export %q, which it cannot have: one that it can is %q",
		site.UID, text, example)
}

// First returns a node's export at the start. It does not depend on the other nodes' coins.
func (r *FieldRules) First(position int, coins *Coins) Value {
	switch start := r.program.Start; {
	case start == StartGiven && r.given[position] != nil:
		return r.given[position]
	case start == StartGiven || start == StartAny:
		coins.callStart = len(coins.flipped)
		return r.program.Arbitrary(&r.sites[position], coins)
	default:
		return r.program.Clean(&r.sites[position])
	}
}

// Starts lists the start actions. Each one's Links are missing at first.
func (r *FieldRules) Starts() []Action {
	var starts []Action
	if r.program.Start == StartJoin {
		for _, links := range r.cuts() {
			starts = append(starts, Action{Verb: Start, Links: links})
		}
	}
	if starts == nil {
		return []Action{{Verb: Start}}
	}
	return starts
}

func (r *FieldRules) starts() iter.Seq[Action] { return slices.Values(r.Starts()) }

func (r *FieldRules) start(a Action, coins *Coins) (*State, []Sent, bool) {
	if !slices.ContainsFunc(r.Starts(), a.Equal) {
		return nil, nil, false
	}
	s := newState(len(r.sites), func(position int) Value { return r.First(position, coins) })
	s.Shared, s.Severed = r.first, a.Links
	return s, nil, true
}
