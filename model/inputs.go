package model

import (
	"fmt"
	"slices"
)

const mostInputs = 256

func validateInputs(inputs []int) error {
	if len(inputs) > mostInputs {
		return fmt.Errorf("an input has at most %d values", mostInputs)
	} else if len(slices.Compact(slices.Sorted(slices.Values(inputs)))) < len(inputs) {
		return fmt.Errorf("the inputs %v repeat a value", inputs)
	}
	return nil
}
