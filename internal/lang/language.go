// Package lang is the seam between the engine and a programming language. A language finds mutants and runs
// tests; which tests run against which mutant, and what their results mean, is decided elsewhere.
package lang

import (
	"context"
	"path/filepath"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// Language is what the engine needs to know about one language.
type Language interface {
	// Extensions lists the endings of its source files, dots included.
	Extensions() []string
	// Markers lists the names of files that stand in a project's root.
	Markers() []string
	// Open reads a project's settings. It starts none of the project's code.
	Open(Project) Codebase
}

// Project is a folder with its own tests, in one version of a repository.
type Project struct {
	Snapshot change.Snapshot
	// Root counts from the repository's root, which itself is ".".
	Root string
	// Command runs the tests. If it is empty the language finds one.
	Command string
}

// Dir is the project's folder on disk.
func (p Project) Dir() string { return filepath.Join(p.Snapshot.Root, p.Root) }

// Codebase is a project as one language sees it. Paths count from the repository's root.
type Codebase interface {
	// IsTest reports whether a file holds tests or their helpers.
	IsTest(path string) bool
	// TestFileFor reports whether, by the language's habits of naming, test is the test file of source.
	TestFileFor(test, source string) bool
	// Scan finds the mutants that start on the given lines, filtered ones included, in source order.
	Scan(path string, source []byte, lines change.Lines) ([]mutant.Mutant, []Gap)
	// Runner prepares to run the tests against the mutants of targets.
	Runner(ctx context.Context, targets []Target) (Runner, error)
}

// Gap is changed code that could not be judged.
type Gap struct {
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Reason string `json:"reason"`
	// Broken is set if the code does not parse, in which case no gate may pass. Scan only suspects that.
	Broken bool `json:"-"`
}

// Target is a source file with the mutants to judge in it.
type Target struct {
	Path    string
	Source  []byte
	Mutants []mutant.Mutant
}

// Runner makes workers that share nothing with each other.
type Runner interface {
	Worker(box *sandbox.Box) (Worker, error)
}
