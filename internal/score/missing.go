package score

import (
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/problem"
)

// missingPackage is what Python, Node, Vite, Jest and Go say of an import that is not installed. A path names the project's own file.
var missingPackage = lazy.Regexp(`No module named '\w+'|Cannot find (package|module) '(@\w|\w)|Failed to resolve import "(@\w|\w)|no required module provides package|missing go\.sum entry`)

// blame tells tests that lack a package from tests that are wrong, and gives the fix that suits them.
func blame(failed []*test, fix string) (problem.Kind, string) {
	if slices.ContainsFunc(failed, func(t *test) bool { return !missingPackage.MatchString(t.message) }) {
		return problem.TestsFail, fix
	}
	return problem.Environment, "Install the package that is missing. If it is the project's own: " + strings.ToLower(fix[:1]) + fix[1:]
}
