package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/model/topology/graphfile"
	"github.com/recount-checker/recount/properties/spec"
)

// scopeFlags are the flags that say what a command covers.
type scopeFlags struct {
	scope    spec.Scope
	topology string
	directed bool
}

// parsed is a flag that is checked as it is set, so that an error names the flag.
type parsed struct {
	form string
	set  func(string) error
}

func (parsed) String() string          { return "" }
func (p parsed) Type() string          { return p.form }
func (p parsed) Set(text string) error { return p.set(text) }

// into makes a flag that stores what parse returns.
func into[T any](target *T, form string, parse func(string) (T, error)) parsed {
	return parsed{form, func(text string) (err error) {
		*target, err = parse(text)
		return err
	}}
}

// oneOf makes a flag that takes one of a few words.
func oneOf[T ~string](target *T, choices ...T) parsed {
	var words []string
	for _, choice := range choices {
		words = append(words, string(choice))
	}
	return into(target, strings.Join(words, "|"), func(text string) (T, error) {
		for _, choice := range choices {
			if text == string(choice) {
				return choice, nil
			}
		}
		return "", errors.New("it must be one of " + strings.Join(words, ", "))
	})
}

// positive parses a whole number of at least 1.
func positive[T int | uint64](text string) (T, error) {
	number, err := strconv.ParseInt(strings.ReplaceAll(text, "_", ""), 10, 64)
	if err != nil || number < 1 {
		return 0, errors.New("it must be a whole number of at least 1")
	}
	return T(number), nil
}

// completeChoices offers the words of each oneOf flag to the shell.
func completeChoices(cmd *cobra.Command, flags ...string) {
	for _, name := range flags {
		choices := strings.Split(cmd.Flags().Lookup(name).Value.Type(), "|")
		_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
	}
}

// addNetworks registers the flags that pick sizes, networks and ports.
func (f *scopeFlags) addNetworks(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var(parsed{"N|A..B|A,B", f.setSizes}, "n", "numbers of nodes (default: the algorithm's, or what --uids or a file implies)")
	flags.StringVar(&f.topology, "topology", "",
		"ring, biring, line, star, complete, grid, tree, connected, strongly-connected, a `file`, or - for stdin")
	flags.BoolVar(&f.directed, "directed", false, "read an edge list as arcs")
	flags.Var(into(&f.scope.Instances.Ports, "fixed|all", topology.ParsePorts), "ports",
		"port numberings (default: fixed, and then the others)")
	completeChoices(cmd, "ports")
	_ = cmd.RegisterFlagCompletionFunc("topology",
		func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return familyNames(), cobra.ShellCompDirectiveDefault
		})
}

// addInstances registers those flags, and the ones for UIDs, weights and roots.
func (f *scopeFlags) addInstances(cmd *cobra.Command) {
	f.addNetworks(cmd)
	flags, chosen := cmd.Flags(), &f.scope.Instances
	flags.Var(into(&chosen.UIDs, "UIDS", topology.ParseUIDs), "uids",
		"all, 1..K, ascending, descending, random, bit-reversal, identical, or a list such as 3,1,2 (default: all, and then with gaps)")
	flags.Var(into(&chosen.Weights, "file|unit|all|ties", topology.ParseWeights), "weights",
		"edge weights; all is every order of the edges, and ties adds equal ones (default: a file's, or unit and then ties)")
	flags.Var(into(&chosen.Root, "least|UID|all", topology.ParseRoot), "root", "the root (default: least, and then all)")
	flags.Uint64Var(&chosen.Seed, "seed", 1, "the seed of every random choice")
	completeChoices(cmd, "weights")
}

func (f *scopeFlags) addParams(cmd *cobra.Command) {
	cmd.Flags().Var(parsed{"KEY=VALUE", f.setParam}, "param", "an algorithm's own parameter; repeatable")
}

