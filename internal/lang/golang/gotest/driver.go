package gotest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/await"
	"github.com/diffcatch/diffcatch/internal/lang/isolated"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// driver implements isolated.Driver.
type driver struct {
	*Suite
	box     *sandbox.Box
	builder *Builder
	sheet   *sheet
	caches  []string
	// last is the latest build of a single mutant.
	last struct {
		*executable
		key string
	}
}

func (s *Suite) newDriver(box *sandbox.Box) (d *driver, err error) {
	d = &driver{Suite: s, box: box, builder: NewBuilder(box)}
	if len(s.modules) > 0 {
		d.caches = []string{s.modules[0].GOCACHE}
	}
	d.sheet, err = newSheet(box, len(s.slots))
	return d, err
}

func (d *driver) Close() { _ = d.sheet.file.Close() }

func (d *driver) List(_ context.Context, files []string) (tests []lang.Test, _ error) {
	if files != nil {
		return d.testsIn(files)
	}
	groups, err := d.groups()
	for _, g := range groups {
		t := g.test
		if t.Unrelated = d.isUnrelated(g); t.Unrelated || g.fault != "" {
			d.box.Depend(d.grounds(g)...)
		}
		tests = append(tests, t)
	}
	return tests, err
}

func (d *driver) testsIn(files []string) (tests []lang.Test, _ error) {
	var groups []*group
	for _, file := range files {
		g, err := d.groupIn(filepath.Dir(file))
		if err != nil {
			return nil, err
		} else if g != nil && g.fault == "" && !slices.Contains(groups, g) {
			groups = append(groups, g)
		}
	}
	slices.SortFunc(groups, func(a, b *group) int { return cmp.Or(cmp.Compare(a.distance, b.distance), cmp.Compare(a.Dir, b.Dir)) })
	for _, g := range groups {
		for _, t := range g.contents().tests {
			if t.Unrelated = d.isUnrelated(g); slices.Contains(files, t.File) {
				tests = append(tests, t)
			}
		}
	}
	return tests, nil
}

// execution is one isolated.Run under way.
type execution struct {
	*isolated.Run
	*driver
	group   *group
	binary  *executable
	summary isolated.Summary
	// active is the number of the mutant to switch on, or 0.
	active int
	// probed is set if the binary can report reach.
	probed bool
}

func (d *driver) Run(ctx context.Context, r *isolated.Run) (isolated.Summary, error) {
	g, err := d.groupIn(r.Group.Key)
	if r.Begin(); g == nil || err != nil {
		return isolated.Summary{Failure: "has no tests"}, err
	} else if g.fault != "" {
		return isolated.Summary{Failure: g.fault}, nil
	}
	x := &execution{Run: r, driver: d, group: g}
	if err := x.chooseBinary(ctx); err != nil {
		return x.summary, err
	}
	if r.Begin(); x.binary.fault != "" {
		x.summary.Failure = "does not build: " + x.binary.fault[strings.Index(x.binary.fault, "\n")+1:]
		x.summary.Reach.Executed = d.targets.Only(x.group.targets).IDs()
		return x.summary, nil
	}
	var skipped []string
	for _, key := range r.Omitted {
		if strings.HasPrefix(key, r.Group.Key+" ") {
			skipped = append(skipped, functionOf(key))
		}
	}
	// A crash takes the tests after it down too, so they run again without the one that crashed.
	var crashes []lang.Observation
	for {
		crashed, err := x.run(ctx, skipped)
		if err != nil || crashed == nil || r.Mutant != nil && r.Failure() != nil || slices.Contains(skipped, functionOf(crashed.Test.Key)) {
			for _, earlier := range crashes {
				r.Ended(earlier)
			}
			return x.summary, err
		}
		crashes, skipped = append(crashes, *crashed), append(skipped, functionOf(crashed.Test.Key))
	}
}

func (x *execution) chooseBinary(ctx context.Context) (err error) {
	g, root := x.group, x.rootFor(x.group, x.Fresh && !x.Probes)
	if root == x.box.Repo {
		if err := x.box.Restore(x.box.Pristine, x.targets.Plain()); err != nil {
			return err
		}
	}
	x.summary.Route = "fresh process"
	if x.Probes || !x.Fresh {
		if x.binary, err = x.shared(ctx, g, switched, root); err != nil {
			return err
		}
		x.probed, x.summary.Route = x.binary.fault == "", "built"
	}
	if !x.probed {
		if x.binary, err = x.shared(ctx, g, plain, root); err != nil {
			return err
		}
	}
	if x.binary.fault != "" && root == x.box.Repo {
		// The copy has only a link to a large ignored folder, which cannot be embedded.
		g.onlyInPlace.Store(true)
		return x.chooseBinary(ctx)
	} else if x.binary.fault != "" {
		return nil
	}
	if x.Mutant == nil || !slices.Contains(g.targets, x.Mutant.Path) {
		return nil
	}
	number := x.files[x.Mutant.Path].Switches[x.Mutant.ID]
	if x.summary.InMemory = x.probed && number > 0; x.summary.InMemory && x.Mutated() {
		x.active = number
	} else if x.Mutated() {
		x.binary, err = x.mutated(ctx, g, x.Mutant, root)
		x.summary.Unbuildable = x.binary.fault != ""
	}
	return err
}

