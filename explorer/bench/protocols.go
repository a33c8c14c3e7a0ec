//go:build linux

package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/recount-checker/recount/explorer"
)

// raftScope is a size of the users' Raft, and of its twins.
type raftScope struct{ n, terms, log int }

func (s raftScope) String() string {
	return fmt.Sprintf("raft --n %d --param terms=%d --param log=%d", s.n, s.terms, s.log)
}

func (s raftScope) job(states uint64, reduce bool) peerJob {
	return peerJob{model: "raft-log", n: s.n, constants: map[string]int{"T": s.terms, "L": s.log}, wide: true,
		states: states, threads: 1, reduce: reduce}
}

// raft shows how far the reductions carry on a model that was not written for the engine.
func (b *bench) raft() error {
	if !b.hasUsers("the tables of Raft") {
		return nil
	}
	// A second entry brings in refusals and repairs of a log. Rumur is the best peer, and stores room states of the largest scope.
	unreduced, largest, room := raftScope{3, 3, 2}, raftScope{3, 4, 2}, uint64(11_316_418)
	reach := []string{raftScope{3, 5, 2}.String(), raftScope{5, 3, 1}.String()}
	if b.small {
		unreduced, largest, room = raftScope{3, 2, 2}, raftScope{3, 3, 1}, 1<<17
		reach = []string{raftScope{3, 3, 2}.String(), raftScope{5, 1, 1}.String()}
	}
	if err := b.proofs("The users' Raft, with default flags on one worker", b.users, 1, reach...); err != nil {
		return err
	}

	header("The users' Raft beside the peers, on one core", besideColumns...)
	plain, err := b.check(b.users, 1, unreduced.String()+" --reduce none")
	if err != nil {
		return err
	}
	spin, spinErr := b.spin(unreduced.job(plain.states, false))
	rumur, rumurErr := b.rumur(unreduced.job(plain.states, false))
	if err = errors.Join(spinErr, rumurErr); err != nil {
		return err
	}
	if spin.states != plain.states || rumur.states != plain.states {
		return fmt.Errorf("%s: the state counts differ: recount %d, Spin %d, Rumur %d", unreduced, plain.states, spin.states, rumur.states)
	}
	beside(fmt.Sprintf("`%s --reduce none`", unreduced), plain, "Spin", spin)
	beside(fmt.Sprintf("`%s --reduce none`", unreduced), plain, "Rumur", rumur)
	ours, ourErr := b.check(b.users, 1, largest.String())
	theirs, theirErr := b.rumur(largest.job(room, true))
	if err = errors.Join(ourErr, theirErr); err != nil {
		return err
	}
	beside(fmt.Sprintf("`%s`", largest), ours, "Rumur, symmetry", theirs)
	return nil
}

// libraries checks real code.
func (b *bench) libraries() error {
	program, err := b.buildMain(filepath.Join(b.checkout, "cmd/libraries"))
	if err != nil {
		return err
	}
	return b.proofs("Real libraries, on two workers", program, 2, fmt.Sprint("etcd-raft --param terms=", b.size(4, 2)))
}

// proofs prints a table of checks that should hold, though they may run out of time.
func (b *bench) proofs(title, program string, workers int, checks ...string) error {
	header(title, "Check", "Verdict", "States", "recount")
	for _, arguments := range checks {
		m, err := b.checkWithin(patience, program, workers, arguments)
		if err != nil {
			return err
		}
		if m.verdict == explorer.Violated {
			return fmt.Errorf("%s should hold:\n%s", arguments, m.output)
		}
		fmt.Printf("| `%s` | %s | %s | %s |\n", arguments, m.verdict, count(m.states), m)
	}
	return nil
}

// ewd998States is what TLC counts for EWD998Small.cfg, which has three nodes and the state constraint.
const ewd998States = 1_520_618

// oneValue sets a model with no parts for the engine to exploit beside the search that a user could write instead.
func (b *bench) oneValue() error {
	program, err := b.buildMain(filepath.Join(b.checkout, "explorer/bench/ewd998"))
	if err != nil {
		return err
	}
	limit := fmt.Sprint("-limit=", b.size(3, 1))
	ours, ourErr := b.search(program, limit)
	two, twoErr := b.search(program, limit, "-workers=2")
	plain, plainErr := b.search(program, limit, "-plain")
	if err = errors.Join(ourErr, twoErr, plainErr); err != nil {
		return err
	}
	if ours.verdict != explorer.Holds {
		return fmt.Errorf("EWD998 should hold:\n%s", ours.output)
	}
	if ours.states != plain.states || two.states != plain.states || !b.small && ours.states != ewd998States {
		return fmt.Errorf("EWD998: the state counts differ: recount %d, the map %d, TLC %d at full size", ours.states, plain.states, ewd998States)
	}
	header("A model that is one value", "Search", "States", "Time and memory", "Bytes a state", "Time over the map's")
	for i, m := range []measurement{plain, ours, two} {
		fmt.Printf("| %s | %s | %s | %.0f | %.2f× |\n", []string{"A Go map", "recount, 1 worker", "recount, 2 workers"}[i],
			count(m.states), m, m.bytesPerState(), m.seconds/plain.seconds)
	}
	return nil
}
