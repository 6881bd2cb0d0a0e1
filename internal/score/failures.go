package score

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// soloRepeats is how often a failing test that reaches the change is run again before the run is refused.
const soloRepeats = 4

// examineFailures sorts the tests that failed in the survey: they are broken, or flaky, or the survey upset them.
func (r *run) examineFailures(ctx context.Context, worker lang.Worker, found lang.Surveyed) error {
	var failed []*test
	var reachesChange func(*test) bool
	r.locked(func() {
		reachesChange = r.reachCheck()
		failed = slices.DeleteFunc(slices.Clone(r.suite), func(t *test) bool { return t.result != lang.Failed })
	})
	var broken, passAlone []*test
	var err error
	if found.Abnormal == "" {
		if broken, passAlone, err = r.runAlone(ctx, worker, failed, reachesChange); err != nil {
			return err
		}
	}
	if len(passAlone) > 0 || found.Abnormal != "" {
		if broken, err = r.compareWithPlainRun(ctx, worker, passAlone, found.Abnormal != ""); err != nil {
			return err
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, t := range broken {
		r.excuse(t, summary(t.message), false)
	}
	if reaching := slices.DeleteFunc(broken, func(t *test) bool { return !reachesChange(t) }); len(reaching) > 0 && !r.IgnoreFailing {
		return r.failure("a test that reaches the change already fails, so no verdict could be trusted", reaching,
			"Make it pass, or go on without it with --ignore-failing.")
	}
	return nil
}

// runAlone runs failed tests again with no shortcut and no probe. It excuses those whose results vary.
func (r *run) runAlone(ctx context.Context, worker lang.Worker, failed []*test, reachesChange func(*test) bool) (broken, passAlone []*test, err error) {
	passes, failures := map[*test]int{}, map[*test]int{}
	for round, open := 0, slices.Clone(failed); round < soloRepeats && len(open) > 0; round++ {
		seen, _, err := observe(ctx, worker, lang.Survey{Tests: neutral(open), Plain: true, Patience: outOfOrderPatience})
		if err != nil {
			return nil, nil, err
		}
		r.locked(func() {
			results := byKey(seen)
			for _, t := range open {
				again, ran := results[t.Key]
				// A file that loads is not reported on.
				if ran && again.Result == lang.Failed {
					failures[t]++
					t.message = again.Message
				} else {
					passes[t]++
				}
			}
			open = slices.DeleteFunc(open, func(t *test) bool { return failures[t] > 0 && (passes[t] > 0 || !reachesChange(t)) })
		})
	}
	r.locked(func() {
		for _, t := range failed {
			switch {
			case passes[t] == 0:
				broken = append(broken, t)
			case failures[t] == 0:
				passAlone = append(passAlone, t)
			default:
				r.excuse(t, summary(t.message), true)
			}
		}
	})
	return broken, passAlone, nil
}

// compareWithPlainRun runs the suite as the user would, and returns the tests that fail there too.
func (r *run) compareWithPlainRun(ctx context.Context, worker lang.Worker, passAlone []*test, crashed bool) (broken []*test, err error) {
	plain, found, err := observe(ctx, worker, lang.Survey{Plain: true})
	if err != nil {
		return nil, err
	}
	if found.Abnormal != "" {
		return nil, problem.Environment.New(sandbox.WithHint("Make the test command work in the project's folder, or name another with --test-command.", found.Abnormal),
			"the tests could not be run, even without a mutant").With(found.Abnormal)
	}
	var probed []lang.Observation
	if !crashed {
		if probed, _, err = observe(ctx, worker, lang.Survey{Tests: neutral(passAlone), Patience: outOfOrderPatience}); err != nil {
			return nil, err
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.blind, r.suite, r.partial = crashed, nil, false
	inSuite, withProbes := byKey(plain), byKey(probed)
	for _, t := range passAlone {
		if alone, ran := withProbes[t.Key]; inSuite[t.Key].Result == lang.Failed {
			continue
		} else if ran && alone.Result == lang.Passed {
			r.excuse(t, summary(t.message), true)
		} else {
			r.blind = true
		}
	}
	for _, seen := range plain {
		t := r.test(seen.Test)
		passedBefore := t.result == lang.Passed
		seen.Message, r.suite = cmp.Or(seen.Message, t.message), append(r.suite, t)
		r.noteResult(t, seen)
		if seen.Result == lang.Failed && passedBefore && !r.blind {
			r.excuse(t, summary(t.message), true)
		} else if seen.Result == lang.Failed && t.excused == nil {
			broken = append(broken, t)
		}
	}
	return broken, nil
}

func observe(ctx context.Context, worker lang.Worker, survey lang.Survey) (seen []lang.Observation, found lang.Surveyed, err error) {
	survey.Observe = func(o lang.Observation) bool {
		seen = append(seen, o)
		return true
	}
	found, err = worker.Survey(ctx, survey)
	return seen, found, err
}

// byKey keeps the first observation of each test.
func byKey(seen []lang.Observation) map[string]lang.Observation {
	found := map[string]lang.Observation{}
	for _, o := range slices.Backward(seen) {
		found[o.Test.Key] = o
	}
	return found
}

func (r *run) failure(cause string, tests []*test, fix string) error {
	const mostShown = 5
	var detail []string
	for _, t := range tests[:min(len(tests), mostShown)] {
		detail = append(detail, t.Name+": "+summary(t.message))
	}
	if more := len(tests) - mostShown; more > 0 {
		detail = append(detail, fmt.Sprintf("and %d more", more))
	}
	kind, fix := blame(tests, fix)
	return kind.New(sandbox.WithHint(fix, tests[0].message), "%s", cause).With(strings.Join(detail, "\n"))
}

// summary keeps the first lines of a failure message.
func summary(message string) string {
	const mostLines = 6
	lines := strings.SplitN(strings.TrimSpace(message), "\n", mostLines+1)
	return strings.Join(lines[:min(len(lines), mostLines)], "\n")
}
