package lang

import "github.com/diffcatch/diffcatch/internal/mutant"

// Authoring is the part of a Codebase that fits what a model writes into the project.
type Authoring interface {
	// Place says where new tests for a source file go. Beside is the test file that is most like them, or "".
	Place(source, beside string) Placement
	// Tidy takes tests out of a file, and then the imports that nothing uses. What it cannot read it leaves as it is.
	Tidy(t Tidying) []byte
	// Adopt gives a written mutant its symbol. It reports false if the edit touches only comments and layout.
	Adopt(source []byte, m *mutant.Mutant) bool
}

// Placement is what the author of a new test file has to know.
type Placement struct {
	// Start and End make up its path. A number may go between them.
	Start, End string
	// Guide is a sentence or two on the framework, and on how to get at the code.
	Guide string
	// Helpers lists the files whose fixtures the tests may use, nearest first.
	Helpers []string
}

// Tidying asks for a test file to be cut down.
type Tidying struct {
	Path    string
	Content []byte
	// Keep is asked about the lines of each test, counted from 1.
	Keep func(first, last int) bool
	// Neighbours has, by path, the new test files that will be in the project as well.
	Neighbours Sources
}
