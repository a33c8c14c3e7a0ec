package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/recount-checker/recount/model"
)

// mostListed bounds the numbers that a list of ranges is spelled out into.
const mostListed = 10_000

// setSizes takes a size, a range, or a list of those in any order.
func (f *scopeFlags) setSizes(text string) error {
	var sizes []int
	for item := range strings.SplitSeq(text, ",") {
		least, most, err := parseSizeRange(item)
		switch {
		case err != nil:
			return err
		case item == text:
			f.scope.MinSize, f.scope.MaxSize, f.scope.OnlySizes = least, most, nil
			return nil
		case len(sizes)+most-least >= mostListed:
			return fmt.Errorf("a list has at most %d sizes: give one range instead", mostListed)
		}
		for n := least; n <= most; n++ {
			sizes = append(sizes, n)
		}
	}
	sizes = slices.Compact(slices.Sorted(slices.Values(sizes)))
	f.scope.MinSize, f.scope.MaxSize, f.scope.OnlySizes = sizes[0], sizes[len(sizes)-1], sizes
	return nil
}

// parseRange reads "3..8", or one number as a range of its own.
func parseRange(text string) (least, most int, err error) {
	first, last, isRange := strings.Cut(strings.TrimSpace(text), "..")
	if !isRange {
		last = first
	}
	least, leastErr := strconv.Atoi(first)
	most, mostErr := strconv.Atoi(last)
	return least, most, errors.Join(leastErr, mostErr)
}

func parseSizeRange(text string) (least, most int, err error) {
	switch least, most, err = parseRange(text); {
	case err != nil:
		err = errors.New("give a number of nodes such as 8, a range such as 3..8, or a list such as 3,5,7")
	case least < 1:
		err = errors.New("a network has at least 1 node")
	case least > most:
		err = fmt.Errorf("the range is empty: the smaller size comes first, as in %d..%d", max(most, 1), least)
	case most > model.MaxNodes:
		err = fmt.Errorf("a network has at most %d nodes", model.MaxNodes)
	}
	return least, most, err
}

// parseInputs reads a range such as "0..1", or a list such as "0,5,7".
func parseInputs(text string) (inputs []int, err error) {
	for item := range strings.SplitSeq(text, ",") {
		least, most, err := parseRange(item)
		if err != nil || least > most {
			return nil, fmt.Errorf("%q is neither a whole number nor a range such as 0..1", item)
		}
		for step := 0; uint(step) <= uint(most-least) && len(inputs) < mostListed; step++ {
			inputs = append(inputs, least+step)
		}
	}
	slices.Sort(inputs)
	return inputs, model.Setting{Inputs: inputs}.Validate()
}
