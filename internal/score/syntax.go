package score

import (
	"context"
	"maps"
	"slices"

	"github.com/diffcatch/diffcatch/internal/lang"
)

// checkSyntax has the project's own compiler settle whether the files that match are valid. The grammar that finds
// mutants can lag behind a language, and is more lenient in places.
func (r *run) checkSyntax(ctx context.Context, inDoubt func(path string) bool) error {
	for _, path := range slices.DeleteFunc(slices.Sorted(maps.Keys(r.plan.Sources)), func(path string) bool { return !inDoubt(path) }) {
		worker, err := r.crew.hands[0].get()
		if err != nil {
			return err
		}
		fault, err := worker.SyntaxError(ctx, path, r.plan.Sources[path])
		if err != nil {
			return err
		}
		if fault == nil {
			for i := range r.gaps {
				if gap := &r.gaps[i]; gap.Path == path && gap.Broken {
					gap.Broken, gap.Reason = false, "syntax that diffcatch cannot read"
				}
			}
			continue
		}
		r.gaps = append(slices.DeleteFunc(r.gaps, func(gap lang.Gap) bool { return gap.Path == path }),
			lang.Gap{Path: path, Line: fault.Line, Reason: "does not parse: " + fault.Message, Broken: true})
		for _, s := range r.suspects {
			if s.Path == path {
				r.decide(s, Invalid, "its file does not parse")
			}
		}
	}
	return nil
}

func (r *run) looksBroken(path string) bool {
	return slices.ContainsFunc(r.gaps, func(gap lang.Gap) bool { return gap.Path == path && gap.Broken })
}

// neverRan returns a match for the files with mutants that were not seen to load.
func (r *run) neverRan() func(path string) bool {
	loaded := map[string]bool{}
	for _, s := range r.suspects {
		loaded[s.Path] = loaded[s.Path] || s.isExecuted() || s.Status.Caught()
	}
	return func(path string) bool {
		wasLoaded, hasMutants := loaded[path]
		return hasMutants && !wasLoaded && !r.looksBroken(path)
	}
}
