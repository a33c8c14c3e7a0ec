package sweep_test

import (
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

// mix is a table of random numbers that is never written out.
type mix uint64

func (m mix) of(keys ...int) mix {
	for _, key := range keys {
		m = (m ^ m>>31 + mix(key) + 1) * 0xbf58476d1ce4e5b9
	}
	return m
}

func (m mix) below(n int) int { return int((m >> 33) % mix(n)) }

// relay is a random algorithm whose messages carry UIDs, so that its runs differ widely between placements.
type relay struct {
	mix
	knows model.Knowledge
	// fuel limits a node's moves, unless it is negative. One in so many steps panics, unless that is 0.
	fuel, panics int
}

type relayState struct {
	UID, Held  model.UID
	Mood, Fuel int
}

func (r relay) Knows() model.Knowledge { return r.knows }

func (r relay) Start(n model.Node) relayState {
	row := r.of(n.InPorts(), n.OutPorts())
	if r.knows.Has(model.KnowsRoot) && n.IsRoot() {
		row = row.of(1)
	}
	if r.knows.Has(model.KnowsIDs) {
		row = row.of(int(n.ID()))
	}
	if r.knows.Has(model.KnowsNeighbourUIDs) && n.InPorts() > 0 {
		row = row.of(int(n.NeighbourUID(0)))
	}
	return relayState{UID: n.UID(), Held: n.UID(), Mood: row.below(2), Fuel: r.fuel}
}

func (r relay) Send(s relayState, out model.Port) (model.UID, bool) {
	return s.Held, s.Held != 0 && r.of(s.Mood, int(out), int(s.Held)).below(5) > 0
}

func (r relay) Step(s relayState, in model.Round[model.UID]) relayState {
	row, arrived := r.of(s.Mood, int(s.UID)), false
	s.Held = 0
	for port, uid := range in.All() {
		if row, arrived = row.of(int(port), int(uid)), true; uid > s.UID || row.below(4) == 0 {
			s.Held = uid
		}
	}
	switch {
	case r.panics > 0 && row.of(1).below(r.panics) == 0:
		panic("an unlucky step")
	case s.Fuel == 0:
		s.Held = 0
	case arrived || s.Mood == 3: // Mood 3 is a timer, which makes silent rounds.
		s.Mood, s.Fuel = row.of(2).below(4), max(s.Fuel-1, -1)
	}
	return s
}

func choose[T any](random *rand.Rand, items ...T) T { return items[random.IntN(len(items))] }

func randomRelay(seed uint64) spec.Spec {
	random := rand.New(rand.NewPCG(seed, 1))
	algorithm := relay{
		mix: mix(random.Uint64()), fuel: choose(random, 1, 2, 3, 4, 4, -1), panics: choose(random, 0, 0, 0, 0, 0, 300),
		knows: model.KnowsUID | choose(random, 0, 0, 0, model.KnowsRoot, model.KnowsIDs, model.KnowsNeighbourUIDs),
	}
	scope, class := spec.Sizes(6, 6), choose(random, topology.Rings, topology.Birings)
	switch random.IntN(12) {
	case 0:
		scope, class = spec.Sizes(4, 4), topology.Graphs
	case 1:
		scope, class = spec.Sizes(5, 5), topology.Graphs
	case 2:
		scope, class = spec.Sizes(3, 3), topology.Digraphs
	case 3:
		scope = spec.Sizes(5, 5)
		scope.Instances.UIDs = topology.Spare(1)
	case 4:
		scope = spec.Sizes(4, 4)
		scope.Instances.Ports = topology.AllPorts
	case 5:
		scope = spec.Sizes(5, 5)
		scope.Instances.Root = choose(random, topology.AllRoots, topology.RootAt(3))
	case 6:
		scope = spec.Sizes(4, 4)
		scope.Instances.UIDs, scope.Instances.Root = topology.Exactly(2, 1, 2, 1), topology.AllRoots
	}
	var claims []properties.Property
	for i := range 1 + random.IntN(3) {
		claims = append(claims, randomClaim(random, scope.MaxSize).Named(fmt.Sprint("claim-", i)))
	}
	s := spec.Sync(fmt.Sprint("relay-", seed), algorithm, class, claims...).Default(scope)
	if random.IntN(8) == 0 {
		s = s.With(
			spec.Bound("first", func(s relayState) bool { return algorithm.of(s.Mood, int(s.Held), s.Fuel).below(30) > 0 }),
			spec.Bound("second", func(s relayState) bool { return algorithm.of(s.Mood, int(s.UID), s.Fuel).below(30) > 0 }))
	}
	return s.With(spec.MessageKinds(func(uid model.UID) int { return int(uid) }))
}

// rarely is a condition that is true, or else false, of few of the things that it can see.
func rarely(random *rand.Rand, outcome bool) properties.Condition {
	table, odds := mix(random.Uint64()), choose(random, 3, 10, 40, 200)
	positional, wide := random.IntN(6) == 0, random.IntN(5) == 0
	view := func(s relayState) int {
		if wide {
			return 4*int(s.UID) + s.Mood
		}
		return table.of(s.Mood).below(3)
	}
	return properties.Nodes(view, func(w properties.World[int]) error {
		row := table
		for seen, count := range w.Counts() {
			row = row.of(seen, count)
		}
		if positional && row.below(2) == 0 {
			row = row.of(w.At(w.Size()-1), int(w.Instance().UIDs[w.Size()-2]))
		}
		if (row.of(0).below(odds) == 0) == outcome {
			return nil
		}
		return errors.New("the random condition fails")
	})
}

func randomClaim(random *rand.Rand, n int) properties.Property {
	table, most := mix(random.Uint64()), n+random.IntN(4*n)
	usually, seldom := rarely(random, false), rarely(random, true)
	status := func(s relayState) model.Status {
		if s.Mood == 3 && (int(s.UID) == n || table.of(int(s.UID), int(s.Held), s.Fuel).below(40) == 0) {
			return model.Leader
		}
		return model.Unknown
	}
	costs := func(least, most int) func(properties.Facts) properties.Range {
		return func(f properties.Facts) properties.Range {
			return properties.Between(least, most+int(f.MaxUID())-f.RootEccentricity())
		}
	}
	return choose(random,
		properties.Invariant("", usually), properties.Invariant("", usually).Given(seldom),
		properties.AtEnd("", usually), properties.AtEnd("", usually).Given(seldom), properties.Sometimes("", seldom),
		properties.Eventually("", usually), properties.Eventually("", seldom), properties.LeadsTo("", seldom, usually),
		properties.EventuallyAlways("", usually), properties.AlwaysEventually("", usually),
		properties.EndsIn("", usually), properties.Termination(),
		properties.MaxUIDElected(status), properties.MaxUIDElected(status), properties.MinUIDElected(status),
		properties.OnChange("", func(s relayState) relayState { return s }, func(before, after relayState) error {
			if table.of(int(before.Held), int(after.Held), int(after.UID), after.Mood).below(150) == 0 {
				return errors.New("the random change is forbidden")
			}
			return nil
		}),
		properties.MessageBound(costs(random.IntN(2*n), most)), properties.RoundBound(costs(random.IntN(4), most/4)),
		properties.PhaseMessageBound(func(round int) int { return round / 2 }, func(properties.Facts) int { return most }),
	)
}
