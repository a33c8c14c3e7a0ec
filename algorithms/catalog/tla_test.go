package catalog_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/recount-checker/recount/algorithms/twophasecommit"
	"github.com/recount-checker/recount/explorer"
	"github.com/recount-checker/recount/explorer/checktest"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

// These machines model three specifications of the TLA+ Examples collection, whose distinct states TLC has counted.

func assertStates(t *testing.T, s spec.Spec, want uint64) {
	t.Helper()
	result := checktest.Holds(t, s, checktest.Sizes(3, 3), sorted, checktest.Reduce(explorer.ReduceNone))
	assert.Equal(t, []uint64{want}, states(result))
}

// tCommit is TCommit. The shared value counts the managers in each phase, which the guards ask about.
type tCommit struct{}

type (
	phase  = twophasecommit.Phase
	census [4]int
)

func (tCommit) Knows() model.Knowledge                   { return model.KnowsNothing }
func (tCommit) StartShared(n int, _ model.Coin) census   { return census{twophasecommit.Working: n} }
func (tCommit) Start(model.Node) phase                   { return twophasecommit.Working }
func (tCommit) SharedMoves(census, func(string, census)) {}

func (tCommit) Moves(own phase, all census, offer func(string, phase, census)) {
	move := func(to phase, enabled bool) {
		if next := all; enabled {
			next[own]--
			next[to]++
			offer(to.String(), to, next)
		}
	}
	move(twophasecommit.Prepared, own == twophasecommit.Working)
	move(twophasecommit.Committed, own == twophasecommit.Prepared && all[twophasecommit.Working]+all[twophasecommit.Aborted] == 0)
	move(twophasecommit.Aborted, own <= twophasecommit.Prepared && all[twophasecommit.Committed] == 0)
}

func TestTCommitHasTheStatesThatTLCFinds(t *testing.T) {
	decision := func(p phase) (phase, bool) { return p, p >= twophasecommit.Committed }
	assertStates(t, spec.Machine("tcommit", tCommit{}, properties.Agreement(decision)), 34)
}

// changRoberts is ChangRoberts: any nodes initiate, and the smallest of them wins. The shared value is each node's mail.
type changRoberts struct{}

type mailboxes [3]model.Set[model.UID]

type ringNode struct {
	UID              model.UID
	Initiator, Begun bool
	Status           model.Status
}

func (changRoberts) Knows() model.Knowledge                         { return model.KnowsUID }
func (changRoberts) StartShared(int, model.Coin) mailboxes          { return mailboxes{} }
func (changRoberts) SharedMoves(mailboxes, func(string, mailboxes)) {}

func (changRoberts) Start(n model.Node) ringNode {
	if n.Choose(2) == 0 {
		return ringNode{UID: n.UID(), Status: model.Follower}
	}
	return ringNode{UID: n.UID(), Initiator: true}
}

func (changRoberts) Moves(s ringNode, mail mailboxes, offer func(string, ringNode, mailboxes)) {
	here, onward := s.UID-1, int(s.UID)%len(mail)
	if !s.Begun {
		if s.Begun = true; s.Initiator {
			mail[onward] = mail[onward].With(s.UID)
		}
		offer("begin", s, mail)
		return
	}
	for got := range mail[here].All() {
		next, after := s, mail
		after[here] = after[here].Without(got)
		if s.Status == model.Follower || got < s.UID {
			next.Status, after[onward] = model.Follower, after[onward].With(got)
		} else if got == s.UID {
			next.Status = model.Leader
		}
		offer("receive", next, after)
	}
}

func TestChangRobertsHasTheStatesThatTLCFinds(t *testing.T) {
	status := func(s ringNode) model.Status { return s.Status }
	initiated := properties.Some(func(s ringNode) bool { return s.Initiator })
	assertStates(t, spec.Machine("chang-roberts", changRoberts{},
		properties.UniqueLeader(status), properties.LeadsTo("elects", initiated, properties.OneLeader(status)),
	), 137)
}

// ewd840 is EWD840, Dijkstra's detection of termination. A message changes two nodes at once, so all is shared.
type ewd840 struct {
	model.NoComponents[probedRing]
	neverBlackens bool
}

type probedRing struct {
	Active, Black [3]bool
	Token         int
	TokenBlack    bool
}

func (ewd840) StartShared(_ int, coin model.Coin) probedRing {
	r := probedRing{Token: coin.Choose(3), TokenBlack: true}
	for i := range r.Active {
		r.Active[i], r.Black[i] = coin.Choose(2) == 1, coin.Choose(2) == 1
	}
	return r
}

func (m ewd840) SharedMoves(r probedRing, offer func(string, probedRing)) {
	at, passed := r.Token, r
	stained := r.TokenBlack || r.Black[at]
	passed.Token, passed.TokenBlack, passed.Black[at] = (at+2)%3, stained && at != 0, false
	if stained || at != 0 && !r.Active[at] {
		offer("pass", passed)
	}
	for from, active := range r.Active {
		if !active {
			continue
		}
		for to := range r.Active {
			next := r
			next.Active[to] = to != from // Choosing itself stands for falling idle.
			next.Black[from] = r.Black[from] || to > from && !m.neverBlackens
			offer("work", next)
		}
	}
}

func TestEWD840HasTheStatesThatTLCFinds(t *testing.T) {
	detected := properties.Shared(func(r probedRing) bool { return r.Token == 0 && !r.TokenBlack && !r.Black[0] && !r.Active[0] })
	idle := properties.Shared(func(r probedRing) bool { return r.Active == [3]bool{} })
	sound := properties.Invariant("sound", idle).Given(detected)
	assertStates(t, spec.Machine("ewd840", ewd840{}, sound, properties.LeadsTo("detects", idle, detected)), 302)
	checktest.Violates(t, spec.Machine("ewd840", ewd840{neverBlackens: true}, sound), "sound")
}
