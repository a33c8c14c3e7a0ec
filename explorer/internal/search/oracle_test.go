package search_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/algorithms/floodmaxasync"
	"github.com/recount-checker/recount/algorithms/lcrasync"
	"github.com/recount-checker/recount/algorithms/raftelection"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/oracle"
	"github.com/recount-checker/recount/explorer/internal/search"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/judge"
	"github.com/recount-checker/recount/properties/spec"
)

func long() bool { return os.Getenv("RECOUNT_LONG") != "" }

// smallCases runs a test on random cases, with the outcome of the naive search.
func smallCases(t *testing.T, seeds uint64, test func(t *testing.T, request job.Search, want job.Outcome)) {
	if long() {
		seeds *= 5
	}
	for _, family := range oracle.Searched {
		for seed := range seeds {
			t.Run(fmt.Sprint(family, "-", seed), func(t *testing.T) {
				request, err := family.Case(seed, oracle.Safety...).Search()
				require.NoError(t, err)
				limited := request
				limited.MaxStates = 600
				want, err := oracle.Search(t.Context(), limited)
				require.NoError(t, err)
				if want.Stopped == "" {
					test(t, request, want)
				}
			})
		}
	}
}

// requireReproduces replays a finding in the kernel.
func requireReproduces(t *testing.T, request job.Search, found *job.Finding) {
	t.Helper()
	var state *kernel.State
	for _, step := range found.Run.Steps {
		taken, err := request.System.Apply(state, step.Action, kernel.Scripted(step.Coins))
		require.NoError(t, err)
		require.True(t, taken.State.Equal(step.State))
		state = taken.State
	}
	claim, violation, _, err := judge.First(request.Plan.Claims, request.System, found.Run)
	require.NoError(t, err)
	require.NotNil(t, violation)
	require.Equal(t, found.Claim, claim)
	require.Equal(t, found.Run.Len(), violation.Step)
}

func requireAgrees(t *testing.T, request job.Search, want, got job.Outcome) {
	t.Helper()
	require.Empty(t, got.Stopped)
	if want.Finding == nil {
		require.Nil(t, got.Finding)
		require.Equal(t, want.Tally, got.Tally)
		return
	}
	require.NotNil(t, got.Finding)
	require.Equal(t, want.Finding.Claim, got.Finding.Claim)
	require.Equal(t, want.Finding.Run.Len(), got.Finding.Run.Len())
	require.Equal(t, want.States, got.States)
	require.Equal(t, want.Transitions, got.Transitions)
	requireReproduces(t, request, got.Finding)
}

// Real protocols have longer channels than the random ones, and so more ways in which two steps can meet.
func TestShortCutsKeepTheCountsOfProtocols(t *testing.T) {
	search.TreatLevelsAsLarge(t)
	for name, setting := range map[string]model.Setting{
		"FIFO":      {},
		"unordered": {Channels: model.Unordered},
		"bounded":   {ChannelBound: 2},
		"faults":    {Faults: model.Faults{Crash: 1, Dup: 1}},
		"sleepers":  {Initiators: model.AnySubset, Faults: model.Faults{Partition: 1}},
	} {
		for _, s := range []spec.Spec{raftelection.Spec, lcrasync.Spec, floodmaxasync.Spec} {
			scope := spec.Scope{MinSize: 3, MaxSize: 3, Setting: setting}
			request := requestFor(t, s, scope)
			if request.Plan.Name == "raft-election" {
				scope.MinSize, scope.MaxSize = 2, 2
				request = requestFor(t, s, scope)
			} else if request.Plan.Name == "floodmax-async" && !long() && name != "FIFO" && name != "bounded" {
				continue
			}
			t.Run(request.Plan.Name+"/"+name, func(t *testing.T) {
				request.Plan.Claims = nil
				want, err := oracle.Search(t.Context(), request)
				require.NoError(t, err)
				requireAgrees(t, request, want, run(t, request))
			})
		}
	}
}

func TestAgreesWithTheNaiveSearch(t *testing.T) {
	smallCases(t, 20, func(t *testing.T, request job.Search, want job.Outcome) {
		got := run(t, request)
		requireAgrees(t, request, want, got)
		search.TreatLevelsAsLarge(t)
		search.ForgetLevels(t)
		require.Equal(t, got, run(t, request))
	})
}
