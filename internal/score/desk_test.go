package score

import (
	"bytes"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/diffcatch/diffcatch/internal/cache"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/simulated"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// desk is a project on disk that is edited, and scored again and again.
type desk struct {
	Cache
	rigging
	t     *testing.T
	root  string
	files lang.Sources
	// listed has the further names that git lists, and ignored those that it ignores.
	listed, ignored []string
	// changed names the tests that the change wrote, and judged the mutants to judge, if that is not all.
	changed, judged string
	// acts, if set, is how the project behaves, whatever its files say.
	acts string
	// uses has the paths that the tests open.
	uses []string
	// now is the earliest start of a run. It is so far ahead that no file has only just changed.
	now time.Time
	// adjust has the last word on each plan, and meddle on each run before it is remembered.
	adjust func(*Plan)
	meddle func(*run)

	// last is the latest run of tests, and notes what the latest score has traced of the cache.
	last   *run
	notes  []string
	box    *sandbox.Box
	inputs sandbox.Inputs
}

const (
	deskProject = "mutant a\ntest one: kills a\n"
	// deskSlowRest makes the whole suite too slow to be run without need.
	deskSlowRest = "\nfile rest_test.sim\ntest rest: takes 1m\nfile code_test.sim\n"
)

// atDesk runs on a fake clock.
func atDesk(t *testing.T, project string, use func(d *desk)) {
	synctest.Test(t, func(t *testing.T) {
		folder := must(filepath.EvalSymlinks(t.TempDir()))
		d := &desk{t: t, root: filepath.Join(folder, "project"), now: time.Date(2100, 1, 1, 12, 0, 0, 0, time.Local)}
		d.Cache = Cache{Store: cache.Open(filepath.Join(folder, "cache")), OnlyScores: true}
		d.save(simulated.Files(project))
		use(d)
	})
}

// write always gives a file a new time, however coarse the file system's clock is.
func (d *desk) write(name, content string) {
	file := filepath.Join(d.root, name)
	must(0, os.MkdirAll(filepath.Dir(file), 0o700))
	for before := cache.StampOf(file).Changed; cache.StampOf(file).Changed == before; {
		must(0, os.WriteFile(file, []byte(content), 0o600))
	}
}

// save writes only the files that differ.
func (d *desk) save(files lang.Sources) {
	for name := range d.files {
		if files[name] == nil {
			must(0, os.Remove(filepath.Join(d.root, name)))
		}
	}
	for name, content := range files {
		if !bytes.Equal(d.files[name], content) {
			d.write(name, string(content))
		}
	}
	d.files = files
}

// add appends lines, which are written as in a project.
func (d *desk) add(lines string) {
	files := maps.Clone(d.files)
	for name, more := range simulated.Files(lines) {
		files[name] = slices.Concat(files[name], more)
	}
	d.save(files)
}

// plan knows nothing of the cache.
func (d *desk) plan(language *simulated.Language) *Plan {
	time.Sleep(time.Until(d.now))
	if language.Files = d.files; d.acts != "" {
		language.Files = simulated.Files(d.acts)
	}
	plan := planOf(language, strings.Fields(d.changed)...)
	snapshot := &plan.Project.Snapshot
	snapshot.Root, snapshot.GitDir, snapshot.Extras = d.root, filepath.Join(d.root, ".git"), d.ignored
	snapshot.Files = slices.Sorted(slices.Values(slices.Concat(snapshot.Files, d.listed)))
	if d.fit(plan); d.judged != "" {
		plan = only(plan, strings.Fields(d.judged)...)
	}
	if d.adjust != nil {
		d.adjust(plan)
	}
	return plan
}

func (d *desk) recall(language *simulated.Language) *Plan {
	plan := d.plan(language)
	plan.recollection = plan.recall(d.Cache, "score")
	return plan
}

// score does what Run does for a project, but makes no copy of it.
func (d *desk) score(options Options) (p played) {
	d.notes, options.Trace = nil, func(line string) {
		if note, ofCache := strings.CutPrefix(line, "cache: "); ofCache {
			d.notes = append(d.notes, note)
		}
	}
	plan := d.recall(&simulated.Language{Log: func(line string) { p.runs = append(p.runs, line) }})
	ctx, stop := context.WithTimeout(d.t.Context(), time.Hour)
	defer stop()
	begin := func() *run { return runInMemory(ctx, plan, options) }
	first := begin()
	if p.Result = first.remembered(); p.Result != nil {
		return p
	}
	inputs := must(first.prepareToRemember(ctx))
	if d.uses != nil {
		inputs = d.depend()
	}
	if d.last, p.err = judgeToTheEnd(ctx, begin); d.meddle != nil {
		d.meddle(d.last)
	}
	d.last.remember(p.err == nil, inputs)
	p.Result = d.last.conclusion()
	return p
}

// cached scores, and names the mutants whose verdicts came from the cache.
func (d *desk) cached() string {
	got := d.score(Options{})
	return cachedIn(must(got.Result, got.err))
}

// depend stamps the paths in uses, which only a real box can do.
func (d *desk) depend() *sandbox.Inputs {
	if d.box == nil {
		scratch := must(sandbox.Open(writeFiles(d.t, simulated.Files(deskProject)), sandbox.Policy{Unconfined: true, Inputs: &d.inputs}))
		d.box = must(scratch.NewBox())
		d.t.Cleanup(func() {
			d.box.Close()
			must(0, scratch.Close())
		})
	}
	d.inputs = sandbox.Inputs{}
	for _, name := range d.uses {
		d.box.Depend(d.root + "/" + name)
	}
	return &d.inputs
}

func cachedIn(result *Result) string {
	var ids []string
	for _, v := range result.Verdicts {
		if v.Cached {
			ids = append(ids, v.ID)
		}
	}
	return strings.Join(ids, " ")
}
