// Package bfschildren is breadth-first search with child pointers and termination, on a synchronous connected graph.
//
// The tree is that of bfs, but a node does not search its parent. It sends it "done" instead, once it has heard from every
// neighbour. Exactly one message crosses each edge each way, so a node's children are those that sent it "done", and the
// root knows that the tree is complete when it has heard from all its own neighbours.
//
// Nodes know their UID and whether they are the root. By default it is checked on every connected graph of 1 to 5 nodes,
// with the least UID as the root.
//
// Source: Lynch, "Distributed Algorithms", 1996, section 4.2.
package bfschildren
