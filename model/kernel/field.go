package kernel

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/recount-checker/recount/model"
)

// Field is a program of package field with its type erased, together with the conditions that it runs in.
type Field struct {
	// Export is the type of a node's export, which is its whole state.
	Export    reflect.Type
	Clean     func(at *FieldSite) Value
	Arbitrary func(at *FieldSite, coins *Coins) Value
	// Fire returns a node's next export. Of the exports, which are by position, it reads the node's own and those at
	// the far end of its links that are not severed.
	Fire func(at *FieldSite, sensors Sensors, exports []Value, severed []int) Value
	// Script gives the stages that a node's sensors go through. It is nil for a program without sensors.
	Script func(at *FieldSite) []Stage
	// Layers is set if the program is made of two.
	Layers *FieldLayers

	// LockStep fires all nodes at once. Otherwise they fire one at a time.
	LockStep bool
	// BothSchedulers, in place of LockStep, lets each run's start choose between the two.
	BothSchedulers bool
	// Daemon, if set, takes the place of both.
	Daemon string
	Start  FieldStart
	// Given, under [StartGiven], lists each node's export as fmt prints it, in order of UID. "*" stands for any.
	Given []string
	_     struct{}
}

// FieldLayers are the parts of a program in which a node fires Lower, and then Upper with the Signal of the result.
type FieldLayers struct {
	Lower  *Field
	Signal func(lower Value) Value
	Upper  func(signal Value) *Field
	// Join returns the whole export, and whether that splits into the same parts.
	Join func(lower, upper Value) (Value, bool)
	_    struct{}
}

// The names of the schedulers, which under [Field.BothSchedulers] are also those of the start actions.
const (
	LockStepScheduler = "lock-step"
	FairScheduler     = "fair"
)

// FieldStart says where the runs of a field program start, and what the environment does to its links. What is lost
// or gained is one edge, or all the edges of one node.
type FieldStart string

// The starts.
const (
	StartClean FieldStart = "clean"
	StartAny   FieldStart = "any"   // Every combination of arbitrary exports.
	StartCut   FieldStart = "cut"   // Clean; at a fixed point, links are lost.
	StartJoin  FieldStart = "join"  // Clean, with links missing; at a fixed point, they come.
	StartChurn FieldStart = "churn" // Clean; at any moment links are lost, and at any later moment they may return.
	StartGiven FieldStart = "given"
)

// Stage is a period during which a node's sensors keep their values. The last stage of a script lasts for ever.
type Stage struct {
	On    Sensors
	Until Until
	_     struct{}
}

// Sensors holds the set of those that are on, or is nil for none. Every user of a [System] sees this type, and a
// model.Set here would lengthen all their builds: see [FreezeAt].
type Sensors Value

// SensorsOn opens the set.
func SensorsOn(sensors Sensors) model.Set[string] {
	on, _ := sensors.(model.Set[string])
	return on
}

// Until says when a [Stage] gives way to the next.
type Until uint8

// The ends of a stage. Only the last is certain to come.
const (
	UntilAnyMoment Until = iota // The environment may switch at any moment.
	UntilSettled                // The environment may switch at a fixed point.
	UntilFired                  // The stage lasts for one firing of the node.
)

func (s Stage) name() string {
	return cmp.Or(strings.Join(slices.Collect(SensorsOn(s.On).All()), "+"), "nothing")
}

// Environment is the shared value of a field program that has sensors or can lose links.
type Environment struct {
	// Sensors has an entry for each node with a script.
	Sensors model.Map[model.UID, Reading]
	// Cut says that links have been lost, which happens once at most.
	Cut bool
	// LockStep says that the run's start chose that scheduler.
	LockStep bool `recount:"omitzero"`
	_        struct{}
}

// Reading is how far a node is in its script, and the sensors that are on there.
type Reading struct {
	Stage int
	On    model.Set[string]
	_     struct{}
}

// FieldSite is what never changes about one node.
type FieldSite struct {
	Position int
	UID      model.UID
	// Rank is the place of the UID among all, from 1.
	Rank int
	// Links are those that arrive, by ascending UID of the sender.
	Links   []FieldLink
	Network *FieldNetwork
	// Script lists the stages of its sensors.
	Script []Stage
	_      struct{}
}

