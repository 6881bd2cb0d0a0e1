package node

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/await"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// loadPatience bounds the time in which a test file is transformed and loaded.
const loadPatience = time.Minute

// Stages makes stages that take turns where a suite's global set-up asks for that.
type Stages struct{ runner *runner }

// NewStages is given the files that jobs are likely to replace.
func NewStages(project lang.Project, suites []Suite, files lang.Targets) Stages {
	r := newRunner(project, suites, files)
	r.staging = true
	return Stages{r}
}

// Stage runs code of diffcatch's own in the place of a test file, so that it gets that file's transforms, set-up and environment.
type Stage struct {
	driver *driver
	// groups has nil for a file that the runner does not list.
	groups map[string]*group
}

// In makes a stage in a box.
func (s Stages) In(box *sandbox.Box) (Stage, error) {
	d, err := s.runner.newDriver(box)
	return Stage{d, map[string]*group{}}, err
}

// Close ends the stage's processes.
func (s Stage) Close() { s.driver.Close() }

// Job is one run of a test file with other content.
type Job struct {
	File string
	// Content holds for this job only.
	Content lang.Sources
	// Orders is the shim's Orders.
	Orders any
	// Patience is how long it may go without a sign of life, once the file is loaded.
	Patience time.Duration
	// Clean is set if modules that Node itself has loaded may have changed.
	Clean bool
}

// Output is what a job has written, a JSON value a line.
type Output struct {
	Lines []byte
	// Broken is set if the job hung or ended its process after the file was loaded.
	Broken bool
	// Failure is what went wrong outside any test.
	Failure string
	Contact lang.Contact
}

// Runs reports whether a file is a test file of a suite that the shim can drive.
func (s Stage) Runs(ctx context.Context, file string) (bool, error) {
	g, err := s.groupOf(ctx, file)
	return g != nil, err
}

func (s Stage) groupOf(ctx context.Context, file string) (*group, error) {
	if g, known := s.groups[file]; known {
		return g, nil
	}
	tests, err := s.driver.List(ctx, []string{file})
	if s.groups[file] = nil; len(tests) > 0 {
		g, _ := s.driver.groups.Load(tests[0].Key)
		s.groups[file] = g.(*group)
	}
	return s.groups[file], err
}

// Run runs a job to its end, or until it hangs.
func (s Stage) Run(ctx context.Context, job Job) (out Output, _ error) {
	g, err := s.groupOf(ctx, job.File)
	if g == nil {
		return Output{Failure: job.File + " is not among the runner's files"}, err
	}
	err = s.driver.at(g.suite, func(d *driver) (err error) {
		out, err = d.perform(ctx, g, job)
		return err
	})
	return out, err
}

func (d *driver) perform(ctx context.Context, g *group, job Job) (out Output, _ error) {
	h, err := d.hostFor(ctx, g.suite, "", d.probed, 0)
	if err != nil {
		return out, err
	}
	// A file keeps the content that it was last given, so each has to be told when to be itself again.
	for path := range job.Content {
		if _, known := d.probed[path]; !known {
			if d.probed[path], err = d.project.Snapshot.Read(path); err != nil {
				return out, err
			}
		}
	}
	content := maps.Clone(d.probed)
	maps.Copy(content, job.Content)
	changed, err := d.lay(ctx, h, content)
	path := filepath.Join(d.box.Private, "job")
	orders, _ := json.Marshal(job.Orders)
	if err = errors.Join(err, os.RemoveAll(path), os.RemoveAll(path+".out"), os.WriteFile(path, orders, 0o600), os.WriteFile(path+".out", nil, 0o600)); err != nil {
		return out, err
	}
	r := request{
		File: filepath.Join(d.box.Repo, job.File), Project: g.project, Survey: true, Worker: anyWorker,
		Changed: changed, Excused: []int{}, Omitted: []int{}, Job: path,
	}
	if job.Clean {
		r.Worker = cleanWorker
	}
	h.TakeOutput()
	h.send(r)
	out = d.attend(ctx, h, path+".out", job.Patience)
	out.Contact = d.box.TakeContact()
	out.Lines, err = os.ReadFile(path + ".out")
	return out, errors.Join(ctx.Err(), err)
}

// attend waits for a job's end. Output that grows is a sign of life.
func (d *driver) attend(ctx context.Context, h *host, output string, patience time.Duration) Output {
	pid, limit, written, loaded := h.PID, loadPatience, int64(0), false
	for idle := 0; ; {
		const looks = 4
		e, err := await.Next(ctx, h.events, pid, limit/looks, nil)
		if info, _ := os.Stat(output); info != nil && (info.Size() > written || err == nil) {
			written, idle = info.Size(), 0
		}
		if idle++; errors.Is(err, await.ErrOverdue) && idle <= looks {
			continue
		}
		switch {
		case err != nil:
			failure := fmt.Sprintf("%v\n%s", err, h.TakeOutput())
			if !errors.Is(err, await.ErrOverdue) || pid == h.PID || !killWorker(ctx, h, pid) {
				d.stop(h)
			}
			return Output{Broken: loaded, Failure: failure}
		case e.Event == "begun":
			pid = e.PID
		case e.Event == "loaded":
			limit, loaded = patience, true
		case e.Event == "finished":
			if e.Memory > mostHostMemory {
				d.close(h)
			}
			return Output{Broken: loaded && e.Died, Failure: e.Failure}
		}
	}
}
