// Ewd998 checks Safra's termination detection on a ring of three, and prints the result as JSON. The model is a port of
// the TLA+ specification EWD998, by Markus Kuppe and Stephan Merz, in github.com/tlaplus/Examples. As in any first port,
// the whole state is one value.
//
//	ewd998 [-plain] [-workers K] [-limit K]
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"

	"github.com/recount-checker/recount/explorer"
)

func main() {
	var c constraint
	flag.IntVar(&c.limit, "limit", 3, "the largest counter, and the most messages on their way to one node")
	plain := flag.Bool("plain", false, "search with a Go map, and not with recount")
	workers := flag.Int("workers", 1, "how many workers recount has")
	flag.Parse()
	var result *explorer.Result
	var err error
	if *plain {
		result, err = plainSearch(c)
	} else {
		result, err = explorer.Check(context.Background(), specification(c), explorer.Options{Workers: *workers})
	}
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(result)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "ewd998:", err)
		os.Exit(1)
	}
}

// plainSearch is the breadth-first search that a user could write instead. It keeps no parents, and so gives no trace.
func plainSearch(c constraint) (*explorer.Result, error) {
	seen := map[state]struct{}{}
	var level, next []state
	visit := func(_ string, s state) {
		if !c.allows(s) {
			return
		}
		before := len(seen)
		if seen[s] = struct{}{}; len(seen) > before {
			next = append(next, s)
		}
	}
	// The digits of a number are the choices of one start.
	for digits := range nodes << (2 * nodes) {
		visit("", start(func(among int) (choice int) {
			digits, choice = digits/among, digits%among
			return choice
		}))
	}
	for len(next) > 0 {
		level, next = next, level[:0]
		for _, s := range level {
			if !detectsSoundly(s) {
				return nil, fmt.Errorf("termination is detected wrongly in %+v", s)
			}
			safra{}.SharedMoves(s, visit)
		}
	}
	return &explorer.Result{Verdict: explorer.Holds, Sizes: []explorer.SizeResult{{States: uint64(len(seen))}}}, nil
}
