package cluster

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Pods are the settings of a job that only Kubernetes has.
type Pods struct {
	Name, Image string
	// Claim names a volume claim that every pod can mount for writing.
	Claim string
	// Memory is each pod's limit, in bytes.
	Memory uint64
}

const manifest = `apiVersion: batch/v1
kind: Job
metadata:
  name: %[1]s
spec:
  completionMode: Indexed
  completions: %[2]d
  parallelism: %[2]d
  backoffLimitPerIndex: 6
  template:
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 120
      containers:
        - name: recount
          image: %[3]s
          command: %[4]s
          workingDir: %[5]s
          resources:
            requests: {cpu: "%[6]d", memory: "%[7]d"}
            limits: {memory: "%[7]d"}
          volumeMounts:
            - name: results
              mountPath: %[5]s
      volumes:
        - name: results
          persistentVolumeClaim:
            claimName: %[8]s
`

// Kubernetes returns the YAML of an Indexed Job.
func (j Job) Kubernetes(pods Pods) string {
	command := j.task("JOB_COMPLETION_INDEX")
	for i := range command {
		command[i] = strings.ReplaceAll(command[i], "$", "$$") // Kubernetes would expand $(NAME).
	}
	return fmt.Sprintf(manifest, quote(pods.Name), j.Shards, quote(pods.Image), quote(command), quote(j.Dir),
		j.CPUs, pods.Memory, quote(pods.Claim))
}

// quote writes JSON, which YAML reads as it is.
func quote[T string | []string](value T) []byte {
	text, _ := json.Marshal(value) // Strings always marshal.
	return text
}
