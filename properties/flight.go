package properties

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
)

// flying is the view of a message in flight.
type flying struct {
	Link int
	View kernel.Frozen
}

// InFlight is the condition that check accepts the messages in flight. View turns each message of type M into what the
// check needs, or returns false to leave it out. Check gets the views in ascending order. If no message of type M is
// ever sent, the check is vacuous.
func InFlight[M, W any](view func(model.Envelope[M]) (W, bool), check func(inFlight []W) error) Condition {
	return seeingInFlight(watched(nil, func(all []flying) error { return check(viewsOf[W](all)) }), view)
}

// NodesAndInFlight is [Nodes] for a check that also reads the messages in flight, as [InFlight] does.
func NodesAndInFlight[S, V, M, W any](
	node func(S) V, message func(model.Envelope[M]) (W, bool), check func(w World[V], inFlight []W) error,
) Condition {
	c := Nodes(node, func(w World[V]) error { return check(w, viewsOf[W](opened[[]flying](w.scene.Watched))) })
	return seeingInFlight(c, message).madeBy("NodesAndInFlight")
}

func seeingInFlight[M, W any](c Condition, view func(model.Envelope[M]) (W, bool)) Condition {
	c.erased.Monitor, c.erased.Message, c.erased.Needs = inFlight(view), reflect.TypeFor[M](), needsMessages
	c.erased.Awaits = signal[M]("message")
	return c
}

func viewsOf[W any](all []flying) (views []W) {
	for _, m := range all {
		views = append(views, opened[W](m.View))
	}
	return views
}

// inFlight returns the monitor that mirrors the channels. Its state follows from theirs, so it adds no states.
func inFlight[M, W any](view func(model.Envelope[M]) (W, bool)) *kernel.Monitor {
	return watching(func(*kernel.Observed) bool { return true }, func(all *[]flying, step *kernel.Observed) {
		see := func(sent []kernel.Sent) (seen []flying) {
			for _, s := range sent {
				link := step.System.Instance().Network.Link(s.Link)
				if message, is := kernel.Open[M](s.Message); is {
					if w, wanted := view(model.Envelope[M]{From: model.NodeID(link.From + 1), To: model.NodeID(link.To + 1), Message: message}); wanted {
						seen = append(seen, flying{s.Link, kernel.Freeze(w)})
					}
				}
			}
			return seen
		}
		for _, taken := range see(step.Taken) {
			at := slices.Index(*all, taken)
			if at < 0 {
				panic(kernel.Impure("the view of a message in flight"))
			}
			*all = slices.Delete(*all, at, at+1)
		}
		*all = slices.DeleteFunc(append(*all, see(step.Posted)...), func(m flying) bool { return step.After.Closed(m.Link) })
		slices.SortFunc(*all, func(a, b flying) int { return cmp.Or(kernel.Compare(a.View, b.View), cmp.Compare(a.Link, b.Link)) })
	})
}
