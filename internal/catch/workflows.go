package catch

import (
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/problem"
)

// The workflows that need no model.
const (
	DodgyDiff   = "dodgy-diff"
	ParentTests = "parent-tests"
	RuleMutants = "rule-mutants"
)

// Workflows lists them all.
func Workflows() []string {
	names := []string{DodgyDiff, ParentTests, RuleMutants}
	for _, w := range writers {
		names = append(names, w.name)
	}
	return names
}

// ChooseWorkflows checks the names that the user gave. With none it returns all but the baselines, as far as they can run.
func ChooseWorkflows(given []string, hasModel bool) ([]string, error) {
	chosen := slices.Clone(given)
	if len(given) == 0 {
		chosen = []string{DodgyDiff, ParentTests, RuleMutants}
	}
	for _, name := range given {
		if !slices.Contains(Workflows(), name) {
			return nil, problem.New("The workflows are "+strings.Join(Workflows(), ", ")+".", "there is no workflow %q", name)
		}
	}
	for _, w := range writers {
		if slices.Contains(given, w.name) && !hasModel {
			return nil, problem.New("Name one, as in --model claude. The changed code is then sent to it.", "the workflow %s needs a model", w.name)
		} else if len(given) == 0 && hasModel && !w.baseline {
			chosen = append(chosen, w.name)
		}
	}
	return chosen, nil
}

func (r *run) wants(workflow string) bool { return slices.Contains(r.Workflows, workflow) }
