package replay

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	runner "github.com/diffcatch/diffcatch/internal/lang/javascript/node"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/outline"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/scene"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/write"
	"github.com/diffcatch/diffcatch/internal/lang/replaying"
	"github.com/diffcatch/diffcatch/internal/value"
)

// replayer implements lang.Replayer.
type replayer struct {
	*Prober
	stage runner.Stage
}

// orders is the shim's Orders.
type orders struct {
	Probes   []order             `json:"probes"`
	Modules  []string            `json:"modules"`
	Hidden   map[string][]string `json:"hidden"`
	Time     int64               `json:"time"`
	MostLost int                 `json:"mostLost"`
}

type order struct {
	Code  string `json:"code"`
	Scene string `json:"scene,omitempty"`
	// Limit is in milliseconds, and Later has the clock set ahead.
	Limit int64 `json:"limit"`
	Later bool  `json:"later,omitempty"`
}

// line is one of the things that a job writes.
type line struct {
	Marks []int

	Seed *value.Value

	// Test has ended. It is Untold if its calls alone do not show how it reached the code.
	Test           string
	Passed, Untold bool
	Milliseconds   float64

	// Loading has the marks that were set before the first probe.
	Loading         []int
	Promised, Threw string

	// Index is that of a probe. A later line for the same one corrects it.
	Index    *int
	Seen     []*value.Value
	Lost     bool
	Compared []lang.Comparison
}

func (r *replayer) Close() { r.stage.Close() }

// read stops at a line that the end of its process has cut short.
func (r *replayer) read(out runner.Output) (lines []line) {
	defer r.lock()()
	for decoder := json.NewDecoder(bytes.NewReader(out.Lines)); ; {
		var l line
		if decoder.Decode(&l) != nil {
			return lines
		}
		lines, r.promised[l.Promised], r.threw[l.Threw] = append(lines, l), true, true
	}
}

// carrier returns the test file in whose place the calls into a source file are run, or "".
func (r *replayer) carrier(ctx context.Context, source string) (string, error) {
	for _, file := range r.modelsFor(source) {
		if runs, err := r.stage.Runs(ctx, file); runs || err != nil {
			return map[bool]string{true: file}[runs], err
		}
		unlock := r.lock()
		r.strays[file] = true
		unlock()
	}
	return "", nil
}

// needsCleanWorker reports whether Node itself may load a target, and so keep it from one run to the next.
func (r *replayer) needsCleanWorker() bool {
	return slices.ContainsFunc(r.Targets.Paths(), func(path string) bool { return r.project.Module(path).CommonJS })
}

// batch is the probes that run in the place of one test file.
type batch struct {
	file    string
	scenes  bool
	indexes []int
}

// Replay implements lang.Replayer.
func (r *replayer) Replay(ctx context.Context, request lang.Replay) ([]lang.Replayed, error) {
	results := make([]lang.Replayed, len(request.Probes))
	batches, err := r.divide(ctx, request.Probes)
	left := time.Until(request.Deadline)
	for _, b := range batches {
		part := request
		// Each has its share of the time, or the last would never be run.
		if part.Probes = nil; !request.Deadline.IsZero() {
			part.Deadline = time.Now().Add(max(time.Until(request.Deadline), left/time.Duration(len(batches))))
		}
		for _, index := range b.indexes {
			part.Probes = append(part.Probes, request.Probes[index])
		}
		ran, err := replaying.InBatches(ctx, part, func(probes []*value.Value) ([]lang.Replayed, error) { return r.run(ctx, b, part, probes) })
		if err != nil {
			return nil, err
		}
		for i, index := range b.indexes {
			results[index] = ran[i]
		}
	}
	return results, err
}

func (r *replayer) divide(ctx context.Context, probes []*value.Value) (batches []*batch, err error) {
	carriers := map[string]string{}
	places := make([]int, len(probes))
	for i, probe := range probes {
		file := scene.Of(probe.Text)
		if !probe.Is(value.Scene) {
			source := r.sourceOf(probe)
			if _, known := carriers[source]; !known {
				if carriers[source], err = r.carrier(ctx, source); err != nil {
					return nil, err
				}
			}
			file = carriers[source]
		} else if s := r.Scenes(file).Scene(probe.Text); s.Fits(probe) {
			places[i] = s.Call.Start
		} else {
			continue
		}
		at := slices.IndexFunc(batches, func(b *batch) bool { return b.file == file && b.scenes == probe.Is(value.Scene) })
		if at < 0 {
			at, batches = len(batches), append(batches, &batch{file: file, scenes: probe.Is(value.Scene)})
		}
		batches[at].indexes = append(batches[at].indexes, i)
	}
	// Scenes run in their file's order.
	for _, b := range batches {
		slices.SortStableFunc(b.indexes, func(a, b int) int { return cmp.Compare(places[a], places[b]) })
	}
	return batches, nil
}

