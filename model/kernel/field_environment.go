package kernel

import "slices"

func (r *FieldRules) readScripts() {
	if !r.program.hasEnvironment() {
		return
	}
	r.first = Environment{}
	if r.program.Script == nil {
		return
	}
	for position := range r.sites {
		if r.sites[position].Script = r.program.Script(&r.sites[position]); len(r.sites[position].Script) > 0 {
			r.first = r.atStage(r.first, position, 0)
		}
		if len(r.sites[position].Script) > 1 {
			r.scripted = append(r.scripted, position)
		}
	}
}

func (r *FieldRules) atStage(shared Value, position, stage int) Value {
	environment := shared.(Environment)
	reading := Reading{Stage: stage, On: SensorsOn(r.sites[position].Script[stage].On)}
	environment.Sensors = environment.Sensors.With(r.sites[position].UID, reading)
	return environment
}

// progress returns the number of a node's stage, and whether another follows.
func (r *FieldRules) progress(shared Value, position int) (stage int, more bool) {
	if len(r.sites[position].Script) < 2 {
		return 0, false
	}
	reading, _ := shared.(Environment).Sensors.Get(r.sites[position].UID)
	return reading.Stage, reading.Stage+1 < len(r.sites[position].Script)
}

func (r *FieldRules) stage(shared Value, position int) Stage {
	if len(r.sites[position].Script) == 0 {
		return Stage{}
	}
	stage, _ := r.progress(shared, position)
	return r.sites[position].Script[stage]
}

// Fired returns the shared value after a node has fired, which ends a stage that lasts for one firing.
func (r *FieldRules) Fired(shared Value, position int) Value {
	if stage, more := r.progress(shared, position); more && r.sites[position].Script[stage].Until == UntilFired {
		return r.atStage(shared, position, stage+1)
	}
	return shared
}

// Acts lists what the environment can do in a state, given whether it is a fixed point. It reads no export.
func (r *FieldRules) Acts(shared Value, severed []int, settled bool) []Action {
	var acts []Action
	for _, position := range r.scripted {
		stage, more := r.progress(shared, position)
		script := r.sites[position].Script
		if until := script[stage].Until; more && (until == UntilAnyMoment || until == UntilSettled && settled) {
			acts = append(acts, Action{Verb: Sense, Node: position, Name: script[stage+1].name(), Index: stage + 1})
		}
	}
	start := r.program.Start
	switch {
	case !settled && start != StartChurn:
	case (start == StartCut || start == StartChurn) && !shared.(Environment).Cut:
		for _, links := range r.cuts() {
			acts = append(acts, Action{Verb: Sever, Links: links})
		}
	case (start == StartJoin || start == StartChurn) && len(severed) > 0:
		acts = append(acts, Action{Verb: Join, Links: severed})
	}
	return acts
}

// Act returns the shared value and the severed links after one of [FieldRules.Acts].
func (r *FieldRules) Act(shared Value, severed []int, a Action) (Value, []int) {
	switch a.Verb {
	case Sense:
		return r.atStage(shared, a.Node, a.Index), severed
	case Sever:
		environment := shared.(Environment)
		environment.Cut = true
		return environment, a.Links
	default:
		return shared, nil
	}
}

// cuts lists the sets of links that can be lost or gained: those between two nodes, and all those of one node.
func (r *FieldRules) cuts() [][]int {
	var cuts [][]int
	for position := range r.sites {
		own := slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.network.In(position), r.network.Out(position)))))
		towards := map[int][]int{}
		for _, index := range own {
			link := r.network.Link(index)
			other := link.From + link.To - position
			towards[other] = append(towards[other], index)
		}
		for _, edge := range towards {
			cuts = append(cuts, edge)
		}
		if len(own) > 0 {
			cuts = append(cuts, own)
		}
	}
	slices.SortFunc(cuts, slices.Compare)
	return slices.CompactFunc(cuts, slices.Equal)
}
