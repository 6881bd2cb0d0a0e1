package score

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/simulated"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

func TestMain(m *testing.M) {
	sandbox.RunHelper()
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// planOf plans a change to all of a project's code, and to the tests with the given names. Nothing is on disk.
func planOf(language *simulated.Language, changedTests ...string) *Plan {
	names := slices.Sorted(maps.Keys(language.Files))
	project := lang.Project{Root: ".", Snapshot: change.Snapshot{Repository: change.Repository{Root: "/nowhere"}, Files: names}}
	p := &Plan{Project: project, Language: language, Codebase: language.Open(project), Sources: lang.Sources{}, extensions: language.Extensions()}
	var sources []lang.Changed
	for _, name := range names {
		file, content := change.File{Path: name}, language.Files[name]
		if !p.Codebase.IsTest(name) {
			file.Lines.All = true
			sources, p.Sources[name] = append(sources, lang.Changed{File: file, Source: content}), content
			continue
		}
		for i, line := range strings.Split(string(content), "\n") {
			if head, _, _ := strings.Cut(line, ":"); slices.Contains(changedTests, strings.TrimPrefix(head, "test ")) {
				file.Lines.Numbers = append(file.Lines.Numbers, i+1)
			}
		}
		if file.Lines.Numbers != nil {
			p.changedTests = append(p.changedTests, file)
		}
	}
	p.Mutants, p.Gaps, _ = p.Codebase.Scan(context.Background(), sources)
	p.Found = len(p.Targets().IDs())
	return p
}

// runInMemory needs no scratch copies, which would be nearly all of the cost.
func runInMemory(ctx context.Context, plan *Plan, options Options) *run {
	options.Progress = cmp.Or(options.Progress, Unwatched)
	r := newRun(plan, options)
	r.crew = newCrew(nil, must(plan.Codebase.Runner(ctx, plan.Targets())), max(1, options.Jobs), options.Trace)
	for _, h := range r.crew.hands {
		h.box = &sandbox.Box{}
	}
	return r
}

func judgeInMemory(ctx context.Context, plan *Plan, options Options) (*Result, error) {
	r := runInMemory(ctx, plan, options)
	err := r.judge(ctx)
	return r.result(), err
}

// scenario is a change to a simulated project.
type scenario struct {
	project string
	// changed names the tests that the change wrote.
	changed string
	Options
	trouble func() error
	// adjust has the last word on the plan.
	adjust func(*Plan)
}

// played is what came of a scenario.
type played struct {
	*Result
	err error
	// runs is the language's log.
	runs []string
	took time.Duration
}

// play scores a scenario on a fake clock.
func (s scenario) play(t *testing.T) (p played) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithTimeout(t.Context(), time.Hour)
		defer stop()
		language := &simulated.Language{Files: simulated.Files(s.project), Trouble: s.trouble}
		language.Log = func(line string) {
			if p.runs = append(p.runs, line); len(p.runs) > 2000 {
				panic("the score goes round in circles")
			}
		}
		plan, started := planOf(language, strings.Fields(s.changed)...), time.Now()
		if s.adjust != nil {
			s.adjust(plan)
		}
		p.Result, p.err = judgeInMemory(ctx, plan, s.Options)
		p.took = time.Since(started)
	})
	return p
}

func (p played) String() string {
	return fmt.Sprintf("%s\nerror: %v\ntook %v:\n  %s", verdictsOf(p.Result), p.err, p.took, strings.Join(p.runs, "\n  "))
}

// count counts the runs that match a pattern, in which * stands for any text.
func (p played) count(pattern string) (n int) {
	for _, line := range p.runs {
		if must(path.Match(pattern, strings.ReplaceAll(line, "/", "_"))) {
			n++
		}
	}
	return n
}

var shortEvidence = map[string]string{
	neverRuns: "", neverInfects: " (never infects)", leavesNothing: " (branches)", passesGroups: " (groups)", passesSuite: " (suite)",
}

// verdictsOf reads like "a killed by one, b survived (suite)".
func verdictsOf(result *Result) string {
	var all []string
	for _, v := range result.Verdicts {
		text := v.ID + " " + string(v.Status)
		if v.KilledBy != "" {
			text += " by " + v.KilledBy
		}
		if short, known := shortEvidence[v.Evidence]; known {
			text += short
		} else if v.Status != Killed && v.Evidence != "" {
			text += " (" + v.Evidence + ")"
		}
		all = append(all, text)
	}
	return strings.Join(all, ", ")
}

// runs maps a pattern to how many runs must match it.
type runs map[string]int

// some stands for any number of runs but 0.
const some = -1

// rule is a scenario with what must come of it.
type rule struct {
	name, project, changed string
	options                Options
	want                   string
	runs                   runs
	// excused lists the tests that do not count, with a ~ after those that are flaky.
	excused string
	// within, if set, bounds the time on the fake clock.
	within time.Duration
}

func checkRules(t *testing.T, rules []rule) {
	for _, r := range rules {
		t.Run(r.name, func(t *testing.T) {
			got := scenario{project: r.project, changed: r.changed, Options: r.options}.play(t)
			if got.err != nil || verdictsOf(got.Result) != r.want {
				t.Errorf("want %s", r.want)
			}
			for pattern, want := range r.runs {
				if n := got.count(pattern); n != want && (want != some || n == 0) {
					t.Errorf("%d runs match %q, want %d", n, pattern, want)
				}
			}
			if excused := excusedIn(got.Result); excused != r.excused {
				t.Errorf("excused %q, want %q", excused, r.excused)
			}
			if r.within > 0 && got.took > r.within {
				t.Errorf("want it done within %v", r.within)
			}
			if t.Failed() {
				t.Log("got ", got)
			}
		})
	}
}

func excusedIn(result *Result) string {
	var names []string
	for _, e := range result.Excused {
		if e.Flaky {
			e.Name += "~"
		}
		names = append(names, e.Name)
	}
	return strings.Join(names, " ")
}

// follower is a Progress that keeps what it is told.
type follower struct {
	stages, survivors []string
	// steps has the latest of each stage, as "2/3".
	steps map[string]string
}

func (f *follower) Stage(name string) { f.stages = append(f.stages, name) }

func (f *follower) Survivor(m mutant.Mutant) { f.survivors = append(f.survivors, m.ID) }

func (f *follower) Advance(done, total int) {
	if f.steps == nil {
		f.steps = map[string]string{}
	}
	f.steps[f.stages[len(f.stages)-1]] = fmt.Sprintf("%d/%d", done, total)
}

func gapsOf(gaps []lang.Gap) string {
	var all []string
	for _, gap := range gaps {
		where := fmt.Sprintf("%s:%d", gap.Path, gap.Line)
		if gap.Broken {
			where += " broken"
		}
		all = append(all, where+": "+gap.Reason)
	}
	return strings.Join(all, ", ")
}

// numbered writes n lines, each with its number in it.
func numbered(format string, n int) (text string) {
	for i := range n {
		text += fmt.Sprintf(format+"\n", i)
	}
	return text
}
