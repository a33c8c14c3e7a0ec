package kernel

import (
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/recount-checker/recount/model/internal/value"
	"github.com/recount-checker/recount/model/lts"
)

// offerList collects the offers of one call.
type offerList[L, G comparable] struct {
	offers      []Offer
	offer       func(name string, local L, shared G)
	offerShared func(name string, shared G)
	// lent holds the shared values of a trial, whose boxes point here.
	lent []G
}

// newOfferList returns an empty list: for a trial, that of the last one. A large shared value is then not boxed anew for
// each offer, which would cost more than making it.
func newOfferList[L, G comparable](trial *any, boxLocal func(L) Value, boxShared func(G) Value) *offerList[L, G] {
	if trial != nil {
		if l, is := (*trial).(*offerList[L, G]); is {
			l.offers, l.lent = l.offers[:0], l.lent[:0]
			return l
		}
	}
	l := new(offerList[L, G])
	l.offer = func(name string, local L, shared G) { l.add(name, boxLocal(local), boxShared(shared)) }
	l.offerShared = func(name string, shared G) { l.add(name, nil, boxShared(shared)) }
	if trial == nil {
		return l
	}
	*trial = l
	if floats, _ := value.CheckType(reflect.TypeFor[G]()); !floats && value.IsIndirect(reflect.TypeFor[G]()) {
		var zero Value = *new(G)
		l.offer = func(name string, local L, shared G) {
			l.lent = append(l.lent, shared)
			l.add(name, boxLocal(local), value.BoxAt(zero, unsafe.Pointer(&l.lent[len(l.lent)-1])))
		}
		l.offerShared = func(name string, shared G) {
			l.lent = append(l.lent, shared)
			l.add(name, nil, value.BoxAt(zero, unsafe.Pointer(&l.lent[len(l.lent)-1])))
		}
	}
	return l
}

func (l *offerList[L, G]) add(name string, local, shared Value) {
	if len(l.offers) == cap(l.offers) { // Append would grow a long list by a quarter, which costs more than filling it.
		l.offers = slices.Grow(l.offers, 3*len(l.offers))
	}
	l.offers = append(l.offers, Offer{Name: name, Local: local, Shared: shared})
}

// fewNames is how many names of moves are searched faster in a list than in a map.
const fewNames = 12

// nameCounts counts the offers of each name.
type nameCounts struct {
	names  [fewNames]string
	counts [fewNames]int
	others map[string]int
}

// add returns the count before it.
func (c *nameCounts) add(name string) int {
	for i := range c.names {
		if c.counts[i] == 0 || c.names[i] == name {
			c.names[i], c.counts[i] = name, c.counts[i]+1
			return c.counts[i] - 1
		}
	}
	if c.others == nil {
		c.others = map[string]int{}
	}
	c.others[name]++
	return c.others[name] - 1
}

type moveName struct {
	// beyond is as in lts.Label.
	name, beyond string
	node         int
	optional     bool
}

// moveFamilies finds those of one handler among all the machine's.
type moveFamilies struct {
	node     int
	optional bool
	all      *sync.Map
	first    [fewNames]atomic.Pointer[moveFamily]
}

func (m *moveFamilies) of(name, beyond string) *moveFamily {
	vacant := 0
	for ; vacant < fewNames; vacant++ {
		if family := m.first[vacant].Load(); family == nil {
			break
		} else if family.name == name && family.beyond == beyond {
			return family
		}
	}
	key := moveName{name, beyond, m.node, m.optional}
	family, known := m.all.Load(key)
	if !known {
		family, _ = m.all.LoadOrStore(key, &moveFamily{moveName: key})
	}
	if vacant < fewNames {
		m.first[vacant].Store(family.(*moveFamily))
	}
	return family.(*moveFamily)
}

// moveFamily holds the labels of the moves of one name: for each index, one that acts and then one that is idle.
type moveFamily struct {
	moveName
	// first spares the lock for the labels at the head of the list.
	first  [16]atomic.Pointer[lts.Label]
	lock   sync.Mutex
	labels []*lts.Label
}

func (f *moveFamily) label(index int, idle bool) *lts.Label {
	at := 2 * index
	if idle {
		at++
	}
	if at < len(f.first) {
		if label := f.first[at].Load(); label != nil {
			return label
		}
	}
	f.lock.Lock()
	defer f.lock.Unlock()
	if f.labels = append(f.labels, make([]*lts.Label, max(at+1-len(f.labels), 0))...); f.labels[at] == nil {
		f.labels[at] = Action{Verb: Move, Node: f.node, Name: f.name, Index: index, Optional: f.optional}.label()
		if f.labels[at].Idle, f.labels[at].Beyond = idle, f.beyond; at < len(f.first) {
			f.first[at].Store(f.labels[at])
		}
	}
	return f.labels[at]
}
