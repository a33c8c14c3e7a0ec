// Package wave holds the theorem of the algorithms in which a root learns that every node has taken part.
package wave

import "github.com/recount-checker/recount/properties"

// RootFinishesLast claims that once the root has finished, so has every node that has not crashed.
func RootFinishesLast[S comparable](isRoot, finished func(S) bool) properties.Property {
	allFinished := properties.Nodes(finished, func(w properties.World[bool]) error {
		if w.Count(false) > 0 {
			return w.Blame("the root has finished, but not every node has", false)
		}
		return nil
	})
	return properties.Invariant("root-finishes-last", allFinished).
		Given(properties.Some(func(s S) bool { return isRoot(s) && finished(s) })).
		Stating("once the root has finished, so has every node, and nothing more is sent")
}