// FieldLink is a link as its receiver sees it.
type FieldLink struct {
	Index, From int
	UID         model.UID
	Weight      model.Distance
	_           struct{}
}

// FieldNetwork holds the facts about a whole instance that keep a field program finite.
type FieldNetwork struct {
	// UIDs ascend.
	UIDs []model.UID
	// Ghosts are positive UIDs that no node has: one in each gap below, between and above the UIDs.
	Ghosts []model.UID
	// Sites are by position.
	Sites []FieldSite
	// Lightest and Heaviest bound the weights, and Grain is their greatest common divisor. Without links, all are 1.
	Lightest, Heaviest, Grain model.Distance
	_                         struct{}
}

// Signature describes the program.
func (p *Field) Signature() Signature {
	signature := Signature{
		Kind: KindField, State: p.Export,
		Knows: model.KnowsUID | model.KnowsSize | model.KnowsWeights | model.KnowsNeighbourUIDs,
	}
	if p.hasEnvironment() {
		signature.Shared = reflect.TypeFor[Environment]()
	}
	return signature
}

func (p *Field) hasEnvironment() bool {
	return p.Script != nil || p.Start == StartCut || p.Start == StartChurn
}

func (p *Field) rules(instance *model.Instance, setting model.Setting) (rules, error) {
	if setting.Faults.Total() > 0 {
		return nil, errors.New("a field program sends no messages for faults to strike: " +
			"its parameter start corrupts states and changes links")
	}
	sites, err := fieldSites(instance)
	if err != nil {
		return nil, err
	}
	r := &FieldRules{program: p, network: instance.Network, sites: sites}
	r.arbitrary = sync.OnceValue(r.listArbitrary)
	if panicked := Guard(func() { r.readScripts(); err = r.readGiven() }); panicked != nil {
		return nil, panicked
	}
	return r, err
}

func fieldSites(instance *model.Instance) ([]FieldSite, error) {
	facts := &FieldNetwork{UIDs: slices.Sorted(slices.Values(instance.UIDs))}
	for i, uid := range facts.UIDs[1:] {
		if uid == facts.UIDs[i] {
			return nil, fmt.Errorf("two nodes have the UID %d, but a field program tells its neighbours apart by UID", uid)
		}
	}
	facts.measure(instance.Network.Links())
	facts.findGhosts()
	sites := make([]FieldSite, len(instance.UIDs))
	facts.Sites = sites
	for position, uid := range instance.UIDs {
		below, _ := slices.BinarySearch(facts.UIDs, uid)
		site := FieldSite{Position: position, UID: uid, Rank: below + 1, Network: facts}
		for _, index := range instance.Network.In(position) {
			link := instance.Network.Link(index)
			site.Links = append(site.Links,
				FieldLink{Index: index, From: link.From, UID: instance.UIDs[link.From], Weight: link.Weight})
		}
		slices.SortStableFunc(site.Links, func(a, b FieldLink) int { return cmp.Compare(a.UID, b.UID) })
		sites[position] = site
	}
	return sites, nil
}

func (f *FieldNetwork) findGhosts() {
	if f.UIDs[0] > 1 {
		f.Ghosts = []model.UID{f.UIDs[0] - 1}
	}
	for i, uid := range f.UIDs {
		if uid < math.MaxInt && (i+1 == len(f.UIDs) || uid+1 < f.UIDs[i+1]) {
			f.Ghosts = append(f.Ghosts, uid+1)
		}
	}
}

func (f *FieldNetwork) measure(links []model.Link) {
	first := model.Unit
	if len(links) > 0 {
		first = links[0].Weight
	}
	f.Lightest, f.Heaviest, f.Grain = first, first, first
	for _, link := range links {
		f.Lightest, f.Heaviest = min(f.Lightest, link.Weight), max(f.Heaviest, link.Weight)
		for rest := link.Weight; rest != 0; {
			f.Grain, rest = rest, f.Grain%rest
		}
	}
}
