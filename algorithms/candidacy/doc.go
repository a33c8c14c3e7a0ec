// Package candidacy is the bounded election of Pianini, Casadei and Viroli, with loop-free paths.
//
// Every node stands, and backs the best candidacy that reaches it within area: the lower strength wins, and then the
// lower UID. It exports lead/distance:path, where the path lists the nodes that the candidacy came through. It refuses
// an offer whose path holds itself, or a neighbour that now backs another candidate or is a shorter way.
//
// It is self-stabilizing, in lock-step and under every fair order of firings, and has one fixed point: the best
// unclaimed node leads, and claims all that it can reach within area through unclaimed nodes, and so on. So every node
// has a leader within area, clusters are connected, and the best node leads. It is the only leader exactly when every
// node is within area of it.
//
// No link within area joins two leaders, and no more is true: beyond-area fails on five nodes with an area of 2.
package candidacy
