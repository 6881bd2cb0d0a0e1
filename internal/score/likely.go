package score

import "slices"

// LikelyTestFiles lists the change's own test files, and then those that name the code of the plan's mutants.
func (p *Plan) LikelyTestFiles() []string {
	blind := *p
	blind.changedTests = nil
	files := p.hints().paths()
	for _, file := range blind.hints().paths() {
		if !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}

// Unwatched is the Progress of a run that nobody follows.
var Unwatched Progress = unwatched{}