// addAll registers every flag of a scope.
func (f *scopeFlags) addAll(a *app, cmd *cobra.Command) {
	f.addInstances(cmd)
	f.addParams(cmd)
	flags, setting := cmd.Flags(), &f.scope.Setting
	flags.StringSliceVar(&f.scope.Properties, "property", nil, "check this `property` instead of the claimed ones; repeatable")
	flags.Var(oneOf(&setting.Initiators, model.Everyone, model.AnySubset), "initiators", "which nodes start by themselves")
	flags.Var(oneOf(&setting.Channels, model.FIFO, model.Unordered, model.FairLossy), "network", "how channels deliver")
	flags.Var(into(&setting.Fairness, "weak|strong|none", func(text string) (model.Fairness, error) {
		_, _, err := model.Fairness(text).Strengths()
		return model.Fairness(text), err
	}), "fairness", "which endless runs count against liveness; steps may have their own, as in weak,enter=strong")
	flags.Var(parsed{"KIND=N,...", f.setFaults}, "faults", "budgets per run: "+strings.Join(model.FaultNames(), ", ")+"; or none")
	flags.Var(oneOf(&setting.Crashes, model.MidStep, model.Atomic), "crashes",
		"whether an asynchronous node can crash or restart within a handler")
	flags.Var(into(&setting.ChannelBound, "N", positive[int]), "channel-bound", "leave out states with a longer channel")
	flags.Var(parsed{"EVENT=K,...", f.setBudgets}, "budget", "the most times that an event, a move or a timeout happens in one run")
	flags.Var(into(&setting.Inputs, "A..B|A,B", parseInputs), "inputs", "the values of each node's input (default: 0..1)")
	completeChoices(cmd, "initiators", "network", "fairness", "crashes")
	_ = cmd.RegisterFlagCompletionFunc("property", a.completeProperty)
}

func (f *scopeFlags) setParam(text string) error {
	key, value, found := strings.Cut(text, "=")
	if !found {
		return errors.New("it must have the form KEY=VALUE")
	}
	if f.scope.Params == nil {
		f.scope.Params = map[string]string{}
	}
	f.scope.Params[key] = value
	return nil
}

// setFaults lets a repeated flag add to the budgets.
func (f *scopeFlags) setFaults(text string) (err error) {
	faults := &f.scope.Setting.Faults
	if faults.Total() > 0 && text != "none" {
		text = faults.String() + "," + text
	}
	*faults, err = model.ParseFaults(text)
	f.scope.NoFaults = faults.Total() == 0
	return err
}

// setBudgets lets a repeated flag add to the budgets.
func (f *scopeFlags) setBudgets(text string) (err error) {
	budgets := &f.scope.Setting.Budgets
	if len(*budgets) > 0 {
		text = budgets.String() + "," + text
	}
	*budgets, err = model.ParseBudgets(text)
	return err
}

func familyNames() (listed []string) {
	for _, family := range topology.Families() {
		listed = append(listed, string(family))
	}
	return listed
}

// resolve returns the scope, reading the topology file if there is one.
func (f *scopeFlags) resolve(a *app) (spec.Scope, error) {
	scope := f.scope
	family, err := topology.ParseFamily(f.topology)
	if isFamily := err == nil; isFamily || f.topology == "" {
		if f.directed {
			return scope, errors.New("--directed applies to an edge list: give one with --topology FILE")
		}
		if isFamily {
			scope.Instances.Family = family
		}
		return scope, nil
	}
	source, name := a.stdin, "standard input"
	if f.topology != "-" {
		file, err := os.Open(f.topology)
		if errors.Is(err, fs.ErrNotExist) {
			return scope, fmt.Errorf("--topology %s: no such file, and not one of %s",
				f.topology, strings.Join(familyNames(), ", "))
		} else if err != nil {
			return scope, err
		}
		defer file.Close()
		source, name = file, filepath.Base(f.topology)
	}
	read, err := graphfile.Read(source, name, graphfile.Options{Directed: f.directed})
	if err != nil {
		return scope, err
	}
	for _, note := range read.Notes {
		a.warn("note: %s", note)
	}
	if scope.Instances.Networks, scope.Instances.Source = read.Networks, name; read.Skipped > 0 {
		scope.Instances.Source += fmt.Sprintf(" (%d disconnected skipped)", read.Skipped)
	}
	return scope, nil
}
