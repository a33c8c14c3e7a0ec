package field

import "fmt"

// Rep is the export of a value that rep keeps and an nbr inside it sends.
type Rep[X comparable] struct {
	// Value is the result of the node's last firing. Sent is the value from before it, which its neighbours read.
	Value, Sent X
	_           struct{}
}

// String returns value<sent.
func (r Rep[X]) String() string { return fmt.Sprintf("%v<%v", r.Value, r.Sent) }

// RepNbr fires rep(first){x => update(nbr(x))} as ScaFi and Protelis do: nbr sends x as it was before the update, so
// update reads the node's own latest value, and its neighbours' last but one. A plain [Context] is share, in which it
// reads their latest. First is the value of a node that is [Context.Fresh].
func RepNbr[X comparable](c Context[Rep[X]], first X, update func(Context[X]) X) Rep[X] {
	inner := Part(c, func(r Rep[X]) X { return r.Sent })
	if inner.Self = c.Self.Value; c.Fresh {
		inner.Self = first
	}
	return Rep[X]{Value: update(inner), Sent: inner.Self}
}

// WithRepNbr returns the program that keeps its whole export by [RepNbr].
func WithRepNbr[X comparable](program Program[X]) Program[Rep[X]] {
	if sensing, ok := program.(Sensing); ok {
		return struct {
			repNbr[X]
			Sensing
		}{repNbr[X]{program}, sensing}
	}
	return repNbr[X]{program}
}

type repNbr[X comparable] struct{ shared Program[X] }

func (p repNbr[X]) Clean(n Node) Rep[X] {
	clean := p.shared.Clean(n)
	return Rep[X]{Value: clean, Sent: clean}
}

func (p repNbr[X]) Arbitrary(n Node, choose Chooser) Rep[X] {
	return Rep[X]{Value: p.shared.Arbitrary(n, choose), Sent: p.shared.Arbitrary(n, choose)}
}

func (p repNbr[X]) Fire(c Context[Rep[X]]) Rep[X] {
	return RepNbr(c, p.shared.Clean(c.Node), p.shared.Fire)
}
