package properties

import (
	"errors"
	"slices"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/judge"
)

func leads[S any](status func(S) model.Status) func(S) bool {
	return func(s S) bool { return status(s) == model.Leader }
}

func election[S any](p Property, status func(S) model.Status, statement string) Property {
	p.claim.Leads = func(state kernel.Value) bool {
		s, is := kernel.Open[S](state)
		return is && status(s) == model.Leader
	}
	return p.Stating(statement)
}

// atMostOne blames the nodes whose view is true, if there are several.
func atMostOne(otherwise string) func(World[bool]) error {
	return func(w World[bool]) error {
		if w.Count(true) > 1 {
			return w.Blame(otherwise, true)
		}
		return nil
	}
}

var atMostOneLeader = atMostOne("there is more than one leader")

// UniqueLeader claims that there are never two leaders at once. A crashed leader does not count.
func UniqueLeader[S any](status func(S) model.Status) Property {
	return election(Invariant("unique-leader", Nodes(leads(status), atMostOneLeader).madeBy("UniqueLeader", status)), status,
		"there are never two leaders")
}

// OneLeader is the condition that exactly one node that has not crashed is a leader.
func OneLeader[S any](status func(S) model.Status) Condition {
	return Nodes(leads(status), func(w World[bool]) error {
		if w.Count(true) == 0 {
			return errors.New("nobody is leader")
		}
		return atMostOneLeader(w)
	}).madeBy("OneLeader", status)
}

// LeaderElected claims that a run ends with exactly one leader. A crashed leader does not count.
func LeaderElected[S any](status func(S) model.Status) Property {
	return election(AtEnd("leader-elected", OneLeader(status)), status, "there is exactly one leader in the end")
}

// MaxUIDElected claims that no node but the one with the largest UID is ever leader, even if that one has crashed.
func MaxUIDElected[S any](status func(S) model.Status) Property {
	return extremeElected("MaxUIDElected", "max-uid-elected", "largest", slices.Max, status)
}

// MinUIDElected claims that no node but the one with the smallest UID is ever leader, even if that one has crashed.
func MinUIDElected[S any](status func(S) model.Status) Property {
	return extremeElected("MinUIDElected", "min-uid-elected", "smallest", slices.Min, status)
}

func extremeElected[S any](
	constructor, name, adjective string, extreme func([]model.UID) model.UID, status func(S) model.Status,
) Property {
	return election(Invariant(name, Nodes(leads(status), func(w World[bool]) error {
		if w.Count(true) == 0 {
			return nil
		}
		w.scene.Reads |= judge.ReadsExtremes
		uids := w.scene.Instance.UIDs
		rightful := extreme(uids)
		usurps := func(position int) bool { return w.is(position, true) && uids[position] != rightful }
		for position := range uids {
			if usurps(position) {
				return &judge.Blame{Reason: "a leader does not have the " + adjective + " UID", AtFault: usurps}
			}
		}
		return nil
	}).madeBy(constructor, status)), status, "only the node with the "+adjective+" UID is ever leader")
}

// LeaderStable claims that a leader stays leader, unless it restarts.
func LeaderStable[S any](status func(S) model.Status) Property {
	p := OnChange("leader-stable", leads(status), func(before, _ bool) error {
		if before {
			return errors.New("a leader stopped being leader")
		}
		return nil
	})
	p.claim.Change.Origin = judge.Origin{Constructor: "LeaderStable", Functions: []any{status}}
	return election(p.ExceptRestarts(), status, "a leader stays leader, unless it restarts")
}

// AllDecide claims that a run ends with every node that has not crashed a leader or a follower.
func AllDecide[S any](status func(S) model.Status) Property {
	decided := func(s S) bool { return status(s) != model.Unknown }
	return election(AtEnd("all-decide", every(decided, "not every node has decided")), status,
		"in the end every node is leader or follower")
}

// NoDeadlock claims that a run ends only when every node that has not crashed is in a final state.
func NoDeadlock[S any](final func(S) bool) Property {
	return AtEnd("no-deadlock", every(final, "nothing can happen, but not every node has finished")).
		Stating("a run stops only when every node has finished")
}
