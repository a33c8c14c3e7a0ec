// Package peterson is Peterson's election with O(n log n) messages on a synchronous one-way ring.
//
// Each active node holds a temporary identifier, at first its UID. In a phase it learns those of the two active nodes
// before it. If the nearer one's is the largest of the three, it adopts it and stays active; otherwise it becomes a
// follower, which only relays. At most half stay active, and the node whose identifier comes home becomes leader.
//
// The largest UID wins, but travels: the leader need not be the node that started with it. Nodes know only their UID. By
// default it is checked on every ring of 1 to 8 nodes.
//
// Source: Peterson, "An O(n log n) Unidirectional Algorithm for the Circular Extrema Problem", 1982.
package peterson
