package field

import (
	"github.com/recount-checker/recount/model/kernel"
)

// Layer is a program that runs on top of another, from which it gets a signal: see [Stack].
type Layer[S, X comparable] interface {
	Clean(n Node) X
	// Arbitrary must include all that Fire can return, for any signal.
	Arbitrary(n Node, choose Chooser) X
	Fire(c Context[X], signal S) X
}

// Stack returns the program in which a node fires lower, and then upper with the signal of what lower has just returned.
// Join makes an export of the two parts, and split undoes that.
//
// Nothing flows down and only the signal flows up, so a check from every state can let the layers settle one after the
// other. It then has the sum of their starts to cover, not the product.
func Stack[X, L, S, U comparable](
	lower Program[L], signal func(L) S, upper Layer[S, U], join func(L, U) X, split func(X) (L, U),
) Program[X] {
	s := stack[X, L, S, U]{lower, signal, upper, join, split}
	if sensing, ok := lower.(Sensing); ok {
		return struct {
			Program[X]
			Sensing
		}{s, sensing}
	}
	return s
}

type stack[X, L, S, U comparable] struct {
	lower  Program[L]
	signal func(L) S
	upper  Layer[S, U]
	join   func(L, U) X
	split  func(X) (L, U)
}

func (s stack[X, L, S, U]) Clean(n Node) X { return s.join(s.lower.Clean(n), s.upper.Clean(n)) }

func (s stack[X, L, S, U]) Arbitrary(n Node, choose Chooser) X {
	return s.join(s.lower.Arbitrary(n, choose), s.upper.Arbitrary(n, choose))
}

// Fire does the work of two calls of [Part], and splits each export only once.
func (s stack[X, L, S, U]) Fire(c Context[X]) X {
	lower, upper := emptyLike[L](&c), emptyLike[U](&c)
	if !c.Fresh {
		lower.Self, upper.Self = s.split(c.Self)
	}
	for i := range c.Neighbours {
		j, l, u := &c.Neighbours[i], &lower.Neighbours[i], &upper.Neighbours[i]
		l.UID, l.Weight, u.UID, u.Weight = j.UID, j.Weight, j.UID, j.Weight
		l.Export, u.Export = s.split(j.Export)
	}
	below := s.lower.Fire(lower)
	return s.join(below, s.upper.Fire(upper, s.signal(below)))
}

// layers erases the parts, or returns nil if one is not plain data. A program that embeds a Program does not inherit this,
// and so is free to fire otherwise.
func (s stack[X, L, S, U]) layers() *kernel.FieldLayers {
	lower, err := Erase(s.lower)
	if _, upperErr := kernel.Boxer[U](); err != nil || upperErr != nil {
		return nil
	}
	return &kernel.FieldLayers{
		Lower:  lower,
		Signal: func(below kernel.Value) kernel.Value { return s.signal(below.(L)) },
		Upper: func(signal kernel.Value) *kernel.Field {
			upper, _ := Erase[U](signalled[S, U]{s.upper, signal.(S)}) // Its type has been checked.
			return upper
		},
		Join: func(below, above kernel.Value) (kernel.Value, bool) {
			export := s.join(below.(L), above.(U))
			l, u := s.split(export)
			return export, l == below && u == above
		},
	}
}

// signalled is a layer whose signal never changes.
type signalled[S, X comparable] struct {
	Layer[S, X]
	signal S
}

func (p signalled[S, X]) Fire(c Context[X]) X { return p.Layer.Fire(c, p.signal) }