// run starts the binary once. It returns the test that ended the process, if one did.
func (x *execution) run(ctx context.Context, skipped []string) (crashed *lang.Observation, err error) {
	c, output := x.command(skipped), newTranscript()
	c.Output = output
	if err := x.prepare(&c); err != nil {
		return nil, err
	}
	opened := func() ([]string, bool) { return nil, true }
	if x.Probes {
		opened = x.box.WatchReads(x.targets.Paths())
	}
	x.Begin()
	p, err := x.box.Start(c)
	if err != nil {
		return nil, err
	}
	go func() {
		<-p.Done()
		output.close()
	}()
	ended, err := x.follow(ctx, output, p.PID)
	go await.Drain(output.events)
	p.Stop()
	x.summary.Contact, x.summary.OutOfMemory = max(x.summary.Contact, x.box.TakeContact()), p.HitMemoryCap()
	if errors.Is(err, await.ErrExited) {
		crashed, err = x.conclude(ended, output, p.Wait()), nil
	} else {
		x.report(ended)
	}
	if read, known := opened(); x.Probes {
		x.noteOutsideTests(ended, read, known)
	}
	return crashed, err
}

func (x *execution) command(skipped []string) sandbox.Command {
	m := x.group.module
	argv := []string{x.binary.path, "-test.paniconexit0", "-test.v"}
	if x.Mutant == nil {
		// In a trial there is no timer, so that the runtime can tell a deadlock at once.
		argv = append(argv, "-test.timeout=10m")
	} else if !slices.ContainsFunc(x.Excused, func(key string) bool { return strings.HasPrefix(key, x.Group.Key+" ") }) {
		argv = append(argv, "-test.failfast")
	}
	var chosen []string
	for _, t := range x.Tests {
		chosen = append(chosen, functionOf(t.Key))
	}
	if run := cmp.Or(m.Run, anyOf(chosen)); run != "" {
		argv = append(argv, "-test.run="+run)
	}
	if skip := strings.Trim(m.Skip+"|"+anyOf(skipped), "|"); skip != "" {
		argv = append(argv, "-test.skip="+skip)
	}
	return sandbox.Command{
		Argv: append(argv, m.Test...), Dir: filepath.Join(x.box.Repo, x.relative(x.group.Dir)), Caches: x.caches, Watch: true,
		Env: append(slices.Clone(m.Env), m.Path()),
	}
}

// anyOf is a pattern for some tests, or "" if there are none or too many for an argument.
func anyOf(names []string) string {
	const longest = 100 << 10
	if all := strings.Join(names, "|"); all != "" && len(all) < longest {
		return "^(" + all + ")$"
	}
	return ""
}

// prepare also puts the mutant on disk, for a test that builds a program or reads the source.
func (x *execution) prepare(c *sandbox.Command) error {
	sources, rows := x.targets.Plain(), 0
	if x.Probes {
		rows = len(x.group.contents().tests) + 1
	}
	if x.sheet.share(c); x.Mutated() {
		cache, err := x.builder.OwnCache(x.group.module, x.Mutant)
		if err != nil {
			return err
		}
		sources, c.Env = x.targets.With(x.Mutant), append(c.Env, cache...)
	}
	return errors.Join(x.box.Restore(x.box.Pristine, sources), x.sheet.reset(x.active, rows))
}

func (x *execution) follow(ctx context.Context, output *transcript, pid int) (ended []lang.Observation, _ error) {
	known, since := x.group.contents(), map[string]time.Time{}
	for {
		e, err := isolated.Next(ctx, x.Run, output.events, pid)
		if err != nil {
			return ended, err
		}
		row := known.rows[e.test]
		if row == 0 {
			continue // It is the output of a program that a test started.
		}
		t := known.tests[row-1]
		result, ends := results[e.verb]
		if x.Paused(t); ends {
			ended = append(ended, lang.Observation{Test: t, Result: result, Duration: e.at.Sub(since[e.test]), Message: e.message})
		} else if since[e.test] = e.at; e.verb != "PAUSE" {
			x.Started(t)
		}
	}
}

// conclude goes by the exit status, as `go test` does, and by the output only for where to put the blame.
func (x *execution) conclude(ended []lang.Observation, output *transcript, status int) (crashed *lang.Observation) {
	cause := cmp.Or(readable(append(output.rest, output.line...)), fmt.Sprint("exited with status ", status))
	if running := x.Running(); status != 0 && len(running) > 0 {
		ended = append(ended, lang.Observation{Test: running[0], Result: lang.Failed})
	}
	blamed := false
	for i := range ended {
		if seen := &ended[i]; seen.Result == lang.Failed && status == 0 {
			seen.Result = lang.Passed
		} else if seen.Result == lang.Failed {
			if blamed = true; !output.concluded && i == len(ended)-1 {
				seen.Message, crashed = cause, seen
			}
		}
	}
	if status != 0 && (!blamed || !output.concluded && crashed == nil) {
		x.summary.Failure = cause
	}
	// A TestMain may have sent the output elsewhere.
	x.summary.Opaque = len(ended) == 0 && !output.concluded
	x.report(ended)
	return crashed
}

func (x *execution) report(ended []lang.Observation) {
	for i, seen := range ended {
		if x.Probes && x.probed {
			ended[i].Reach = x.slots.Reach(x.sheet.marked(x.group.contents().rows[functionOf(seen.Test.Key)]))
		}
		x.Ended(ended[i])
	}
}

// noteOutsideTests gives the group the reach that belongs to no test that was seen to end.
func (x *execution) noteOutsideTests(ended []lang.Observation, read []string, known bool) {
	reach, contents := x.atStart(x.group.targets), x.group.contents()
	reported := map[int]bool{}
	for _, seen := range ended {
		reported[contents.rows[functionOf(seen.Test.Key)]] = true
	}
	for row := range len(contents.tests) + 1 {
		if !reported[row] {
			reach.Add(x.slots.Reach(x.sheet.marked(row)))
		}
	}
	if !known && x.group.mayBuildOrRead() {
		read = x.targets.Paths()
	}
	if !x.probed {
		read = append(read, x.group.targets...)
	}
	reach.Read = x.targets.Only(read).IDs()
	x.summary.Reach.Add(reach)
}
