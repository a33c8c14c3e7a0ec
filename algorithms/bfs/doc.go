// Package bfs is breadth-first search from a root, on a synchronous, strongly connected network.
//
// The root starts marked. A node sends its UID on every port in the round after it is marked. An unmarked node that
// receives anything is marked, and takes the smallest sender as its parent. A node d hops from the root is thus marked in
// round d. Nobody learns when the tree is complete.
//
// Nodes know their UID and whether they are the root. By default it is checked on every connected graph of 1 to 6 nodes,
// with the least UID as the root.
//
// Source: Lynch, "Distributed Algorithms", 1996, section 4.2.
package bfs
