//go:build linux

package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/recount-checker/recount/explorer"
)

// usersChecks are checks of the users' models. The first is the smallest.
var usersChecks = []string{
	"raft", "abd", "abd-async", "abd-observed",
	"raft --param terms=4", "raft --param terms=4 --param bug=1", "raft --param terms=5", "raft --param terms=4 --param log=2",
	"abd-observed --param c2=rr", "abd-observed --param c1=wr --param c2=wr", "abd --param writeback=0 --param c2=rr",
}

// The default may take slowdown times as long as no reduction, plus grace seconds.
const slowdown, grace = 1.3, 0.1

// pair is one check, with the default reductions and with none.
type pair struct {
	arguments  string
	auto, none measurement
}

// share is the part of its allowance that the default took.
func (p pair) share() float64 { return p.auto.seconds / (slowdown*p.none.seconds + grace) }

func (p pair) within() bool { return p.auto.verdict != explorer.Inconclusive && p.share() <= 1 }

// defaults shows whether choosing and applying reductions ever costs more than it saves.
func (b *bench) defaults() error {
	entries, hunted, err := b.catalogue()
	if err != nil {
		return err
	}
	var users []pair
	if b.hasUsers("the default on the users' models") {
		if users, err = b.pairs(b.users, usersChecks[:b.size(len(usersChecks), 1)]); err != nil {
			return err
		}
	}
	catalogue, err := b.pairs(b.recount, entries[:b.size(len(entries), 8)])
	if err != nil {
		return err
	}
	slices.SortStableFunc(catalogue, func(p, q pair) int { return cmp.Compare(q.share(), p.share()) })
	header("The default beside no reduction, on one worker", "Check", "Default", "States", "`--reduce none`", "States", "Within")
	const worst = 5
	rows := func(source string, pairs []pair, shown int) (within int) {
		for i, p := range pairs {
			if p.within() {
				within++
			}
			if i < shown || !p.within() {
				fmt.Printf("| %s `%s` | %s | %s | %s | %s | %s |\n", source, p.arguments,
					p.auto, count(p.auto.states), p.none, count(p.none.states), met(p.within()))
			}
		}
		return within
	}
	usersWithin, catalogueWithin := rows("users'", users, len(users)), rows("catalogue's", catalogue, worst)
	fmt.Printf("\nWithin %v times plus %v s: %d of %d checks of the users' models, and %d of %d catalogue entries, whose worst are shown.\n",
		slowdown, grace, usersWithin, len(users), catalogueWithin, len(catalogue))
	fmt.Printf("Left out, as too deep for `check`: %s.\n", strings.Join(hunted, ", "))
	return nil
}

func met(target bool) string { return map[bool]string{true: "yes", false: "NO"}[target] }

// catalogue lists the algorithms and broken variants that a check decides, and those that take a hunt.
func (b *bench) catalogue() (checked, hunted []string, err error) {
	list, err := b.once(b.recount, "list", "--json")
	if err != nil {
		return nil, nil, err
	}
	var entries []struct {
		Name             string
		Variants, Hunted []string
	}
	err = json.Unmarshal(list.output, &entries)
	for _, e := range entries {
		checked, hunted = append(append(checked, e.Name), e.Variants...), append(hunted, e.Hunted...)
	}
	return slices.DeleteFunc(checked, func(name string) bool { return slices.Contains(hunted, name) }), hunted, err
}

func (b *bench) pairs(program string, checks []string) (pairs []pair, err error) {
	for _, arguments := range checks {
		p, err := b.pair(program, arguments)
		if err != nil {
			return nil, err
		}
		// The allowance is no wider than the noise of one run, so a miss is run again, and each side keeps its faster time.
		if !p.within() && p.auto.verdict != explorer.Inconclusive {
			again, err := b.pair(program, arguments)
			if err != nil {
				return nil, err
			}
			p.auto.seconds, p.none.seconds = min(p.auto.seconds, again.auto.seconds), min(p.none.seconds, again.none.seconds)
		}
		pairs = append(pairs, p)
	}
	return pairs, nil
}

// pair stops the search without reductions once it has lost clearly.
func (b *bench) pair(program, arguments string) (p pair, err error) {
	p.arguments = arguments
	if p.auto, err = b.checkWithin(patience, program, 1, arguments); err != nil {
		return p, err
	}
	if p.none, err = b.checkWithin(min(patience, 2*p.auto.seconds+grace), program, 1, arguments+" --reduce none"); err != nil {
		return p, err
	}
	if p.auto.verdict != p.none.verdict && p.auto.verdict != explorer.Inconclusive && p.none.verdict != explorer.Inconclusive {
		return p, fmt.Errorf("%s: the verdicts differ: %s by default, %s with no reduction", arguments, p.auto.verdict, p.none.verdict)
	}
	return p, nil
}
