package witness

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/score"
)

const (
	failsInSuite = "fails beside the suite"
	// suitePatience is patience for the suite's own tests, of which nothing is known here.
	suitePatience = 10 * time.Minute
	// wholeRun is the name under which a failure counts that no test is to blame for.
	wholeRun = "the suite"
)

// BesideSuite runs the files without a fault all together, in the suite's order. A file gets a fault if a test that
// passes without it then fails, or if one of its own does, which is rejected too. A kill that earlier tests mask is taken back.
func (v *Verifier) BesideSuite(ctx context.Context, judgements []Judgement) ([]Judgement, error) {
	judgements = slices.Clone(judgements)
	var files []*file
	for i := range judgements {
		j := &judgements[i]
		if j.Tests = slices.Clone(j.Tests); j.Fault != "" {
			continue
		} else if slices.Contains(targetsOf(files), j.Target) {
			j.Fault = "an earlier file has the same path"
		} else if at := slices.IndexFunc(j.Tests, func(t Test) bool { return strings.HasSuffix(t.Rejected, stalled) }); at >= 0 {
			j.Fault = j.Tests[at].Name + " would hang the suite"
		} else if f := v.read(j); f.Fault == "" {
			files = append(files, f)
		}
	}
	s := &suite{Verifier: v}
	if len(files) == 0 {
		return judgements, nil
	}
	broken, err := s.brokenBy(ctx, files)
	if err != nil || len(broken) == 0 {
		return judgements, err
	}
	if len(files) == 1 {
		condemn(files[0], broken)
		return judgements, nil
	}
	// Loading a file can be what does the harm, so each is added in turn to those that are in the clear.
	var innocent []*file
	for _, f := range files {
		with := broken
		if len(innocent) < len(files)-1 {
			if with, err = s.brokenBy(ctx, append(slices.Clone(innocent), f)); err != nil {
				return nil, err
			}
		}
		if len(with) > 0 {
			condemn(f, with)
		} else {
			innocent = append(innocent, f)
		}
	}
	return judgements, nil
}

func condemn(f *file, broken failures) {
	first := slices.Min(slices.Collect(maps.Keys(broken)))
	f.Fault = withMessage("breaks "+first, broken[first].Message)
	for i, t := range f.Tests {
		if o, fails := broken[t.Name]; fails {
			f.Fault = withMessage(t.Name+" "+failsInSuite, o.Message)
			f.Tests[i].Rejected, f.Tests[i].Kills = withMessage(failsInSuite, o.Message), nil
		}
	}
}

// failures has the tests that failed, by the name of their entry.
type failures map[string]lang.Observation

// suite runs files beside the project's own tests.
type suite struct {
	*Verifier
	// groups has the keys of those that the files belong to, and without what fails there without the files, once that is known.
	groups  []string
	without failures
}

// suiteRun is one survey of the groups concerned, or of the whole suite if they are nil.
type suiteRun struct {
	groups  []lang.Test
	seen    []lang.Observation
	outside lang.Reach
	failed  failures
	took    time.Duration
	// replayed says whether a mutant failed its tests in their place, where a branch could tell.
	replayed map[string]bool
}

// brokenBy returns what fails with some files twice in a row, and not without them.
func (s *suite) brokenBy(ctx context.Context, files []*file) (broken failures, err error) {
	var run *suiteRun
	err = s.onBench(ctx, editsOf(files), func(bench *score.Bench) (err error) {
		if run, err = s.survey(ctx, bench, files); err != nil {
			return err
		}
		if broken = s.unexcused(run.failed, files); len(broken) > 0 && s.without == nil {
			if err := s.runWithout(ctx); err != nil {
				return err
			}
			broken = s.unexcused(run.failed, files)
		}
		if len(broken) > 0 {
			again, err := s.survey(ctx, bench, files)
			if err != nil {
				return err
			}
			// A flaky test of the suite's own is not the files' doing.
			maps.DeleteFunc(broken, func(name string, o lang.Observation) bool {
				_, failsAgain := again.failed[name]
				return !failsAgain && !slices.Contains(targetsOf(files), o.Test.File)
			})
		}
		if len(broken) > 0 {
			return nil
		}
		return s.confirmKills(ctx, bench, run, files)
	})
	if message := complaint(err); message != "" {
		return failures{wholeRun: {Message: message}}, nil
	}
	return broken, err
}

func (s *suite) unexcused(failed failures, files []*file) failures {
	failed = maps.Clone(failed)
	for name, o := range s.without {
		// A test that a file has taken the place of may be another by now.
		if !slices.ContainsFunc(files, func(f *file) bool { return slices.ContainsFunc(f.Tests, func(t Test) bool { return t.Name == name }) }) || o.Test.File == "" {
			delete(failed, name)
		}
	}
	for _, f := range files {
		for _, t := range f.Tests {
			if !t.Harmless() {
				delete(failed, t.Name)
			}
		}
	}
	return failed
}

func (s *suite) runWithout(ctx context.Context) error {
	s.without = failures{}
	err := s.onBench(ctx, nil, func(bench *score.Bench) error {
		run, err := s.survey(ctx, bench, nil)
		s.without = run.failed
		return err
	})
	if complaint(err) != "" {
		return nil // There are no tests without the files.
	}
	return err
}

func (s *suite) survey(ctx context.Context, bench *score.Bench, files []*file) (*suiteRun, error) {
	run := &suiteRun{failed: failures{}, replayed: map[string]bool{}}
	return run, bench.Each(ctx, 1, func(ctx context.Context, h score.Hand, _ int) error {
		listed, err := h.List(ctx, nil)
		if err != nil {
			return err
		}
		survey := lang.Survey{Patience: suitePatience}
		if len(listed) > 0 && listed[0].Group != "" {
			if run.groups, err = s.concerned(ctx, h, listed, files); err != nil || len(run.groups) == 0 {
				return err
			}
			survey.Tests = run.groups
		} else {
			survey.Branches = run.replays(bench, listed, files)
		}
		started := time.Now()
		seen, found, err := h.Survey(ctx, survey)
		run.seen, run.outside, run.took = seen, found.Outside, time.Since(started)
		for _, o := range seen {
			if o.Result == lang.Failed {
				run.failed[nameOf(o.Test)] = o
			}
		}
		if found.Abnormal != "" {
			run.failed[wholeRun] = lang.Observation{Message: lastWords(found.Abnormal)}
		}
		return err
	})
}

// concerned picks the groups that hold the files, or with no files those that held them in earlier runs.
func (s *suite) concerned(ctx context.Context, h score.Hand, all []lang.Test, files []*file) ([]lang.Test, error) {
	keys := s.groups
	if files != nil {
		listed, err := h.List(ctx, targetsOf(files))
		if keys = nil; err != nil {
			return nil, err
		}
		for _, t := range listed {
			keys = append(keys, t.Group)
		}
		// A file with no listed test is run by a command, or keeps its package from building.
		for _, f := range files {
			for _, g := range all {
				inPackage := path.Dir(g.File) == path.Dir(f.Target) && !strings.HasPrefix(g.Group, g.File)
				if (g.File == "" || inPackage) && !slices.ContainsFunc(listed, func(t lang.Test) bool { return t.File == f.Target }) {
					keys = append(keys, g.Key)
				}
			}
		}
		s.groups = append(s.groups, keys...)
	}
	return slices.DeleteFunc(slices.Clone(all), func(g lang.Test) bool { return !slices.Contains(keys, g.Key) }), nil
}
