// Package floodmaxasync is the flooding of the largest UID through an asynchronous network.
//
// Every node sends its UID on every port. A node that hears of a larger UID than any before keeps it and sends it on
// every port. When no message is left, all nodes hold the largest UID, but none can tell when that is, so nobody becomes
// leader. Nodes know only their UID.
//
// It runs on any strongly connected network, by default on the complete graphs of 1 to 3 nodes. That of 4 has about a
// million states without reduction.
//
// Source: Lynch, "Distributed Algorithms", 1996, chapter 15.
package floodmaxasync
