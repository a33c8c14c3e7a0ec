package main

import (
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

const nodes = 3

// Colours are strings, as they are in TLA+.
const white, black = "white", "black"

type token struct {
	Pos, Q int
	Color  string
}

// state has one field for each variable of the specification.
type state struct {
	Active [nodes]bool
	Color  [nodes]string
	// Counter is what a node has sent less what it has received, and Pending what is on its way to it.
	Counter, Pending [nodes]int
	Token            token
}

// start is the initial state that choose selects: any activity, any colours, and a black token anywhere.
func start(choose func(among int) int) (s state) {
	for i := range nodes {
		s.Active[i] = choose(2) == 1
		s.Color[i] = [...]string{white, black}[choose(2)]
	}
	s.Token = token{Pos: choose(nodes), Color: black}
	return s
}

type safra struct{ model.NoComponents[state] }

func (safra) StartShared(_ int, coin model.Coin) state { return start(coin.Choose) }

func (safra) SharedMoves(s state, offer func(string, state)) {
	if s.Token.Pos == 0 && (s.Token.Color == black || s.Color[0] == black || s.Counter[0]+s.Token.Q > 0) {
		next := s
		next.Token, next.Color[0] = token{Pos: nodes - 1, Color: white}, white
		offer("initiate-probe", next)
	}
	if i := s.Token.Pos; i > 0 && !s.Active[i] {
		next := s
		next.Token.Pos, next.Token.Q, next.Color[i] = i-1, s.Token.Q+s.Counter[i], white
		if s.Color[i] == black {
			next.Token.Color = black
		}
		offer("pass-token", next)
	}
	for i := range nodes {
		for j := range nodes {
			if s.Active[i] && j != i {
				next := s
				next.Counter[i]++
				next.Pending[j]++
				offer("send", next)
			}
		}
		if s.Pending[i] > 0 {
			next := s
			next.Counter[i]--
			next.Pending[i]--
			next.Active[i], next.Color[i] = true, black
			offer("receive", next)
		}
		if s.Active[i] {
			next := s
			next.Active[i] = false
			offer("deactivate", next)
		}
	}
}

// constraint is the specification's state constraint when limit is 3.
type constraint struct{ limit int }

func (c constraint) allows(s state) bool {
	for i := range nodes {
		if s.Counter[i] > c.limit || s.Pending[i] > c.limit {
			return false
		}
	}
	return s.Token.Q <= nodes*c.limit
}

// detectsSoundly says that node 0 concludes only once all nodes are passive and no message is on its way.
func detectsSoundly(s state) bool {
	detected := s.Token == token{Q: -s.Counter[0], Color: white} && s.Color[0] == white && !s.Active[0]
	return !detected || s.Active == [nodes]bool{} && s.Pending == [nodes]int{}
}

func specification(c constraint) spec.Spec {
	return spec.Machine("ewd998", safra{}, properties.Invariant("termination-detection", properties.Shared(detectsSoundly))).
		With(spec.BoundShared("the state constraint", c.allows)).Default(spec.Sizes(1, 1))
}
