package simulated

import (
	"slices"

	"github.com/diffcatch/diffcatch/internal/lang"
)

// Oracle runs the whole suite with each mutant, and returns the statuses by id. A test that fails without one, always or
// by chance, does not count.
func Oracle(files lang.Sources) map[string]string {
	m, excused, statuses := parse(files), map[*test]bool{}, map[string]string{}
	m.runSuite("", func(t *test, s step) { excused[t] = s.ending != lang.Green || s.has("flaky") })
	for id, is := range m.mutants {
		status := "unreached"
		m.runSuite(id, func(t *test, s step) {
			switch {
			case status == "killed" || status == "timeout":
			case s.ending == lang.Red && !excused[t]:
				status = "killed"
			case s.ending != lang.Green && !excused[t]:
				status = "timeout"
			case s.executes(id):
				status = "survived"
			}
		})
		if statuses[id] = status; is.has("ignored") {
			statuses[id] = "ignored"
		} else if is.has("invalid") || is.has("unbuildable") {
			statuses[id] = "invalid"
		}
	}
	return statuses
}

func (m *model) runSuite(mutant string, visit func(*test, step)) {
	for _, b := range m.divide(nil) {
		p := m.start(mutant, false)
		for _, t := range slices.Concat(b.loads, b.tests) {
			visit(t, p.run(t))
		}
	}
}
