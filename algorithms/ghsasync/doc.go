// Package ghsasync is the minimum spanning tree of Gallager, Humblet and Spira, on an asynchronous connected graph.
//
// Every node starts as a fragment of level 0. A fragment finds its least outgoing edge and asks to connect over it. Two
// fragments of one level that chose the same edge merge into one of the next level, named after that edge, its core. One
// of a lower level is absorbed. A message that comes too early for the receiver's level is put off. The last fragment finds
// no outgoing edge, and the end of its core with the larger UID becomes leader.
//
// Nodes know their edges' weights, and their own and their neighbours' UIDs, which order edges of equal weight. Channels
// must be FIFO, and neither lose nor duplicate a message. By default it is checked on every connected graph of 1 to 4
// nodes, with unit weights; ask for all weights to cover every order of the edges. It takes 5 nodes to
// send a change-root.
//
// Source: Gallager, Humblet and Spira, "A Distributed Algorithm for Minimum-Weight Spanning Trees", 1983.
package ghsasync
