package javascript

import (
	"strings"
	"testing"
)

func TestAWrappedVitestMayHaveEmptySuites(t *testing.T) {
	for script, want := range map[string]string{"ts-scripts test": "--passWithNoTests", "vitest": "", "": ""} {
		m := manifest{Scripts: map[string]string{"test": script}, DevDependencies: map[string]any{"vitest": "4"}}
		if suites := m.suitesOrGuess(); len(suites) != 1 || strings.Join(suites[0].Args, " ") != want {
			t.Errorf("%q: got %+v", script, suites)
		}
	}
}
