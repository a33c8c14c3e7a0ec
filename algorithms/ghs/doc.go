// Package ghs is the minimum spanning tree of Gallager, Humblet and Spira, on a synchronous connected graph of known size.
//
// Every node starts as the head of its own component. In a level of 3n+2 rounds, each component finds its least edge into
// another and merges along it, so their number at least halves. The last one finds no such edge, and its head becomes
// leader. Edges of equal weight are ordered by the UIDs of their ends, without which merges could close a cycle.
//
// Nodes know their UID, n and their edges' weights. The parameter tree=max negates the weights, to build the maximum
// spanning tree. By default it is checked on every connected graph of 1 to 5 nodes.
//
// Source: Gallager, Humblet and Spira, "A Distributed Algorithm for Minimum-Weight Spanning Trees", 1983; Lynch,
// "Distributed Algorithms", 1996, section 4.4.
package ghs
