// Package hsasync is the election of Hirschberg and Sinclair on an asynchronous two-way ring.
//
// In phase l a candidate sends its UID 2^l hops each way. A node with a larger UID drops it, and otherwise it comes
// back. A candidate starts the next phase once both tokens are back, however far apart they arrive, and one whose token
// goes all the way round becomes leader.
//
// Nodes know only their UID. Channels may reorder, but must neither lose nor duplicate a message. By default it is checked
// on every ring of 1 to 4 nodes.
//
// Source: Hirschberg and Sinclair, "Decentralized Extrema-Finding in Circular Configurations of Processors", 1980.
package hsasync
