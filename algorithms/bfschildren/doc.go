// Package bfschildren is breadth-first search with child pointers and termination, on a synchronous graph or digraph.
//
// The tree is that of bfs, but a node does not search its parent. It sends it "done" instead, once it has heard from every
// neighbour. Exactly one message crosses each edge each way, so a node's children are those that sent it "done", and the
// root knows that the tree is complete when it has heard from all its own neighbours.
//
// On a strongly connected digraph no link need lead back. A node there searches every port, and each search gets one
// answer, which is flooded: at once from a node that has another parent, and from a child when its subtree is complete.
// That takes O(D²) rounds.
//
// Nodes know their UID, whether they are the root, and whether links run one way. By default it is checked on every
// connected graph of 1 to 5 nodes. For digraphs, add --topology strongly-connected --n 1..4.
//
// Source: Lynch, "Distributed Algorithms", 1996, section 4.2.
package bfschildren
