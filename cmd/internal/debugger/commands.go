package debugger

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/recount-checker/recount/counterexamples/render"
)

type command struct {
	names          []string
	argument, help string
	run            func(d *debugger, argument string) error
}

func commands() []command {
	return []command{
		{[]string{"next", "n", "forward"}, "[COUNT]", "step forward", (*debugger).next},
		{[]string{"back", "b"}, "[COUNT]", "step back", (*debugger).back},
		{[]string{"goto", "g"}, "STEP|end", "go to a step; 0 is the start", (*debugger).goTo},
		{[]string{"show", "s"}, "[NODE|shared]", "show one node, or the whole state", (*debugger).show},
		{[]string{"until", "u"}, "FIELD [NODE]", "run until a field changes, in any node or in one", (*debugger).until},
		{[]string{"actions", "a"}, "", "list what can happen next", (*debugger).actions},
		{[]string{"take", "t"}, "NUMBER", "take one of those actions, which may start a branch", (*debugger).take},
		{[]string{"table"}, "", "print the whole run", (*debugger).table},
		{[]string{"save"}, "FILE", "save the run, branch included, as a new trace", (*debugger).save},
		{[]string{"reset"}, "", "drop the branch and return to the original run", (*debugger).reset},
		{[]string{"help", "h", "?"}, "", "list the commands", (*debugger).help},
		{[]string{"quit", "q", "exit"}, "", "leave", func(d *debugger, _ string) error { d.done = true; return nil }},
	}
}

func (d *debugger) help(string) error {
	for _, c := range commands() {
		d.say("  %-26s %s", strings.Join(c.names, ", ")+" "+c.argument, c.help)
	}
	return nil
}

func (d *debugger) next(count string) error { return d.move(count, 1, "The run has no further step.") }

func (d *debugger) back(count string) error { return d.move(count, -1, "This is the start.") }

func (d *debugger) move(argument string, direction int, atLimit string) error {
	count := 1
	if argument != "" {
		var err error
		if count, err = strconv.Atoi(argument); err != nil || count < 1 {
			return fmt.Errorf("%q is not a number of steps", argument)
		}
	}
	last := d.run.Len()
	if to := max(0, min(d.step+direction*min(count, last), last)); to == d.step {
		d.say("%s", atLimit)
	} else {
		d.step = to
		d.showStep()
	}
	return nil
}

func (d *debugger) goTo(argument string) error {
	step, err := strconv.Atoi(argument)
	if argument == "end" {
		step, err = d.run.Len(), nil
	}
	if err != nil || step < 0 || step > d.run.Len() {
		return fmt.Errorf("there is no step %q: the steps are 0 to %d", argument, d.run.Len())
	}
	d.step = step
	d.showStep()
	return nil
}

// lanes returns the one node that has the name, or all of them if the name is empty.
func (d *debugger) lanes(name string) ([]int, error) {
	all := d.story.Lanes()
	if name == "" {
		return all, nil
	}
	var names []string
	for _, lane := range all {
		if label := d.story.Label(lane); name == label || name == "node "+label || lane == render.Shared && name == "shared" {
			return []int{lane}, nil
		}
		names = append(names, d.story.Label(lane))
	}
	return nil, fmt.Errorf("there is no node %q: the nodes are %s", name, some(names))
}

func some(names []string) string {
	const most = 20
	if len(names) > most {
		names = append(names[:most:most], "…")
	}
	return strings.Join(names, ", ")
}

// until takes a field's path or any run of its parts, in any case. A state that is not a struct is the field "state".
func (d *debugger) until(argument string) error {
	field, node := firstWord(argument)
	if field == "" {
		return errors.New("until needs the name of a field")
	}
	lanes, err := d.lanes(node)
	if err != nil {
		return err
	}
	named := func(e render.Entry) bool {
		return strings.Contains(strings.ToLower(".state."+e.Name+"."), strings.ToLower("."+field+"."))
	}
	var known []string
	exists := false
	for _, lane := range lanes {
		for _, e := range d.story.Entries(d.step, lane) {
			if exists = exists || named(e); e.Name != "" && !slices.Contains(known, e.Name) {
				known = append(known, e.Name)
			}
		}
	}
	if !exists {
		return fmt.Errorf("there is no field %q: the fields are %s", field, some(append(known, "state (any of them)")))
	}
	for step := d.step + 1; step <= d.run.Len(); step++ {
		for _, lane := range lanes {
			if slices.ContainsFunc(d.story.Entries(step, lane), func(e render.Entry) bool { return e.Changed && named(e) }) {
				d.step = step
				d.showStep()
				return nil
			}
		}
	}
	if node != "" {
		field += " of " + d.title(lanes[0])
	}
	d.say("%s does not change after step %d.", field, d.step)
	return nil
}

func (d *debugger) table(string) error {
	return render.Text(d.out, d.trace, render.Options{Colour: d.options.Colour, Width: d.options.Width})
}
