package twophasecommit

type impatient struct{ Algorithm }

func (a impatient) Moves(s State, c Coordinator, offer func(string, State, Coordinator)) {
	a.Algorithm.Moves(s, c, offer)
	if s.Phase == Prepared {
		offer("refuse", s.in(Aborted), c)
	}
}

type countsRepeats struct{ Algorithm }

func (a countsRepeats) Moves(s State, c Coordinator, offer func(string, State, Coordinator)) {
	if c.Phase == Working && c.Awaited > 0 {
		s.Noted = false
	}
	a.Algorithm.Moves(s, c, offer)
}
