package spec

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/recount-checker/recount/model"
)

// WithParams specifies an algorithm that has parameters. Build declares each by reading it from p, always the same
// ones, and returns the Spec for those values.
func WithParams(build func(p *Params) Spec) Spec {
	s := build(new(Params))
	s.build = func(p *Params) definition { return build(p).definition(p) }
	return s
}

// Param describes one parameter.
type Param struct {
	Name, Help string
	// Value is in the form that the command line takes.
	Value string
	_     struct{}
}

// Params declares and reads an algorithm's parameters. Given a bad value, a method returns the default, and the check
// is refused.
type Params struct {
	given    map[string]string
	declared []Param
	err      error
}

func read[T any](p *Params, name, help string, standard T, parse func(string) (T, error)) T {
	result := standard
	if text, given := p.given[name]; given {
		if parsed, err := parse(text); err != nil {
			p.err = errors.Join(p.err, fmt.Errorf("parameter %s=%s: %w", name, text, err))
		} else {
			result = parsed
		}
	}
	if !p.declares(name) {
		p.declared = append(p.declared, Param{Name: name, Help: help, Value: fmt.Sprint(result)})
	}
	return result
}

func (p *Params) declares(name string) bool {
	return slices.ContainsFunc(p.declared, func(d Param) bool { return d.Name == name })
}

// Int reads a whole number from least to most.
func (p *Params) Int(name string, standard, least, most int, help string) int {
	return read(p, name, help, standard, func(text string) (int, error) {
		number, err := strconv.Atoi(text)
		if err != nil || number < least || number > most {
			return 0, fmt.Errorf("it must be a whole number from %d to %d", least, most)
		}
		return number, nil
	})
}

// OneOf reads one of the options. The first is the default.
func (p *Params) OneOf(name string, options []string, help string) string {
	return read(p, name, help+": "+strings.Join(options, ", "), options[0], func(text string) (string, error) {
		if !slices.Contains(options, text) {
			return "", fmt.Errorf("it must be one of %s", strings.Join(options, ", "))
		}
		return text, nil
	})
}

// Distance reads a finite, positive distance, such as 4.5.
func (p *Params) Distance(name string, standard model.Distance, help string) model.Distance {
	return read(p, name, help, standard, func(text string) (model.Distance, error) {
		distance, err := model.ParseDistance(text)
		if err == nil && distance <= 0 {
			err = errors.New("it must be positive")
		}
		return distance, err
	})
}

// Text reads a value of any other form, which check accepts or explains.
func (p *Params) Text(name, standard, help string, check func(string) error) string {
	return read(p, name, help, standard, func(text string) (string, error) { return text, check(text) })
}

func (p *Params) check() error {
	for _, name := range slices.Sorted(maps.Keys(p.given)) {
		if p.declares(name) {
			continue
		}
		if len(p.declared) == 0 {
			return fmt.Errorf("unknown parameter %q: it has none", name)
		}
		var names []string
		for _, d := range p.declared {
			names = append(names, d.Name)
		}
		return fmt.Errorf("unknown parameter %q: it has %s", name, strings.Join(names, ", "))
	}
	return p.err
}
