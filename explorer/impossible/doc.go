// Package impossible shows that symmetry prevents leader election, for whole classes of algorithms at once.
//
// [Automata] tries every deterministic anonymous algorithm of a given size and counts how each fails. [ByViews] decides
// the question for algorithms of every size, from which nodes can be told apart. Each can answer that election is
// possible: then it gives an automaton that elects, or the nodes that could be elected.
package impossible
