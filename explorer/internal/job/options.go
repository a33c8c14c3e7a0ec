package job

import "fmt"

// CheckWorkers keeps a mistyped count from exhausting the machine. Zero stands for the default, here and below.
func CheckWorkers(workers int) error {
	const most = 1024
	if workers < 0 || workers > most {
		return fmt.Errorf("the number of workers is from 1 to %d, not %d", most, workers)
	}
	return nil
}

// CheckRounds refuses a negative limit on rounds.
func CheckRounds(most int) error {
	if most < 0 {
		return fmt.Errorf("the limit of %d rounds is negative", most)
	}
	return nil
}

// CheckShard refuses a shard that is not one of so many.
func CheckShard(index, count int) error {
	if (index != 0 || count != 0) && (index < 0 || index >= count) {
		return fmt.Errorf("there is no shard %d/%d: in I/N, I runs from 0 to N-1", index, count)
	}
	return nil
}
