package node

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/await"
	"github.com/diffcatch/diffcatch/internal/lang/isolated"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

const (
	// slowTests is the time of a file's tests beyond which it is not worth trying them in a used worker first.
	slowTests = time.Second
	// mostHostMemory is where a host that runs the files itself is replaced, since each run leaks some.
	mostHostMemory = 1 << 30
	// startPatience is added to the limit for a host that has a mutant in its configuration or set-up.
	startPatience = 20 * time.Second
)

var results = map[string]lang.Result{"passed": lang.Passed, "skipped": lang.Skipped, "failed": lang.Failed}

// execution is one isolated.Run of a test file.
type execution struct {
	*isolated.Run
	*driver
	group   *group
	content lang.Sources
	summary isolated.Summary
	// testing is the time of the tests that have ended.
	testing time.Duration
}

// run takes a used worker where it can. What that shows stands only if nothing left in it can be the cause.
func (x *execution) run(ctx context.Context) (isolated.Summary, error) {
	origin, worker := x.route()
	for {
		h, finished, err := x.attempt(ctx, origin, worker)
		failed := x.summary.Failure != "" || x.Failure() != nil
		switch {
		case err == nil && origin == "" && x.loadedOldCode(h, finished):
			origin, worker = x.contentName(), newWorker
		case worker != newWorker && x.Mutated() && h != nil && h.listed.RenewsWorkers &&
			(finished.Died && finished.Shortcut || worker == cleanWorker && errors.Is(err, await.ErrOverdue)):
			// Its control would get a new worker, so the renewal has to be ruled out as the cause.
			worker = newWorker
		case err != nil || !finished.Reused && !finished.Shortcut || worker == newWorker:
			return x.summary, err
		case failed && !x.Mutated():
			worker = x.stepUp(h.listed.RenewsWorkers && finished.Reused)
			origin, _ = x.route()
		case !failed && x.Mutated() && x.Tests == nil && h.listed.RenewsWorkers && finished.Reused:
			x.hardy.Store(x.Mutant.ID, true)
			worker = cleanWorker
		default:
			return x.summary, nil
		}
	}
}

// stepUp returns the next dearer kind of worker. After a control, the file keeps to that.
func (x *execution) stepUp(canBeCleaned bool) string {
	worker, needed := newWorker, &x.group.cold
	if canBeCleaned {
		worker, needed = cleanWorker, &x.group.wary
	}
	needed.CompareAndSwap(false, x.Control)
	return worker
}

func (x *execution) route() (origin, worker string) {
	switch x.content = x.targets.Plain(); {
	case x.Probes:
		x.content = x.probed
	case x.Mutated():
		x.content = x.targets.With(x.Mutant)
	}
	var inHost, hardy bool
	if x.Mutant != nil {
		_, inHost = x.group.suite.inHost.Load(x.Mutant.Path)
		_, hardy = x.hardy.Load(x.Mutant.ID)
	}
	switch x.summary.Route = "warm worker"; {
	case x.Fresh || inHost:
		x.summary.Route = "fresh process"
		return x.contentName(), newWorker
	case x.group.cold.Load():
		x.summary.Route = "new worker"
		return "", newWorker
	case x.group.wary.Load():
		x.summary.Route = "clean worker"
		return "", cleanWorker
	case x.Mutant == nil || x.Tests == nil && (x.group.slow.Load() || hardy):
		return "", cleanWorker
	}
	return "", anyWorker
}

func (x *execution) contentName() string {
	if x.Mutated() {
		return x.Mutant.ID
	} else if x.Probes {
		return ""
	}
	return "plain"
}

// loadedOldCode reports whether the framework made the same code of a target as it did of other content.
func (x *execution) loadedOldCode(h *host, finished event) (stale bool) {
	for target, digest := range finished.Digests {
		source := x.content[x.targets[target].Path]
		earlier, seen := h.made[digest]
		stale = stale || seen && !bytes.Equal(earlier, source) && x.Mutated() && x.Mutant.Path == x.targets[target].Path
		if !seen {
			h.made[digest] = source
		}
	}
	return stale
}

