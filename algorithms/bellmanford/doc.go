// Package bellmanford is the Bellman-Ford algorithm for shortest paths from a root, on a synchronous connected graph.
//
// For n-1 rounds every node that has a distance sends it on every port. A node adopts the least offer, the sender's
// distance plus the edge's weight, if it beats its own, and takes the sender as its parent. After round r a node holds the
// weight of the lightest path of at most r edges, and no shortest path has more than n-1.
//
// Nodes know their UID, n, their edges' positive weights and whether they are the root. By default it is checked on every
// connected graph of 1 to 6 nodes, with unit weights; ask for all weights to cover every order of the edges.
//
// Source: Lynch, "Distributed Algorithms", 1996, section 4.3.
package bellmanford
