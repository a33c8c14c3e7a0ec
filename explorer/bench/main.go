//go:build linux

// Bench runs recount beside Spin and Rumur, or one commit beside another, and prints time, peak memory and ratios as
// Markdown.
//
//	go run ./explorer/bench [-only NAMES] [-repeat K] [-small] [-workloads DIR]
//	go run ./explorer/bench [-only NAMES] [-repeat K] [-small] OLD NEW
//
// The peers' models are in the folder twins. They need spin, rumur and gcc.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
)

// bench is one invocation.
type bench struct {
	// work is a scratch folder, and checkout the root of the module under test.
	work, checkout string
	// recount has the catalogue. users has the models of the folder usersSource, and is "" without one.
	recount, users, usersSource string
	only                        []string
	repeat                      int
	small                       bool
}

// tables follow the main one, whose rows have their workloads' names.
var tables = []struct {
	name  string
	print func(*bench) error
}{
	{"liveness", (*bench).liveness},
	{"reductions", (*bench).reductions},
	{"raft", (*bench).raft},
	{"libraries", (*bench).libraries},
	{"one-value", (*bench).oneValue},
	{"default", (*bench).defaults},
	{"targets", (*bench).targets},
	{"scaling", (*bench).scaling},
}

func names() (all []string) {
	for _, w := range workloads {
		all = append(all, w.name)
	}
	for _, table := range tables {
		all = append(all, table.name)
	}
	return all
}

func main() {
	var b bench
	flag.Func("only", "run only these comma-separated `names`: "+strings.Join(names(), ", "), func(list string) error {
		for name := range strings.SplitSeq(list, ",") {
			if !slices.Contains(names(), name) {
				return fmt.Errorf("no workload or table is called %q", name)
			}
			b.only = append(b.only, name)
		}
		return nil
	})
	flag.StringVar(&b.usersSource, "workloads", "", "a `folder` with the users' Raft and ABD: a main package of the module \"workloads\"")
	flag.IntVar(&b.repeat, "repeat", 1, "run each program this many `times`, and keep its fastest")
	flag.BoolVar(&b.small, "small", false, "use small sizes, to try out the set-up")
	flag.Parse()
	if flag.NArg() != 0 && flag.NArg() != 2 || b.repeat < 1 {
		fmt.Fprintln(os.Stderr, "usage: bench [flags]\n       bench [flags] OLD-COMMIT NEW-COMMIT")
		flag.PrintDefaults()
		os.Exit(2)
	}
	if err := b.run(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) wants(name string) bool {
	return b.only == nil || slices.Contains(b.only, name)
}

func (b *bench) run(arguments []string) (err error) {
	if b.work, err = os.MkdirTemp("", "recount-bench"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.work)) }()
	if len(arguments) == 2 {
		return b.compareCommits(arguments)
	}
	if err = b.buildPrograms(); err != nil {
		return err
	}
	if err = b.compare(); err != nil {
		return err
	}
	for _, table := range tables {
		if !b.wants(table.name) {
			continue
		}
		if err = table.print(b); err != nil {
			return err
		}
	}
	return nil
}
