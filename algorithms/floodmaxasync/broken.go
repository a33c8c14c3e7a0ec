package floodmaxasync

import "github.com/recount-checker/recount/model"

type noRelay struct{ Algorithm }

func (noRelay) Receive(s State, _ model.Port, got model.UID, _ model.Outbox[model.UID]) State {
	return State{Max: max(s.Max, got)}
}