func (x *execution) attempt(ctx context.Context, origin, worker string) (h *host, finished event, err error) {
	x.summary = isolated.Summary{Route: x.summary.Route}
	x.Begin()
	if h, err = x.host(ctx, origin, worker); errors.Is(err, await.ErrExited) && ctx.Err() == nil {
		x.summary.Failure = "the runner did not start: " + x.readable(h.TakeOutput())
		return h, finished, nil
	} else if err != nil {
		return h, finished, err
	}
	changed, err := x.lay(ctx, h, x.content)
	if err != nil {
		return h, finished, err
	}
	r := request{
		File: filepath.Join(x.box.Repo, x.group.test.File), Project: x.group.project, Survey: x.Mutant == nil, Worker: worker,
		Changed: changed, Excused: x.places(x.Excused), Omitted: x.places(x.Omitted),
	}
	for _, t := range x.Tests {
		r.Tests = append(r.Tests, x.places([]string{t.Key})...)
	}
	h.TakeOutput()
	h.send(r)
	finished, err = x.follow(ctx, h)
	if x.Mutant == nil && x.Tests == nil {
		x.group.slow.Store(x.testing > slowTests)
	}
	x.summary.Contact, x.summary.OutOfMemory = x.box.TakeContact(), h.HitMemoryCap()
	if errors.Is(err, await.ErrExited) {
		finished.Failure, finished.Reused, err = fmt.Sprintf("the runner exited with status %d\n%s", h.Wait(), h.TakeOutput()), h.dirty, nil
		finished.Died = true
	} else if h.dirty = finished.Dirty; finished.Memory > mostHostMemory {
		x.close(h)
	}
	if finished.Died && x.Mutant == nil && len(x.Running()) == 0 {
		// No test is to blame, so the shim may be. If the project is at fault, its command says how.
		x.group.suite.byCommand.Store(true)
		return h, finished, lang.ErrStartOver
	} else if running := x.Running(); finished.Died && x.Mutant == nil {
		x.Ended(lang.Observation{Test: running[0], Result: lang.Failed, Message: x.readable(finished.Failure)})
	}
	x.summarize(finished)
	// A renewed worker has run other mutants, so a kill in it needs a new control too.
	x.summary.Reused = finished.Reused || finished.Shortcut && h.listed.RenewsWorkers
	return h, finished, err
}

func (x *execution) host(ctx context.Context, origin, worker string) (*host, error) {
	content, limit := x.content, time.Duration(0)
	if origin == "" {
		content = x.probed
	} else if x.Mutated() {
		limit = x.Limit() + startPatience
	}
	h, err := x.hostFor(ctx, x.group.suite, origin, content, limit)
	if err == nil && worker == newWorker && h.dirty && !h.listed.RenewsWorkers {
		x.close(h)
		return x.hostFor(ctx, x.group.suite, origin, content, limit)
	}
	return h, err
}

// places returns those of the tests among keys that are in this file.
func (x *execution) places(keys []string) []int {
	places := []int{}
	for _, key := range keys {
		if number, inFile := strings.CutPrefix(key, x.Group.Key+"#"); inFile {
			place, _ := strconv.Atoi(number)
			places = append(places, place)
		}
	}
	return places
}

// follow stops what has to be stopped if the run does not finish.
func (x *execution) follow(ctx context.Context, h *host) (event, error) {
	for pid, since := h.PID, time.Now(); ; {
		e, err := isolated.Next(ctx, x.Run, h.events, pid)
		// While a file loads, a host and its worker take turns to wait for each other. Neither has stalled.
		if isLoading := x.testing == 0 && len(x.Running()) == 0; errors.Is(err, await.ErrOverdue) && x.Mutant == nil && isLoading &&
			h.listed.RenewsWorkers && time.Since(since) < loadPatience {
			continue
		} else if err != nil {
			if !errors.Is(err, await.ErrOverdue) || pid == h.PID || !killWorker(ctx, h, pid) {
				x.stop(h)
			}
			return e, err
		}
		t := lang.Test{Key: x.Group.Key + "#" + strconv.Itoa(e.Place), Name: x.Group.Name + " > " + e.Name, File: x.Group.File, Group: x.Group.Key}
		switch e.Event {
		case "begun":
			pid = e.PID
			x.Begin()
		case "started":
			x.Started(t)
		case "ended":
			took := time.Duration(e.Milliseconds * float64(time.Millisecond))
			x.testing += took
			x.Ended(lang.Observation{Test: t, Result: results[e.Result], Duration: took, Reach: x.slots.Reach(e.Marks), Message: x.readable(e.Message)})
		case "finished":
			unknown := func(target int) bool { return target < 0 || target >= len(x.targets) }
			maps.DeleteFunc(e.Digests, func(target int, _ string) bool { return unknown(target) })
			e.Bypassed = slices.DeleteFunc(e.Bypassed, unknown)
			return e, nil
		}
	}
}

// killWorker reports whether the host has got over it.
func killWorker(ctx context.Context, h *host, pid int) bool {
	const patience = 2 * time.Second
	for sandbox.Kill(pid); ; {
		if e, err := await.Next(ctx, h.events, h.PID, patience, nil); err != nil || e.Event == "finished" {
			return err == nil
		}
	}
}

func (x *execution) summarize(finished event) {
	s := &x.summary
	s.Failure, s.Unbuildable = x.readable(finished.Failure), finished.Unbuildable && x.Mutated()
	if !x.Probes {
		return
	}
	s.Reach, s.Bypassed = x.slots.Reach(finished.Marks), map[string]string{}
	if finished.Died { // Its marks went with it.
		s.Reach.Executed, s.Reach.Infected = x.targets.IDs(), x.targets.IDs()
	}
	for _, target := range finished.Bypassed {
		s.Bypassed[x.targets[target].Path] = filepath.Join(x.project.Snapshot.Home(), x.targets[target].Path)
	}
	// What such a target does in the host shows in no test file's marks.
	for path := range x.group.suite.inHost.Range {
		ids := x.targets.Only([]string{path.(string)}).IDs()
		s.Outside.Add(lang.Reach{Executed: ids, Infected: ids})
	}
}

func (x *execution) readable(message string) string {
	return strings.ReplaceAll(ansi.Strip(message), x.box.Repo+"/", "")
}
