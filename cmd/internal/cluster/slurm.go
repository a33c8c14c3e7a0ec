package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/recount-checker/recount/counterexamples/outfile"
)

// The number of shards is written into the script, since Slurm's own count changes when one index is resubmitted.
// Slurm does not restart a task that was killed, so the script does, and the task resumes from its checkpoint.
const shardScript = `#!/bin/sh
#SBATCH --job-name=recount
#SBATCH --array=0-%d
#SBATCH --cpus-per-task=%d
#SBATCH --requeue
#SBATCH --open-mode=append
for attempt in 1 2 3; do
	%s
	status=$?
	[ "$status" -gt 128 ] || break
done
exit "$status"
`

const mergeScript = `#!/bin/sh
#SBATCH --job-name=recount-merge
exec %s
`

// SlurmScripts returns the batch scripts of the job array and of the merge.
func (j Job) SlurmScripts() (shard, merge string) {
	return fmt.Sprintf(shardScript, j.Shards-1, j.CPUs, shellescape.QuoteCommand(j.task("SLURM_ARRAY_TASK_ID"))),
		fmt.Sprintf(mergeScript, shellescape.QuoteCommand(j.command("merge")))
}

// SubmitSlurm writes the scripts into the job's folder, submits them with the given extra options of sbatch, and
// returns the two job ids.
func (j Job) SubmitSlurm(ctx context.Context, options []string) (array, merge string, err error) {
	if _, err = exec.LookPath("sbatch"); err != nil {
		return "", "", errors.New("sbatch is not on the PATH: run this where Slurm jobs are submitted, or use --dry-run")
	}
	if err = j.becomeLatest(); err != nil {
		return "", "", err
	}
	shardText, mergeText := j.SlurmScripts()
	if array, err = j.sbatch(ctx, "shard", shardText, "-%a.log", options); err != nil {
		return "", "", err
	}
	// The merge runs however the tasks end: it is what reports a missing shard.
	merge, err = j.sbatch(ctx, "merge", mergeText, ".log", append(slices.Clip(options), "--dependency=afterany:"+array))
	if err != nil {
		err = fmt.Errorf("the array was submitted as job %s, but not its merge: %w", array, err)
	}
	return array, merge, err
}

func (j Job) sbatch(ctx context.Context, name, script, log string, options []string) (id string, err error) {
	name += "-" + j.ID
	file, err := outfile.Add(path.Join(j.Dir, name+".sh"), []byte(script), nil)
	if err != nil {
		return "", err
	}
	output := "--output=" + path.Join(strings.ReplaceAll(j.Dir, "%", "%%"), name+log)
	cmd := exec.CommandContext(ctx, "sbatch", slices.Concat([]string{"--parsable", output}, options, []string{file})...)
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	answer, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("sbatch refused %s (%w): %s", name, err, bytes.TrimSpace(complaint.Bytes()))
	}
	id, _, _ = strings.Cut(strings.TrimSpace(string(answer)), ";")
	return id, nil
}
