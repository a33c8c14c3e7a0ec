// Package dijkstraring is Dijkstra's K-state token ring, the first self-stabilizing algorithm.
//
// Each of n nodes on a one-way ring holds a number below K. The node with the least UID has the privilege when its
// number equals its predecessor's, and then adds 1 modulo K. Any other has it when the two differ, and then copies its
// predecessor's. A state is legitimate when exactly one node has the privilege.
//
// From every state, every fair run comes to stay among the legitimate states if K is large enough. With nodes that
// fire one at a time, the smallest K that works is n-1, and in lock-step it is n; K is never less than 2. Closure holds
// for every K: a move from a legitimate state leads to another.
package dijkstraring