// sourceOf returns the first target of the package that a call goes into.
func (r *replayer) sourceOf(probe *value.Value) string {
	symbol, _ := outline.ParseSymbol(write.Origin(probe).Text)
	own := r.project.PackageOf(symbol.File())
	return r.Targets[max(0, slices.IndexFunc(r.Targets, func(t lang.Target) bool { return r.project.PackageOf(t.Path) == own }))].Path
}

func (r *replayer) run(ctx context.Context, b *batch, request lang.Replay, probes []*value.Value) ([]lang.Replayed, error) {
	job := runner.Job{File: b.file, Content: lang.Sources{}, Clean: r.needsCleanWorker()}
	if m := request.Mutant; m != nil {
		job.Content[m.Path] = []byte(outline.Unchecked(string(r.Targets.With(m)[m.Path])))
	} else if request.Guided {
		job.Content = maps.Clone(r.traced)
	}
	if job.Content[b.file] = r.callsFile(b.file); b.scenes {
		f := r.Scenes(b.file)
		job.Content[b.file] = []byte(f.Staged(r.staged(f, probes)))
	}
	o := r.ordersFor(request, probes)
	// The shim ends most probes itself. This is for one that hangs after it has waited for something.
	const slack = 4
	longest := slices.MaxFunc(o.Probes, func(a, b order) int { return cmp.Compare(a.Limit, b.Limit) })
	job.Orders, job.Patience = o, time.Second/2+slack*time.Duration(longest.Limit)*time.Millisecond
	out, err := r.stage.Run(ctx, job)
	results, ended := make([]lang.Replayed, len(probes)), 0
	var loading []int
	for _, l := range r.read(out) {
		if loading = append(loading, l.Loading...); l.Index != nil && *l.Index < len(results) {
			results[*l.Index], ended = lang.Replayed{Seen: l.Seen, Lost: l.Lost}, max(ended, *l.Index+1)
			if request.Guided {
				result := &results[*l.Index]
				result.Reach, result.Path, result.Compared = r.tracer.slots.Reach(slices.Concat(loading, l.Marks)), l.Marks, l.Compared
			}
		}
	}
	if ended == 0 && out.Failure != "" && !out.Broken && !b.scenes && request.Mutant == nil && err == nil {
		return nil, fmt.Errorf("probes cannot run in the place of %s: %s", b.file, lang.Headline(out.Failure))
	} else if out.Broken {
		return results[:ended], err
	}
	return results, err
}

// staged takes in all that were recorded too, so that the file is the same in each run and is transformed only once.
func (r *replayer) staged(f *scene.File, probes []*value.Value) []*scene.Scene {
	defer r.lock()()
	return slices.DeleteFunc(slices.Clone(f.Scenes), func(s *scene.Scene) bool {
		_, recorded := r.times[s.Name]
		return !recorded && !slices.ContainsFunc(probes, func(probe *value.Value) bool { return probe.Text == s.Name })
	})
}

func (r *replayer) callsFile(file string) []byte {
	m := r.project.Module(file)
	declare, load := "", `typeof require === "function" ? require(name) : import(name)`
	switch {
	case slices.ContainsFunc(r.Suites, func(s runner.Suite) bool { return s.Framework == runner.Vitest && slices.Contains(s.Files, file) }):
		declare, load = `import { test } from "vitest";`, "import(/* @vite-ignore */ name)"
	case write.Offers(m) == "@jest/globals" && outline.Has(m.Root, "import_statement"):
		declare = `import { test } from "@jest/globals";`
	case write.Offers(m) == "@jest/globals":
		declare = `const { test } = require("@jest/globals");`
	}
	return fmt.Appendf(nil, "%s// @ts-nocheck\n%s\ntest(\"probes\", () => __diffcatch_job__.replayer.calls((name) => %s), 2 ** 30);\n", write.Pragmas(m), declare, load)
}

func (r *replayer) ordersFor(request lang.Replay, probes []*value.Value) orders {
	// A scene that is lost goes on in the background, and spoils those after it.
	const sceneSlack, mostLost, fewLost = 5, 8, 2
	o, modules := orders{Hidden: r.index.Hidden, MostLost: mostLost}, map[string]bool{}
	if request.Mutant != nil || probes[0].Is(value.Scene) {
		o.MostLost = fewLost
	}
	if !request.Deadline.IsZero() {
		o.Time = max(1, time.Until(request.Deadline).Milliseconds())
	}
	for _, probe := range probes {
		one := order{Code: write.Program(probe, modules), Scene: map[bool]string{true: probe.Text}[probe.Is(value.Scene)]}
		unlock := r.lock()
		one.Limit = max(1, (request.Limit + sceneSlack*r.times[one.Scene]).Milliseconds())
		// No test may pin what depends on the date. A scene cannot be repeated on the spot, so every other run is on a later day.
		if one.Later = request.Mutant == nil; one.Later && probe.Is(value.Scene) {
			id := one.Scene + one.Code
			one.Later, r.runs[id] = r.runs[id]%2 == 1, r.runs[id]+1
		}
		unlock()
		o.Probes = append(o.Probes, one)
	}
	o.Modules = slices.AppendSeq([]string{}, maps.Keys(modules))
	slices.Sort(o.Modules)
	return o
}
