package franklin

import "github.com/recount-checker/recount/model"

type noQueue struct{ Algorithm }

func (noQueue) Step(s State, in model.Round[model.UID]) State {
	for from, got := range in.All() {
		if s.Queue[from].Len() == 0 {
			s.Queue[from] = model.SeqOf(got)
		}
	}
	return s.act()
}

// labelled is a UID with the port that it left by.
type labelled struct {
	UID  model.UID
	Port model.Port
}

type assumesOrientation struct{ Algorithm }

func (a assumesOrientation) Send(s State, out model.Port) (labelled, bool) {
	uid, sends := a.Algorithm.Send(s, out)
	return labelled{uid, out}, sends
}

func (assumesOrientation) Step(s State, in model.Round[labelled]) State {
	for _, got := range in.All() {
		side := got.Port.Opposite()
		s.Queue[side] = s.Queue[side].Append(got.UID)
	}
	return s.act()
}
