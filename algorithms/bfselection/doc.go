// Package bfselection is an election on a synchronous graph or digraph whose nodes know neither n nor the diameter.
//
// Every node roots its own bfs-children, all at once, and each "done" carries the largest UID in the sender's subtree.
// When its own tree is complete a node knows the largest UID of all, and so whether it is leader. It goes on serving the
// other trees. All items for one port in one round travel as one message.
//
// On a strongly connected digraph the answers are flooded, as in bfs-children, and it takes O(D²) rounds.
//
// Nodes know their UID, and whether links run one way. By default it is checked on every connected graph of 1 to 5 nodes.
// For digraphs, add --topology strongly-connected --n 1..4.
//
// Source: Lynch, "Distributed Algorithms", 1996, section 4.2.
package bfselection
