package alertbubble

import (
	_ "embed" // For the descriptions.
	"strconv"
	"strings"

	"github.com/recount-checker/recount/model/field"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

var (
	//go:embed doc.go
	doc string
	//go:embed repaired.txt
	repairedDoc string
)

// Spec is the process as published, with what does and does not hold of it, and its broken variants.
var Spec = define("alert-bubble", false, unchanged).Describe(doc).
	Broken("one-hop-short", "Leaves at max-hops, not beyond it.", "bubble-is-ball", define("", false, oneHopShort)).
	Broken("local-total", "Reports its own count for the origin's.", "count-correct", define("", false, withLocalTotal))

// Repaired is the process on [field.SpawnBounded], with an origin that is a source only while the alarm lasts.
var Repaired = define("alert-bubble-repaired", true, unchanged).Describe(repairedDoc).
	Broken("origin-revives", "The origin is a source whenever it takes part.", "extinguished",
		define("", true, originRevives).Default(oneAtATime("pulse"))).
	Broken("endless-wave", "A mark travels any distance.", "settles",
		define("", true, withEndlessWave).Default(oneAtATime("realarm"))).
	Broken("hasty-newcomer", "A node joins although a neighbour holds a mark.", "settles",
		define("", true, withHastyNewcomer).Default(oneAtATime("realarm")))

func oneAtATime(scenario string) spec.Scope {
	params := map[string]string{"scheduler": "fair", "counts": "off", "max-hops": "3", "scenario": scenario}
	return spec.Scope{MinSize: 1, MaxSize: 4, Params: params}
}

func counts(setting string) spec.Scope {
	return spec.Scope{Params: map[string]string{"counts": setting}}
}

func unchanged(p program) field.Program[State] { return p }

var scripts = map[string][]field.Stage{
	"alarm":      {field.While(alarmSensor)},
	"clear":      {field.While(clearSensor)},
	"late-pulse": {field.UntilSettled(alarmSensor), field.Once(clearSensor), field.While()},
	"pulse":      {field.While(alarmSensor), field.Once(clearSensor), field.While()},
	"realarm":    {field.While(alarmSensor), field.Once(clearSensor), field.While(alarmSensor)},
}

func define(name string, repaired bool, vary func(program) field.Program[State]) spec.Spec {
	return spec.WithParams(func(params *spec.Params) spec.Spec {
		const mostHops = 10_000
		scenario := params.OneOf("scenario", []string{"alarm", "clear", "late-pulse", "pulse", "realarm"}, "what each origin senses")
		p := program{
			script: scripts[scenario], pulses: strings.HasSuffix(scenario, "pulse"),
			boundedWave: repaired, sourceNeedsAlarm: repaired,
			maxHops: params.Int("max-hops", 2, 1, mostHops, "how far a process spreads"),
			origins: params.Int("origins", 1, 1, 100, "how many nodes, those with the least UIDs, each have a process"),
			counts:  params.OneOf("counts", []string{"on", "off"}, "whether nodes count the bubble") == "on",
		}
		p.emitHops = params.Int("emit-hops", p.maxHops, 0, mostHops, "how far from the origin nodes give a result")
		claims, offers := p.theorems(scenario)
		s := spec.Field(name, vary(p), topology.Graphs, claims...).Offer(offers...).With(spec.Marks(mark)).
			DefaultFor("extinguished", spec.Scope{Params: map[string]string{"scenario": "late-pulse"}}).
			DefaultFor("count-correct", counts("on")).
			DefaultFor("self-stabilizing", counts("off")). // Arbitrary counts on three nodes make millions of starts.
			Default(spec.Scope{MinSize: 1, MaxSize: 5, Instances: topology.Selection{Weights: topology.FileWeights}})
		if scenario == "clear" { // From a clean start nothing would ever happen, and no count matters.
			s = s.Default(spec.Scope{Params: map[string]string{"start": "any", "counts": "off"}})
		}
		if p.counts {
			return s.DefaultFromAny(spec.Sizes(1, 3))
		}
		return s.DefaultFromAny(spec.Sizes(1, 4))
	})
}

func (p program) theorems(scenario string) (claims, offers []properties.Property) {
	lasting := []properties.Property{properties.Settles(), p.bubbleIsBall()}
	if p.counts {
		lasting = append(lasting, p.countCorrect())
	}
	ending := []properties.Property{p.extinguished()}
	switch scenario {
	case "alarm", "realarm":
		return lasting, ending
	case "clear":
		return ending, lasting
	default:
		return append(ending, lasting...), nil
	}
}

// mark shows the origins as leaders, and groups nodes by the processes that they take part in.
func mark(s State) (m spec.Mark) {
	var keys []string
	for key, p := range s.Processes.All() {
		if p.Status.TakesPart() {
			keys = append(keys, strconv.Itoa(key))
			m.Leader = m.Leader || p.Export.Hops == 0
		}
	}
	m.Group = strings.Join(keys, "+")
	return m
}
