// Package cluster words a sharded job for existing schedulers. It needs no coordinator: each task does one shard,
// and all write to one shared folder.
package cluster

import (
	"fmt"
	"path"
	"slices"
	"strconv"
)

// Job is a check or a sampling run, split into shards.
type Job struct {
	// Program is the command that runs recount on the cluster, and Args are those of the unsplit job.
	Program string
	Args    []string
	Shards  int
	// CPUs is the number of cores for each task.
	CPUs int
	// Dir is the folder that every task can write.
	Dir string
}

// task is the command of one task, which finds its index in an environment variable.
func (j Job) task(indexVariable string) []string {
	return slices.Concat([]string{
		j.Program, "cluster", "task", "--index-from", indexVariable, "--shards", strconv.Itoa(j.Shards),
		"--cpus", strconv.Itoa(j.CPUs), "--dir", j.Dir, "--",
	}, j.Args)
}

// ShardArgs returns the arguments with which one task does its shard.
func (j Job) ShardArgs(index int) []string {
	args := slices.Concat(j.Args, []string{
		"--shard", fmt.Sprintf("%d/%d", index, j.Shards), "--workers", strconv.Itoa(j.CPUs),
		"--out", path.Join(j.Dir, fmt.Sprintf("shard-%d.json", index)), "--trace", path.Join(j.Dir, "traces") + "/",
	})
	if j.Args[0] == "check" {
		args = append(args, "--checkpoint", path.Join(j.Dir, "checkpoints", strconv.Itoa(index)))
	}
	return args
}
