package twophasecommit

import (
	_ "embed" // For the description.

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/spec"
)

//go:embed doc.go
var doc string

// Spec is two-phase commit with its theorems and broken variants.
var Spec = define(Algorithm{}).Describe(doc).Default(spec.Sizes(1, 6)).
	Broken("impatient", "A prepared manager aborts when it tires of waiting.", "agreement", define(impatient{})).
	Broken("counts-repeats", "The coordinator counts a repeated vote again.", "agreement", define(countsRepeats{}))

func decision(s State) (Phase, bool) { return s.Phase, s.Phase == Committed || s.Phase == Aborted }

func committed(s State) bool { return s.Phase == Committed }

func define(algorithm model.Machine[State, Coordinator]) spec.Spec {
	return spec.Machine("two-phase-commit", algorithm,
		properties.Agreement(decision).Stating("no manager commits while another aborts"),
		properties.Sometimes("can-commit", properties.Every(committed)).Stating("in some run every manager commits"),
	).With(
		spec.Symmetric(),
		spec.MoveNames("prepare", "refuse", "note-prepared", "commit", "abort", "receive-commit", "receive-abort"),
	)
}
