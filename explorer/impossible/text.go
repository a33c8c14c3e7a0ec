package impossible

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
)

// short writes a count exactly unless it is too long to read.
func short(count *big.Int) string {
	const longest = 24
	digits := count.String()
	if len(digits) <= longest {
		return digits
	}
	return fmt.Sprintf("about %c.%se%d", digits[0], digits[1:3], len(digits)-1)
}

func writeTable(text *strings.Builder, rows []string) {
	table := tabwriter.NewWriter(text, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(table, strings.Join(rows, "\t\n"), "\t\n")
	_ = table.Flush() // A strings.Builder cannot fail.
}

// String returns the result as a report for people.
func (r *AutomataResult) String() string {
	var text strings.Builder
	verdict := "possible: some"
	if r.Impossible {
		verdict = "impossible: no"
	}
	fmt.Fprintf(&text, "%s automaton elects one leader (states: %d, message values: %d)\nscope: %s\n\n",
		verdict, r.States, r.Messages, r.Scope)
	rows := []string{"n\tnetworks\tautomata\telect nobody\telect several\tsucceed"}
	for _, s := range r.Sizes {
		rows = append(rows, fmt.Sprintf("%d\t%d\t%s\t%s\t%s\t%s",
			s.N, s.Networks, short(s.Automata), short(s.ElectNobody), short(s.ElectSeveral), short(s.Succeed)))
	}
	writeTable(&text, rows)
	if i := slices.IndexFunc(r.Sizes, func(s AutomataSize) bool { return s.Witness != nil }); i >= 0 {
		fmt.Fprintf(&text, "\nOne that succeeds at n=%d:\n%s", r.Sizes[i].N, r.Sizes[i].Witness)
	}
	return text.String()
}

// String returns the automaton's rules and its run, with leaders starred.
func (w *Witness) String() string {
	var text strings.Builder
	value := func(message int) string {
		if message == 0 {
			return "nothing"
		}
		return strconv.Itoa(message)
	}
	fmt.Fprintf(&text, "  neighbours by port: %s\n", w.Network)
	for _, rule := range w.Send {
		fmt.Fprintf(&text, "  state %d sends %s on port %d\n", rule.State, value(rule.Message), rule.Port)
	}
	for _, rule := range w.Step {
		received := abridge(rule.Received, ", ", func(port int) string { return value(rule.Received[port]) })
		fmt.Fprintf(&text, "  state %d on receiving (%s) goes to %d\n", rule.State, received, rule.Next)
	}
	fmt.Fprintf(&text, "  leader states: %v\n", w.Leaders)
	for round, states := range w.Run {
		fmt.Fprintf(&text, "  round %d: %s\n", round, abridge(states, " ", func(node int) string {
			if slices.Contains(w.Leaders, states[node]) {
				return strconv.Itoa(states[node]) + "*"
			}
			return strconv.Itoa(states[node])
		}))
	}
	fmt.Fprintf(&text, "  and so on from round %d for ever\n", w.LoopStart)
	return text.String()
}

// String returns the result as a report for people.
func (r *ViewsResult) String() string {
	var text strings.Builder
	verdict := "possible: in some case a"
	if r.Impossible {
		verdict = "impossible: in every case no"
	}
	fmt.Fprintf(&text, "%s deterministic anonymous algorithm can elect a leader\nscope: %s\n\n", verdict, r.Scope)
	rows := []string{"n\tcases\timpossible\tpossible"}
	for _, s := range r.Sizes {
		rows = append(rows, fmt.Sprintf("%d\t%s\t%s\t%s", s.N, short(s.Cases), short(s.Impossible), short(s.Possible)))
	}
	writeTable(&text, rows)
	for _, s := range r.Sizes {
		if s.FirstImpossible != nil {
			fmt.Fprintf(&text, "\nImpossible at n=%d, since every node has a twin:\n%s", s.N, s.FirstImpossible)
		}
		if s.FirstPossible != nil {
			fmt.Fprintf(&text, "\nPossible at n=%d, since a node that is alone in its class can lead:\n%s",
				s.N, s.FirstPossible)
		}
	}
	return text.String()
}

// String returns the ports and the classes.
func (c *Case) String() string {
	return fmt.Sprintf("  neighbours by port: %s\n  classes of nodes that cannot be told apart: %s\n",
		c.Network, abridge(c.Classes, " ", func(i int) string { return c.list(c.Classes[i]) }))
}
