package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"

	"github.com/recount-checker/recount/properties/spec"
)

// entries lists every algorithm, each followed by its broken variants.
func (a *app) entries() []spec.Spec {
	var all []spec.Spec
	for _, algorithm := range a.algorithms {
		all = append(append(all, algorithm), algorithm.Variants()...)
	}
	return all
}

func names(algorithms []spec.Spec) []string {
	listed := []string{}
	for _, algorithm := range algorithms {
		listed = append(listed, algorithm.Name())
	}
	return listed
}

func (a *app) lookup(name string) (spec.Spec, error) {
	entries := a.entries()
	known := names(entries)
	if i := slices.Index(known, name); i >= 0 {
		if slices.Contains(known[i+1:], name) {
			return spec.Spec{}, fmt.Errorf("two algorithms are named %q: give each its own name", name)
		}
		return entries[i], nil
	}
	if len(known) == 0 {
		return spec.Spec{}, fmt.Errorf("unknown algorithm %q: this program has none", name)
	}
	return spec.Spec{}, fmt.Errorf("unknown algorithm %q: did you mean %q? (%s list shows all)",
		name, nearest(name, known), a.name)
}

// nearest returns the closest name, taking two swapped letters as one slip, and the part after a slash as a name too.
func nearest(typed string, known []string) string {
	typed = strings.ToLower(typed)
	letters := func(word string) string { return string(slices.Sorted(slices.Values([]rune(word)))) }
	distance := func(name string) int {
		short := name[strings.Index(name, "/")+1:]
		switch {
		case typed == name || typed == short:
			return 0
		case letters(typed) == letters(name) || len(typed) > 2 && strings.HasPrefix(name, typed):
			return 1
		}
		return 2 * levenshtein.ComputeDistance(typed, name)
	}
	return slices.MinFunc(known, func(x, y string) int { return distance(x) - distance(y) })
}

func (a *app) completeAlgorithm(_ *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	return names(a.entries()), cobra.ShellCompDirectiveNoFileComp
}

func (a *app) completeProperty(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	var offered []string
	for _, name := range args {
		algorithm, _ := a.lookup(name) // An unknown name gives the empty Spec, which has no plan.
		if plan, err := algorithm.Plan(spec.Scope{}); err == nil {
			for _, claim := range slices.Concat(plan.Claims, plan.Unselected) {
				offered = append(offered, claim.Name)
			}
		}
	}
	return offered, cobra.ShellCompDirectiveNoFileComp
}
