// Package sparsechoice is the sparse choice of Beal and Viroli, which elects leaders about one area apart.
//
// A node exports lead/distance: whom it backs, and how far the nearest leader is. A node with no leader within area
// backs itself. One within half the area of a leader backs the least UID that it has heard of there, and so leaders
// whose inner halves touch compete. Any other backs nobody. The UID stands for the random draw.
//
// From a clean start, and after a link or a node is lost or gained at a fixed point, it settles. At every fixed point
// coverage holds, and with unit weights and a whole area leaders are at least s = 2*ceil(area/2)-2 apart. Both are
// tight. With any weights they are at least half the area apart. The least UID leads after a clean start, and there is
// a single leader if s exceeds the diameter.
//
// It is not self-stabilizing. With an area of 3 or more, the name of a leader that has vanished can depose the others
// for ever: on two nodes in lock-step, and on a ring of six one firing at a time. From an arbitrary start, the least
// UID need not lead. Even from a clean one, a node may for good back nobody (all-decide), or one that no longer leads
// (follows-a-leader). The entry sparse-choice-repaired is self-stabilizing, and has both of those properties.
package sparsechoice
