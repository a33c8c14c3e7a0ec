package render

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"html"
	"io"
	"strings"

	"github.com/recount-checker/recount/counterexamples"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
)

//go:embed page
var pageFiles embed.FS

func pageText(names ...string) string {
	var text strings.Builder
	for _, name := range names {
		content, _ := pageFiles.ReadFile("page/" + name) // They are embedded.
		text.Write(content)
	}
	// A browser hashes a script after it has done the same to its line ends.
	return strings.ReplaceAll(text.String(), "\r\n", "\n")
}

// HTML writes a trace as one page that needs no other file and no network. It shows the network, a space-time diagram
// and each step's changes, with controls to move through the run.
func HTML(w io.Writer, t *counterexamples.Trace, o Options) error {
	story, err := NewStory(t)
	if err != nil {
		return err
	}
	// Marshal escapes <, > and &, so that no text can close the element that holds the data.
	data, err := json.Marshal(newPage(story, o))
	if err != nil {
		return err
	}
	script := pageText("run.js", "network.js", "timeline.js", "tables.js", "controls.js")
	hash := sha256.Sum256([]byte(script))
	_, err = strings.NewReplacer(
		"{{title}}", html.EscapeString(printable(t.Algorithm)),
		"{{scope}}", html.EscapeString(story.scope()),
		"{{outcome}}", html.EscapeString(story.Outcome()),
		"{{key}}", html.EscapeString(story.Key()),
		"{{loop}}", story.Loop(),
		"{{hash}}", base64.StdEncoding.EncodeToString(hash[:]),
		"{{style}}", pageText("page.css"),
		"{{data}}", string(data),
		"{{script}}", script,
	).WriteString(w, pageText("page.html"))
	return err
}

// page is what the page's script reads. Lanes are indices into Lanes; states and messages are each stored once.
type page struct {
	Lanes    []pageLane `json:"lanes"`
	Links    []pageLink `json:"links"`
	Directed bool       `json:"directed"`
	Round    bool       `json:"round"`
	// Messaging says that the model has messages.
	Messaging bool `json:"messaging"`
	Machine   bool `json:"machine"`
	Violated  bool `json:"violated"`
	Ended     bool `json:"ended"`
	LoopStart *int `json:"loopStart"`
	Sliced    bool `json:"sliced"`
	// States are lists of fields, each a name and a value.
	States [][][2]string `json:"states"`
	// Messages have their text in full and in short.
	Messages [][2]string `json:"messages"`
	Steps    []pageStep  `json:"steps"`
	// Flights are each a link, a message, the steps of sending, birth and end, a fate, and 1 if in the slice.
	Flights [][7]int `json:"flights"`
}

type pageLane struct {
	Label  string  `json:"label"`
	Shared bool    `json:"shared,omitempty"`
	Blamed bool    `json:"blamed,omitempty"`
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	// Until is the last step at which the lane is in the slice.
	Until int `json:"until"`
}

type pageLink struct {
	From   int    `json:"from"`
	To     int    `json:"to"`
	Weight string `json:"weight,omitempty"`
}

type pageStep struct {
	Words string `json:"words"`
	Actor *int   `json:"actor,omitempty"`
	// Deed is a word for what the actor does, unless it receives.
	Deed     string `json:"deed,omitempty"`
	LockStep bool   `json:"lockStep,omitempty"`
	Fault    bool   `json:"fault,omitempty"`
	Outside  bool   `json:"outside,omitempty"`
	// Set has pairs of a lane and its new state.
	Set     [][2]int `json:"set,omitempty"`
	Crashed []int    `json:"crashed,omitempty"`
	Asleep  []int    `json:"asleep,omitempty"`
	Leaders []int    `json:"leaders,omitempty"`
	Severed []int    `json:"severed,omitempty"`
}

func newPage(s *Story, o Options) *page {
	t, past, where := s.trace, s.shown(Options{Slice: true}), place(s.network)
	p := &page{
		Links: []pageLink{}, Flights: [][7]int{}, Directed: s.network.Directed(), Round: where.round, Sliced: o.Slice,
		Messaging: t.Model == kernel.KindSync || t.Model == kernel.KindAsync, Violated: t.Violation != nil, Ended: t.Ended,
		Machine: t.Model == kernel.KindMachine, LoopStart: t.LoopStart,
	}
	for _, lane := range s.lanes {
		shown := pageLane{Label: s.Label(lane), Shared: lane == Shared, Blamed: s.blamed(lane), Until: t.Len()}
		if lane != Shared {
			shown.X, shown.Y, shown.Until = where.points[lane].x, where.points[lane].y, past.until[lane]
		}
		p.Lanes = append(p.Lanes, shown)
	}
	p.addSteps(s, past)
	if !p.Machine && len(s.lanes) >= len(s.labels) {
		p.addLinks(s)
		p.addFlights(s, past)
	}
	return p
}

func (p *page) addLinks(s *Story) {
	for _, link := range s.network.Links() {
		shown := pageLink{From: link.From, To: link.To}
		if link.Weight != model.Unit {
			shown.Weight = link.Weight.String()
		}
		p.Links = append(p.Links, shown)
	}
}

func (p *page) addSteps(s *Story, past *slice) {
	numbers := map[string]int{}
	for i := range s.trace.Steps {
		state := &s.trace.Steps[i].State
		step := pageStep{
			Words: s.Action(i), LockStep: s.trace.Steps[i].Action.Verb == kernel.Round, Fault: s.isFault(i),
			Outside: !past.steps[i], Crashed: state.Crashed, Asleep: state.Asleep, Leaders: state.Leaders,
			Severed: state.Severed,
		}
		actor, single := s.actor(i)
		for index, lane := range s.lanes {
			if single && lane == actor {
				step.Actor, step.Deed = &index, deed(&s.trace.Steps[i].Action)
			}
			if i > 0 && len(s.changes(i, lane)) == 0 {
				continue
			}
			number, known := numbers[string(s.encoded(i, lane))]
			if !known {
				fields := [][2]string{}
				for _, e := range s.Entries(i, lane) {
					fields = append(fields, [2]string{e.Name, e.Value})
				}
				number, p.States = len(p.States), append(p.States, fields)
				numbers[string(s.encoded(i, lane))] = number
			}
			step.Set = append(step.Set, [2]int{index, number})
		}
		p.Steps = append(p.Steps, step)
	}
}

func deed(a *counterexamples.Action) string {
	if a.Verb == kernel.Deliver || a.Verb == kernel.Fire {
		return ""
	}
	return printable(cmp.Or(a.Name, string(a.Verb)))
}

func (p *page) addFlights(s *Story, past *slice) {
	numbers := map[string]int{}
	for _, f := range s.flights() {
		number, known := numbers[f.message]
		if !known {
			number, p.Messages = len(p.Messages), append(p.Messages, [2]string{f.message, f.content.short()})
			numbers[f.message] = number
		}
		carried := 0
		if past.carries(f, s.trace.Len()) {
			carried = 1
		}
		p.Flights = append(p.Flights, [7]int{f.link, number, f.sent, f.born, f.ended, int(f.fate), carried})
	}
}

// short is a message as a label on an arrow: its values without their names, and the names of its flags that are set.
func (v *value) short() string {
	var words []string
	for _, field := range v.leaves("") {
		if flag, isFlag := field.scalar.(bool); !isFlag || field.name == "" {
			words = append(words, field.text)
		} else if flag {
			words = append(words, field.name)
		}
	}
	if words == nil {
		return "•"
	}
	return strings.Join(words, " ")
}
