package render

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/recount-checker/recount/counterexamples"
	"github.com/recount-checker/recount/model/kernel"
)

// mermaidText writes as an entity every ASCII character that Mermaid, Markdown or HTML might act on.
func mermaidText(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" =,.()[]{}*+-_/", r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}

// Mermaid writes a trace as a Mermaid sequence diagram. A message is drawn at the step in which it arrives or is lost,
// since such a diagram has no slanted arrows.
func Mermaid(w io.Writer, t *counterexamples.Trace, o Options) error {
	story, err := NewStory(t)
	if err != nil {
		return err
	}
	d, shown := &sequence{Story: story, indent: "    "}, story.shown(o)
	d.out.WriteString("sequenceDiagram\n")
	for _, lane := range story.lanes {
		name := story.title(lane)
		if story.blamed(lane) {
			name += " (at fault)"
		}
		d.line("participant %s as %s", participant(lane), mermaidText(name))
	}
	d.across(strings.TrimSpace(story.Heading() + ". " + story.Key()))
	ending := map[int][]*flight{}
	for _, f := range story.flights() {
		if step := f.ended; shown.carries(f, t.Len()) {
			if f.fate == pending {
				step = len(t.Steps)
			}
			ending[step] = append(ending[step], f)
		}
	}
	for step := range t.Steps {
		if story.inLoop(step) && !story.inLoop(step-1) {
			d.line("loop for ever")
			d.indent += d.indent
		}
		if shown.steps[step] {
			d.step(step, ending[step], shown)
		}
	}
	if t.LoopStart != nil {
		d.indent = d.indent[:len(d.indent)/2]
		d.line("end")
	}
	d.messages(ending[len(t.Steps)])
	d.across(story.Outcome())
	_, err = d.out.WriteTo(w)
	return err
}

type sequence struct {
	*Story
	out    bytes.Buffer
	indent string
}

func participant(lane int) string {
	if lane == Shared {
		return "shared"
	}
	return fmt.Sprintf("n%d", lane)
}

func (d *sequence) line(format string, args ...any) {
	fmt.Fprintf(&d.out, d.indent+format+"\n", args...)
}

func (d *sequence) note(over string, width int, items []string) {
	var lines []string
	for _, item := range items {
		for _, piece := range wrap(item, width) {
			lines = append(lines, mermaidText(strings.TrimSpace(piece)))
		}
	}
	if lines != nil {
		d.line("Note over %s: %s", over, strings.Join(lines, "<br/>"))
	}
}

// laneWidth is about the number of characters that Mermaid leaves between two lifelines.
const laneWidth = 28

func (d *sequence) across(text string) {
	over := participant(d.lanes[0])
	if len(d.lanes) > 1 {
		over += "," + participant(d.lanes[len(d.lanes)-1])
	}
	d.note(over, laneWidth*max(len(d.lanes)-1, 1), []string{text})
}

func (d *sequence) step(step int, ending []*flight, shown *slice) {
	heading := fmt.Sprintf("%d. %s", step, d.Action(step))
	if d.isFault(step) {
		heading = fmt.Sprintf("%d. FAULT, %s", step, d.Action(step))
	}
	actor, single := d.actor(step)
	if !single {
		d.across(heading)
	}
	d.messages(ending)
	var sends map[int][]string
	if d.trace.Steps[step].Action.Verb != kernel.Round {
		sends = d.Sends(step)
	}
	for _, lane := range d.lanes {
		if !shown.has(step, lane) {
			continue
		}
		var items []string
		if single && lane == actor {
			items = append(items, heading)
		}
		for _, e := range d.Entries(step, lane) {
			if step == 0 || e.Changed {
				items = append(items, e.brief())
			}
		}
		d.note(participant(lane), laneWidth, append(items, sends[lane]...))
	}
}

func (d *sequence) messages(flights []*flight) {
	for _, f := range flights {
		arrow, remark := "->>", ""
		switch f.fate {
		case lost:
			arrow, remark = "--x", " (lost)"
		case pending:
			arrow, remark = "--)", " (in flight)"
		case delivered:
		}
		d.line("%s%s%s: %s", participant(f.from), arrow, participant(f.to), mermaidText(f.message+remark))
	}
}
