// Package bfselection is an election on a synchronous connected graph whose nodes know nothing but their UID.
//
// Every node roots its own bfs-children, all at once, and each "done" carries the largest UID in the sender's subtree.
// When its own tree is complete a node knows the largest UID of all, and so whether it is leader. It goes on serving the
// other trees. All items for one port in one round travel as one message.
//
// By default it is checked on every connected graph of 1 to 5 nodes.
//
// Source: Lynch, "Distributed Algorithms", 1996, section 4.2.
package bfselection
