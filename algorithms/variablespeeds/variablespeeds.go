package variablespeeds

import "github.com/recount-checker/recount/model"

// State is one node's state.
type State struct {
	UID    model.UID
	Least  model.UID // The smallest UID seen.
	Wait   int       // The rounds up to and including that in which Least moves on, and zero once it has.
	Status model.Status
}

// Algorithm is VariableSpeeds.
type Algorithm struct{}

// Knows declares that a node knows only its UID.
func (Algorithm) Knows() model.Knowledge { return model.KnowsUID }

// Start holds the node's own token.
func (Algorithm) Start(n model.Node) State {
	return State{UID: n.UID(), Least: n.UID(), Wait: delay(n.UID())}
}

// Send passes on the token when its delay is over.
func (Algorithm) Send(s State, _ model.Port) (model.UID, bool) { return s.Least, s.Wait == 1 }

// Step takes a smaller token in place of any that the node still holds.
func (Algorithm) Step(s State, in model.Round[model.UID]) State {
	got, arrived := in.From(0)
	if arrived && got < s.Least {
		s.Least, s.Wait = got, delay(got)
		return s
	}
	s.Wait = max(s.Wait-1, 0)
	if got == s.UID {
		s.Status = model.Leader
	}
	return s
}

// delay returns 2^uid. It saturates far beyond any run that could be checked.
func delay(uid model.UID) int { return 1 << min(uid, 62) }
