package witness

import (
	"context"
	"errors"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// Verifier judges candidates against the survivors of one project.
type Verifier struct {
	Language lang.Language
	Project  lang.Project
	// Mutants are the survivors, and Sources has the content of their files.
	Mutants []mutant.Mutant
	Sources map[string][]byte
	// Policy is the one that the score ran under. Candidates run under its guarded form.
	Policy sandbox.Policy
	Jobs   int
}

// Judge returns a judgement for each candidate, in the same order.
func (v *Verifier) Judge(context.Context, []Candidate) ([]Judgement, error) {
	return nil, errors.ErrUnsupported
}

// BesideSuite runs the files without a fault all together beside the suite, and returns the judgements with the culprits rejected.
func (v *Verifier) BesideSuite(context.Context, []Judgement) ([]Judgement, error) {
	return nil, errors.ErrUnsupported
}
