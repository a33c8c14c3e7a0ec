package field

import (
	"reflect"
	"slices"
	"sync"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/internal/value"
	"github.com/recount-checker/recount/model/kernel"
)

// Program is a field program whose nodes export an X. It may also be [Sensing].
type Program[X comparable] interface {
	// Clean returns the export of a node that has not fired yet.
	Clean(n Node) X
	// Arbitrary returns an export that a fault may have left. The outcomes of its choices are the start states from
	// which self-stabilization is judged, so they must include all that Fire can return: a check that finds
	// otherwise fails, and names the export.
	Arbitrary(n Node, choose Chooser) X
	// Fire returns the node's next export.
	Fire(c Context[X]) X
}

// Sensing is a [Program] whose nodes have sensors.
type Sensing interface {
	// Sensors returns the stages that the environment takes a node's sensors through. With none, all stay off.
	Sensors(n Node) []Stage
}

// Stage is a period during which the named sensors of a node are on, and its others off. Nothing forces the
// environment to end a stage, and the last lasts for ever.
type Stage struct{ erased kernel.Stage }

// While is a stage that the environment may end at any moment.
func While(on ...string) Stage { return stage(on, kernel.UntilAnyMoment) }

// UntilSettled is a stage that the environment may end once the whole field is at a fixed point.
func UntilSettled(on ...string) Stage { return stage(on, kernel.UntilSettled) }

// Once is a stage that ends when the node has fired once.
func Once(on ...string) Stage { return stage(on, kernel.UntilFired) }

func stage(on []string, until kernel.Until) Stage {
	return Stage{kernel.Stage{On: model.SetOf(on...), Until: until}}
}

// Erase returns the program as tools take it, or says why its exports are not plain data. Most callers want
// spec.Field.
func Erase[X comparable](program Program[X]) (*kernel.Field, error) {
	box, err := kernel.Boxer[X]()
	if err != nil {
		return nil, err
	}
	floats, _ := value.CheckType(reflect.TypeFor[X]())
	rooms := &sync.Pool{New: func() any { return new(room) }}
	erased := &kernel.Field{
		Export: reflect.TypeFor[X](),
		Start:  kernel.StartClean,
		Clean:  func(at *kernel.FieldSite) kernel.Value { return box(program.Clean(nodeAt(at))) },
		Arbitrary: func(at *kernel.FieldSite, coins *kernel.Coins) kernel.Value {
			return box(program.Arbitrary(nodeAt(at), Chooser{coins: coins, network: at.Network}))
		},
		Fire: func(at *kernel.FieldSite, sensors kernel.Sensors, exports []kernel.Value, severed []int) kernel.Value {
			room := rooms.Get().(*room)
			defer rooms.Put(room)
			room.used = 0
			c := contextAt[X](Node{site: at, sensors: sensors, room: room}, exports, severed)
			// Boxing is what refuses -0, which == takes for 0.
			if export := program.Fire(c); floats || export != c.Self {
				return box(export)
			}
			return exports[at.Position]
		},
	}
	if stacked, ok := program.(interface{ layers() *kernel.FieldLayers }); ok {
		erased.Layers = stacked.layers()
	}
	if sensing, ok := program.(Sensing); ok {
		erased.Script = func(at *kernel.FieldSite) (script []kernel.Stage) {
			for _, s := range sensing.Sensors(nodeAt(at)) {
				script = append(script, s.erased)
			}
			return script
		}
	} else if hasMethod(program, "Sensors") {
		return nil, &kernel.ModelError{Cause: reflect.TypeOf(program).String() +
			" has a method Sensors but is not a field.Sensing: check its signature and receiver"}
	}
	return erased, nil
}

func hasMethod(v any, name string) bool {
	t := reflect.TypeOf(v)
	if t.Kind() != reflect.Pointer {
		t = reflect.PointerTo(t)
	}
	_, has := t.MethodByName(name)
	return has
}

func contextAt[X comparable](node Node, exports []kernel.Value, severed []int) Context[X] {
	neighbours := neighboursIn[X](node.room, len(node.site.Links))
	for _, link := range node.site.Links {
		if !slices.Contains(severed, link.Index) {
			neighbours = append(neighbours, Neighbour[X]{UID: link.UID, Weight: link.Weight, Export: exports[link.From].(X)})
		}
	}
	node.degree = len(neighbours)
	return Context[X]{Node: node, Self: exports[node.site.Position].(X), Neighbours: neighbours}
}

// room holds the lists of neighbours that one firing needs. The next firing asks for much the same types in the same
// order, and reuses them.
type room struct {
	lists []any
	used  int
	// extensions serves [Candidacy].
	extensions []extension
}

// neighboursIn returns an empty list with the given capacity. A context that a test has made has no room.
func neighboursIn[X comparable](r *room, capacity int) []Neighbour[X] {
	if r == nil {
		return make([]Neighbour[X], 0, capacity)
	}
	if r.used == len(r.lists) {
		r.lists = append(r.lists, nil)
	}
	list, fits := r.lists[r.used].([]Neighbour[X])
	if !fits || cap(list) < capacity {
		list = make([]Neighbour[X], 0, capacity)
		r.lists[r.used] = list
	}
	r.used++
	return list
}
