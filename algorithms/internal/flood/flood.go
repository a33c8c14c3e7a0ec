// Package flood carries the answers of a breadth-first search against the direction of the links, as Lynch's section 4.2
// does on a strongly connected digraph: every node passes each answer on once, so it arrives within D rounds.
package flood

import "github.com/recount-checker/recount/model"

// Answer is the one reply to a search that crossed a link. A node that has a parent already gives it at once, and a
// child once its own subtree is complete.
type Answer struct {
	// Root names the tree, where there are several.
	Root     model.UID
	From, To model.UID
	// In is the port at which the search arrived, which tells parallel links apart.
	In    model.Port
	Child bool
	// Largest is the largest UID in a child's subtree, where that is wanted.
	Largest model.UID
}

// Relay is the answers that a node has met.
type Relay struct {
	Seen model.Seq[Answer]
	// Fresh are those that it sends on every port in the next round.
	Fresh model.Seq[Answer]
}

// Sent returns the relay after a round's sending.
func (r Relay) Sent() Relay { return Relay{Seen: r.Seen} }

// Add takes in an answer, and reports whether it is new.
func (r *Relay) Add(a Answer) bool {
	if r.Seen.Has(a) {
		return false
	}
	r.Seen, r.Fresh = r.Seen.Append(a), r.Fresh.Append(a)
	return true
}

// Rounds bounds a search of a given depth. The last search is sent in round depth+1. Its answer, and then the reports of
// each level in turn, take at most D rounds each, and the last node to hear passes the last report on.
func Rounds(depth, diameter int) int { return (depth+1)*(diameter+1) + 1 }
