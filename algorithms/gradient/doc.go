// Package gradient is the gradient of aggregate computing: every node's distance to the nearest source.
//
// A source exports 0. Any other node exports the least, over its neighbours, of their distance plus the link's weight.
// A distance beyond n-1 times the largest weight counts as infinite, so without a source the count stops.
//
// It is self-stabilizing, in lock-step and under every fair order of firings. With unit weights and at most one
// source, the slowest lock-step run from an arbitrary state takes exactly n rounds.
package gradient
