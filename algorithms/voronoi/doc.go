// Package voronoi is the partition of a network into clusters round elected leaders.
//
// It composes three blocks: the election of the entry candidacy, a gradient from the leaders, and a broadcast of each
// leader's UID down that gradient. A node exports its election, then @cluster/distance.
//
// It is self-stabilizing, in lock-step and under every fair order of firings. At a fixed point each node is in the
// cluster of a nearest leader, which is within area, and each cluster is connected and contains its leader.
//
// A node's cluster need not be that of the candidate it backs (cluster-is-candidate fails on four nodes), and of two
// leaders that are equally near it need not take the lesser (lowest-nearest-leader fails on five).
package voronoi
