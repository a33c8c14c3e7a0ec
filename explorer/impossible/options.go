package impossible

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
)

// Options say which networks to decide, and for [Automata] which algorithms to try.
type Options struct {
	// Instances chooses the networks and their ports. The default family is the two-way ring. Unless ports are
	// chosen, a network gets a numbering that gives every node a twin, if it has one. [ByViews] also lets nodes read the
	// weights, and one placement of UIDs if that is set.
	Instances topology.Selection
	// Sizes defaults to those that Instances implies, and failing that to 2..6.
	Sizes []int
	// States and Messages are an automaton's numbers of states and of message values. Zero means 2 and 1.
	States, Messages int
	// Start gives the first nodes a start state other than 0, which breaks the symmetry as a control.
	Start []int
	_     struct{}
}

// ErrTooLarge is wrapped by the error for a question that would take too long.
var ErrTooLarge = errors.New("too large to decide")

// resolve fills the defaults that both questions share.
func (o Options) resolve() (Options, error) {
	if _, many := o.Instances.UIDs.Pool(1); many && !o.Instances.UIDs.IsZero() {
		return o, errors.New("distinct UIDs make election possible: give no UIDs, or one placement such as 1,2,1,2")
	}
	if o.Instances.Root != "" && o.Instances.Root != topology.LeastRoot {
		return o, errors.New("a root is already a leader: an anonymous network has none")
	}
	o.Instances = o.Instances.Or(topology.Selection{Family: topology.Biring})
	if len(o.Sizes) == 0 {
		o.Sizes = o.Instances.Sizes()
	}
	if len(o.Sizes) == 0 {
		o.Sizes = []int{2, 3, 4, 5, 6}
	}
	o.States, o.Messages = cmp.Or(o.States, 2), cmp.Or(o.Messages, 1)
	return o, nil
}

// numbered returns an instance's network under the port numbering to decide.
func (o Options) numbered(ctx context.Context, instance model.Instance, knows model.Knowledge) (*model.Network, error) {
	if o.Instances.Ports != "" {
		return instance.Network, nil
	}
	return hardest(ctx, instance, knows)
}

func (o Options) describe(knows model.Knowledge) string {
	scope := o.Instances.Describe(topology.Digraphs, knows)
	if o.Instances.Ports == "" && o.Instances.Family != topology.Ring {
		return strings.Replace(scope, "fixed ports", "a symmetric port numbering where there is one", 1)
	}
	return scope
}
