// Package topology builds networks and enumerates the instances that a check covers.
//
// A [Class] says which networks an algorithm supports, and a [Family] names networks of any size. A [Selection] adds
// the UID placements, port numberings, weights and roots that are wanted, and its [Space] lists every instance of one
// size in a fixed order that can be entered at any index. Package graphfile reads networks from files.
package topology
