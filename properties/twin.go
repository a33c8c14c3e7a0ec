package properties

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/judge"
)

// renaming replaces some UIDs. Any other, such as 0 for none, is a constant of the algorithm and stays.
type renaming struct {
	sorted []model.UID
	ofRank func(rank model.UID) model.UID // Ranks count from 1.
}

func newRenaming(uids []model.UID, ofRank func(model.UID) model.UID) renaming {
	sorted := slices.Clone(uids)
	slices.Sort(sorted)
	return renaming{sorted: slices.Compact(sorted), ofRank: ofRank}
}

func (r renaming) of(uid model.UID) model.UID {
	if below, found := slices.BinarySearch(r.sorted, uid); found {
		return r.ofRank(model.UID(below + 1))
	}
	return uid
}

func (r renaming) within(v kernel.Value) kernel.Value { return kernel.Rewrite(v, r.of) }

// compareWithTwin repeats a run's actions and coins on other UIDs in the same order, and returns the first step at
// which the two runs do not correspond.
func compareWithTwin(sys *kernel.System, run kernel.Run, ofRank func(model.UID) model.UID) (*judge.Violation, error) {
	instance := *sys.Instance()
	rename := newRenaming(instance.UIDs, ofRank)
	instance.UIDs = make([]model.UID, len(instance.UIDs))
	for node, uid := range sys.Instance().UIDs {
		instance.UIDs[node] = rename.of(uid)
	}
	if slices.Equal(instance.UIDs, sys.Instance().UIDs) {
		return nil, nil
	}
	twin, err := kernel.NewSystem(sys.Program(), instance, sys.Setting())
	if err != nil {
		return nil, err
	}
	differs := func(round int, how string, nodes ...int) (*judge.Violation, error) {
		message := fmt.Sprintf("on UIDs %s, which are in the same order, %s", listUIDs(instance.UIDs), how)
		return &judge.Violation{Step: round, Nodes: nodes, Message: message}, nil
	}
	var state *kernel.State
	for round, step := range run.Steps {
		other, err := twin.Apply(state, step.Action, kernel.Scripted(step.Coins))
		if errors.Is(err, kernel.ErrDisabled) {
			return differs(round, "this step cannot be taken")
		} else if err != nil {
			return differs(round, "the algorithm fails: "+err.Error())
		}
		if link := rename.firstUnlikeMessage(step.Sent, other.Sent); link >= 0 {
			return differs(round, "the messages do not correspond", instance.Network.Link(link).From)
		}
		state = other.State
		for node, local := range step.State.Nodes {
			if rename.within(local) != state.Nodes[node] {
				return differs(round, "the states do not correspond", node)
			}
		}
	}
	if ended, err := sys.Ended(run.Last()); err != nil || !ended {
		return nil, err
	}
	if ended, err := twin.Ended(state); err != nil || !ended {
		return differs(run.Len(), "the run does not end here")
	}
	return nil, nil
}

// firstUnlikeMessage returns the first link on which two rounds' messages do not correspond, or -1.
func (r renaming) firstUnlikeMessage(ours, theirs []kernel.Sent) int {
	for i, sent := range ours {
		if i == len(theirs) {
			return sent.Link
		}
		if sent.Link != theirs[i].Link || r.within(sent.Message) != theirs[i].Message {
			return min(sent.Link, theirs[i].Link)
		}
	}
	if len(theirs) > len(ours) {
		return theirs[len(ours)].Link
	}
	return -1
}

func listUIDs(uids []model.UID) string {
	const longest = 8
	list := strings.ReplaceAll(strings.Trim(fmt.Sprint(uids[:min(len(uids), longest)]), "[]"), " ", ",")
	if len(uids) > longest {
		list += ",..."
	}
	return list
}
