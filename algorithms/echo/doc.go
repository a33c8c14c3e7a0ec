// Package echo is Chang's echo algorithm, a wave that builds a spanning tree of an asynchronous connected graph.
//
// The root sends an explorer on every port. A node takes the sender of its first explorer as its parent, and explores its
// other ports. Once it has heard from every neighbour, by explorer or by echo, it echoes to its parent. When the root has
// heard from all its neighbours, every node has taken part. Exactly one message crosses each edge each way.
//
// Nodes are anonymous, and know only whether they are the root, which must be among the nodes that start. Channels must
// neither lose nor duplicate a message. The tree depends on the delays, so shortest-paths is false. By default it is
// checked on every connected graph of 1 to 4 nodes, from every root.
//
// Source: Chang, "Echo Algorithms: Depth Parallel Operations on General Graphs", 1982.
package echo
