//go:build go1.21

// Package glue is a file that diffcatch adds to the packages that it probes, so that code put into their files needs no import.
package glue

import diffcatchShim "github.com/diffcatch/diffcatch/internal/lang/golang/replay/shim"

var diffcatchActive uint32 = diffcatchShim.Active // Its type has to be known where the shim is not.

func diffcatchHit(slot uint64) int { return diffcatchShim.Hit(slot) }

func diffcatchTry(slot uint64, differs func() bool) int { return diffcatchShim.Try(slot, differs) }

func diffcatchOperand[T any](side int, operand T) T { return diffcatchShim.Operand(side, operand) }

func diffcatchEntered(name string, parameters ...any) { diffcatchShim.Entered(name, parameters...) }

func diffcatchEnteredMethod(name string, parameters ...any) {
	diffcatchShim.EnteredMethod(name, parameters...)
}

func diffcatchFunction[F any](name string, function F) F {
	return diffcatchShim.Function(name, function)
}

func diffcatchOn[T any](receiver T) T { return diffcatchShim.On(receiver) }

func diffcatchMethod[F any](name string, method F) F { return diffcatchShim.Method(name, method) }

func diffcatchExit(exit func(int)) func(int) { return diffcatchShim.Exit(exit) }

var _ = []any{
	diffcatchActive, diffcatchHit, diffcatchOperand[int], diffcatchEntered, diffcatchEnteredMethod, diffcatchFunction[int], diffcatchOn[int],
	diffcatchMethod[int], diffcatchExit, diffcatchTry,
}
