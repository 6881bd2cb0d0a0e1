package score

import (
	"encoding/json"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// Memo keeps the result of other work that runs a project's tests, for as long as a verdict would be kept.
type Memo struct {
	plan   *Plan
	inputs *sandbox.Inputs
}

// OpenMemo returns nil if there is no cache. A project has one memo on a topic, and the cache's terms have to tell all else
// that the result depends on.
func OpenMemo(c Cache, language lang.Language, project lang.Project, topic string) *Memo {
	if c.Store == nil || c.OnlyKillers {
		return nil
	}
	plan := &Plan{Project: project, Language: language, Codebase: language.Open(project), extensions: language.Extensions()}
	plan.recollection = plan.recall(c, topic)
	return &Memo{plan, &sandbox.Inputs{}}
}

// Recall reads the result, if it still holds but for the tests that may have been added since.
func (m *Memo) Recall(result any) (found, testsAdded bool) {
	if m == nil || m.plan.lastRun() == nil {
		return false, false
	}
	return json.Unmarshal(m.plan.lastRun().Result, result) == nil, len(m.plan.addedTests()) > 0
}

// Watching returns the policy under which the work has to run.
func (m *Memo) Watching(policy sandbox.Policy) sandbox.Policy {
	if m != nil {
		policy.Inputs = m.inputs
	}
	return policy
}

// Keep stores a result, once all of the work's processes have ended. The test files are those that are likely to gain a test.
// It says what kept it from doing so, if anything did.
func (m *Memo) Keep(result any, testFiles []string) (hindrance string) {
	if m == nil {
		return ""
	}
	known := m.plan.recollection
	last, hindrance := m.plan.nextRun(m.inputs, testFiles)
	if last != nil {
		last.Result, _ = json.Marshal(result)
		_ = known.Store.Save(known.name, memory{Last: last})
	}
	return hindrance
}
