package score

import (
	"errors"
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/problem"
)

func TestAMissingPackageIsTheEnvironmentsFault(t *testing.T) {
	for messages, want := range map[string]problem.Kind{
		"Cannot find package 'zeptomatch' imported from src/path.ts":                problem.Environment,
		"Cannot find module '@scope/dom' from 'a.test.js'|No module named 'yaml'":   problem.Environment,
		`Failed to resolve import "react" from "a.tsx"`:                             problem.Environment,
		"no required module provides package example.com/a":                         problem.Environment,
		"Cannot find module './gone' from 'a.test.js'":                              problem.TestsFail,
		`Failed to resolve import "@/gone" from "a.tsx"`:                            problem.TestsFail,
		"ModuleNotFoundError: No module named 'shop.gone'":                          problem.TestsFail,
		"ModuleNotFoundError: No module named 'yaml'|AssertionError: assert 2 == 3": problem.TestsFail,
	} {
		var failed []*test
		for message := range strings.SplitSeq(messages, "|") {
			failed = append(failed, &test{message: message})
		}
		got, _ := errors.AsType[*problem.Error]((&run{}).failure("no test passes", failed, "Make the tests pass."))
		if got.Kind != want || strings.HasPrefix(got.Fix, "Install") != (want == problem.Environment) {
			t.Errorf("%s: got %#v", messages, got)
		}
	}
}
