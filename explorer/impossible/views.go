package impossible

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
)

// maxViewWork limits the cases of one size that are decided one by one, times their links.
const maxViewWork = 200_000_000

// ViewsResult says where a deterministic anonymous algorithm that knows n can elect a leader.
type ViewsResult struct {
	// Impossible is true if election is impossible in every case.
	Impossible bool        `json:"impossible"`
	Scope      string      `json:"scope"`
	Sizes      []ViewsSize `json:"sizes"`
	_          struct{}
}

// ViewsSize is the answer at one size. A case is a network with its weights and a port numbering, which is the
// hardest one unless the options say which.
type ViewsSize struct {
	N          int      `json:"n"`
	Cases      *big.Int `json:"cases"`
	Impossible *big.Int `json:"impossible"`
	Possible   *big.Int `json:"possible"`
	// FirstImpossible and FirstPossible are nil if there is no such case.
	FirstImpossible *Case `json:"first_impossible,omitempty"`
	FirstPossible   *Case `json:"first_possible,omitempty"`
	_               struct{}
}

// Case is a network with the classes of its nodes that can never be told apart.
type Case struct {
	Network
	// Classes hold positions. A node can be elected exactly when it is alone in its class.
	Classes [][]int `json:"classes"`
	_       struct{}
}

// ByViews decides, for each network and port numbering, whether some deterministic anonymous algorithm can elect. That
// is so exactly when some node's view differs from every other's (Angluin; Yamashita and Kameda).
func ByViews(ctx context.Context, options Options) (*ViewsResult, error) {
	options, err := options.resolve()
	if err != nil {
		return nil, err
	}
	knows := model.KnowsWeights
	if !options.Instances.UIDs.IsZero() {
		knows |= model.KnowsUID
	}
	plans := make([][]group, len(options.Sizes))
	for i, n := range options.Sizes {
		if plans[i], err = planViews(ctx, options.Instances, knows, n); err != nil {
			return nil, err
		}
	}
	result := &ViewsResult{Impossible: true, Scope: options.describe(knows)}
	for i, n := range options.Sizes {
		size := ViewsSize{N: n, Cases: new(big.Int), Impossible: new(big.Int)}
		for _, g := range plans[i] {
			if err := size.add(ctx, options, g, knows); err != nil {
				return nil, err
			}
		}
		size.Possible = new(big.Int).Sub(size.Cases, size.Impossible)
		result.Impossible = result.Impossible && size.Possible.Sign() == 0
		result.Sizes = append(result.Sizes, size)
	}
	return result, nil
}

// group is the cases of one network.
type group struct {
	cases *topology.Space
	// allPossible is known without looking at the ports.
	allPossible bool
}

func planViews(ctx context.Context, selection topology.Selection, knows model.Knowledge, n int) ([]group, error) {
	bare := selection
	if bare.Ports = topology.FixedPorts; bare.Weights == topology.AllWeights || bare.Weights == topology.TiedWeights {
		bare.Weights = topology.UnitWeights
	}
	networks, err := bare.Space(topology.Digraphs, knows, n)
	if err != nil {
		return nil, err
	}
	var groups []group
	work := new(big.Int)
	for _, instance := range networks.Range(0, math.MaxUint64) {
		selection.Networks = []*model.Network{instance.Network}
		cases, err := selection.Space(topology.Digraphs, knows, n)
		if err != nil {
			return nil, err
		}
		g := group{cases: cases, allPossible: hasNoEqualClasses(instance, knows)}
		if count := cases.Count(); !g.allPossible {
			work.Add(work, count.Mul(count, big.NewInt(int64(len(instance.Network.Links())))))
		}
		if work.Cmp(big.NewInt(maxViewWork)) > 0 {
			return nil, fmt.Errorf("n=%d is %w: one network alone has %s cases; keep the ports and weights fixed",
				n, ErrTooLarge, short(cases.Count()))
		}
		if groups = append(groups, g); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	return groups, nil
}

// hasNoEqualClasses spots an undirected network that no numbering makes symmetric. Its classes are all of one size,
// which therefore divides the number of nodes of each degree and UID.
func hasNoEqualClasses(instance model.Instance, knows model.Knowledge) bool {
	divisor := new(big.Int)
	for _, class := range topology.NewViews(instance, knows&model.KnowsUID).Classes() {
		divisor.GCD(nil, nil, divisor, big.NewInt(int64(len(class))))
	}
	return !instance.Network.Directed() && divisor.Int64() == 1
}

func (s *ViewsSize) add(ctx context.Context, o Options, g group, knows model.Knowledge) error {
	s.Cases.Add(s.Cases, g.cases.Count())
	for _, instance := range g.cases.Range(0, math.MaxUint64) {
		var err error
		if instance.Network, err = o.numbered(ctx, instance, knows); err != nil {
			return err
		}
		classes, first := stableClasses(ctx, instance, knows), &s.FirstPossible
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if !slices.ContainsFunc(classes, isAlone) {
			first = &s.FirstImpossible
			s.Impossible.Add(s.Impossible, big.NewInt(1))
		}
		if *first == nil {
			*first = &Case{Network: describe(instance.Network), Classes: classes}
		}
		if g.allPossible {
			break
		}
	}
	return nil
}

func stableClasses(ctx context.Context, instance model.Instance, knows model.Knowledge) [][]int {
	views := topology.NewViews(instance, knows)
	for ctx.Err() == nil && views.Deepen() {
		continue
	}
	return views.Classes()
}

func isAlone(class []int) bool { return len(class) == 1 }
