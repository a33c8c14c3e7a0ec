package explorer_test

import (
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/explorer"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/properties/spec"
)

const rooms, pastimes, oddRoom = 100, 20, 90

// guest enters a room by one of two doors, idles there in many ways, and leaves. That makes enough steps for its objects to be
// used again. In the odd room, one step may raise a hidden flag, and another then emits.
type guest struct {
	Room          int
	raises, reads int
	// Any other idling lowers the flag, unless it is a global.
	global, flag bool
	captured     func() *bool
}

// Steps are numbered by their pastime, but for these.
const backDoor, leaving, never = -1, -2, -3

var globalFlags sync.Map

func (g *guest) do(ctx model.Context, step int) {
	if g.Room != oddRoom {
		return
	}
	flag := &g.flag
	if g.global {
		own, _ := globalFlags.LoadOrStore(g, new(bool))
		flag = own.(*bool)
	} else if g.captured != nil {
		flag = g.captured()
	}
	if *flag && step == g.reads {
		ctx.Emit("raised")
	}
	*flag = step == g.raises || *flag && g.global
}

func (*guest) Receive(model.Context, model.NodeID, any) {}
func (g *guest) View() int                              { return g.Room }

func (g *guest) Events(on model.Events) {
	on.Optional("enter", g.Room == 0, func(ctx model.Context) {
		if g.Room = 1 + ctx.Any(rooms); ctx.Any(2) == 1 {
			g.do(ctx, backDoor)
		}
	})
	for i := 0; i < pastimes && g.Room > 0; i++ {
		on.Optional("idle", true, func(ctx model.Context) { g.do(ctx, i) })
	}
	on.Optional("leave", g.Room > 0, func(ctx model.Context) { g.do(ctx, leaving); g.Room = -1 })
}

func TestAuditPairsAllStepsWhenItReusesObjects(t *testing.T) {
	t.Cleanup(globalFlags.Clear)
	for name, pair := range map[string][2]int{
		"two moves": {backDoor, leaving}, "a move and a loop": {backDoor, 12}, "a loop and a move": {9, leaving},
	} {
		for place, blamed := range map[string]string{"field": "differ in flag", "func": "captured by captured", "global": "a global variable"} {
			t.Run(name+" with a "+place, func(t *testing.T) {
				if os.Getenv("RECOUNT_LONG") == "" && (place != "field" || name == "two moves") {
					t.Skip("set RECOUNT_LONG")
				}
				_, err := checkObjects(t, spec.Actors("guest", spec.Object("node", 1, func(model.Context) *guest {
					g := &guest{raises: pair[0], reads: pair[1], global: place == "global"}
					if flag := new(bool); place == "func" {
						g.captured = func() *bool { return flag }
					}
					return g
				}, "flag")))
				requireFaulty(t, err, blamed)
			})
		}
	}
}

func TestStepsThatWriteNothingShareAnObject(t *testing.T) {
	if os.Getenv("RECOUNT_LONG") == "" {
		t.Skip("set RECOUNT_LONG")
	}
	builds := func(captured func() *bool) int64 {
		var built atomic.Int64
		result, err := checkObjects(t, spec.Actors("guest", spec.Object("node", 1, func(model.Context) *guest {
			built.Add(1)
			return &guest{raises: never, reads: never, captured: captured}
		})))
		require.NoError(t, err)
		require.Equal(t, explorer.Holds, result.Verdict)
		require.EqualValues(t, 1+rooms+1, result.Sizes[0].States)
		return built.Load()
	}
	assert.Less(t, builds(nil)+2*rooms*pastimes, builds(func() *bool { return new(bool) }), "a closure calls for replays after each door")
}
