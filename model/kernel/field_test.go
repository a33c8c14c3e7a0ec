package kernel_test

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/topology"
)

// degrees is the field program in which a node exports its degree, or -1 while its sensor is on.
func degrees(start kernel.FieldStart, script ...kernel.Stage) *kernel.Field {
	return &kernel.Field{
		Export: reflect.TypeFor[int](), Start: start,
		Clean: func(*kernel.FieldSite) kernel.Value { return 0 },
		Fire: func(at *kernel.FieldSite, sensors kernel.Sensors, _ []kernel.Value, severed []int) kernel.Value {
			if kernel.SensorsOn(sensors).Has("on") {
				return -1
			}
			degree := len(at.Links)
			for _, link := range at.Links {
				if model.SetOf(severed...).Has(link.Index) {
					degree--
				}
			}
			return degree
		},
		Script: func(at *kernel.FieldSite) []kernel.Stage {
			if at.Rank == 1 {
				return script
			}
			return nil
		},
	}
}

func onATriangle(program *kernel.Field, setting model.Setting, uids ...model.UID) (*kernel.System, error) {
	network, err := topology.Complete.Network(3)
	if err != nil {
		return nil, err
	}
	return kernel.NewSystem(program, model.Instance{Network: network, UIDs: uids}, setting)
}

// exploreField returns how many steps have each verb, and how many states are ends.
func exploreField(t *testing.T, program *kernel.Field) (verbs map[kernel.Verb]int, ends int) {
	t.Helper()
	sys, err := onATriangle(program, model.Setting{}, 1, 2, 3)
	require.NoError(t, err)
	verbs = map[kernel.Verb]int{}
	var reached kernel.Index
	expand := func(from *kernel.State) {
		for step, err := range sys.Successors(from) {
			require.NoError(t, err)
			verbs[step.Action.Verb]++
			reached.Add(step.State)
		}
	}
	expand(nil)
	for i := 0; i < reached.Len(); i++ { //nolint:intrange // The index grows inside the loop.
		expand(reached.At(i))
		ended, err := sys.Ended(reached.At(i))
		require.NoError(t, err)
		if ended {
			ends++
		}
	}
	return verbs, ends
}

func TestFiringsThatChangeNothingAreStepsUntilTheFixedPoint(t *testing.T) {
	verbs, ends := exploreField(t, degrees(kernel.StartClean))
	assert.Equal(t, map[kernel.Verb]int{kernel.Start: 1, kernel.Fire: 7 * 3}, verbs, "each subset of nodes but the whole has fired")
	assert.Equal(t, 1, ends)
}

func TestTheEnvironmentChangesOneEdgeOrOneNode(t *testing.T) {
	const cuts = 3 + 3
	for start, expected := range map[kernel.FieldStart]map[kernel.Verb]int{
		kernel.StartCut:  {kernel.Start: 1, kernel.Sever: cuts, kernel.Round: 1 + cuts},
		kernel.StartJoin: {kernel.Start: cuts, kernel.Join: cuts, kernel.Round: 2 * cuts},
	} {
		program := degrees(start)
		program.LockStep = true
		verbs, ends := exploreField(t, program)
		assert.Equal(t, expected, verbs, start)
		assert.Equal(t, 1+cuts, ends, start)
	}
}

func TestAStageEndsWhenItsScriptSays(t *testing.T) {
	on := model.SetOf("on")
	for until, expected := range map[kernel.Until]map[kernel.Verb]int{
		kernel.UntilAnyMoment: {kernel.Start: 1, kernel.Sense: 2, kernel.Round: 3},
		kernel.UntilSettled:   {kernel.Start: 1, kernel.Sense: 1, kernel.Round: 2},
		kernel.UntilFired:     {kernel.Start: 1, kernel.Round: 2},
	} {
		program := degrees(kernel.StartClean, kernel.Stage{On: on, Until: until}, kernel.Stage{})
		program.LockStep = true
		verbs, _ := exploreField(t, program)
		assert.Equal(t, expected, verbs, until)
	}
}

func TestAFieldRefusesFaultsAndRepeatedUIDs(t *testing.T) {
	_, err := onATriangle(degrees(kernel.StartClean), model.Setting{Faults: model.Faults{Loss: 1}}, 1, 2, 3)
	require.ErrorContains(t, err, "sends no messages")
	_, err = onATriangle(degrees(kernel.StartClean), model.Setting{}, 2, 1, 2)
	require.ErrorContains(t, err, "two nodes have the UID 2")
}
