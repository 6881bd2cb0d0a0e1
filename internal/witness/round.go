package witness

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/score"
)

// patience is how long a test may wait without working before it counts as stalled.
const patience = 6 * time.Second

// stalled is how a survey ends that has run out of it.
const stalled = "a test stalled"

// round judges some files that are in the project at once.
type round struct {
	*Verifier
	commands *commandJudge
	bench    *score.Bench
	files    []*file
	// later holds the batches that need a round of their own, and byCommand the files that only a whole command runs.
	later     [][]*file
	byCommand []*file
	// mu guards the entries while tests run side by side.
	mu sync.Mutex
}

func (r *round) run(ctx context.Context) error {
	all := r.files
	err := r.onBench(ctx, editsOf(all), func(bench *score.Bench) error {
		r.bench, r.files, r.later, r.byCommand = bench, slices.Clone(all), nil, nil
		for _, f := range all {
			f.Fault, f.entries, f.spans = "", nil, nil
		}
		if err := r.runInOrder(ctx); err != nil || len(r.files) == 0 {
			return err
		}
		if !slices.ContainsFunc(r.standing(), func(e *entry) bool { return !e.passed }) {
			return r.whileVarying(ctx, r.runAlone, r.runAgain, r.tryMutants)
		}
		// A test has stalled or ended the process, and has to be found before the rest can run together.
		if err := r.runAlone(ctx); err != nil {
			return err
		}
		return r.whileVarying(ctx, r.runAgain, r.tryMutants)
	})
	if message := complaint(err); message != "" {
		r.later, r.byCommand, err = nil, nil, nil
		r.blame(all, message)
	}
	if err != nil {
		return err
	}
	for _, f := range r.files {
		f.conclude()
	}
	for _, f := range r.byCommand {
		if err := r.commands.judge(ctx, f); err != nil {
			return err
		}
	}
	return nil
}

// blame takes files that load only together out of the round, and finds the one that does not, at once or in later rounds.
func (r *round) blame(files []*file, message string) {
	r.files = slices.DeleteFunc(r.files, func(f *file) bool { return slices.Contains(files, f) })
	var named, others []*file
	for _, f := range files {
		if len(files) == 1 || regexp.MustCompile(`(^|[\s/])`+regexp.QuoteMeta(path.Base(f.Target))+`\b`).MatchString(message) {
			named = append(named, f)
		} else {
			others = append(others, f)
		}
	}
	if len(named) == 0 {
		named, others = others, nil
	}
	for _, f := range named {
		if len(named) == 1 {
			f.Fault = withMessage("does not load", ownPaths(strings.TrimPrefix(message, "does not build: "), f.Target))
		} else {
			r.later = append(r.later, []*file{f})
		}
	}
	if len(others) > 0 {
		r.later = append(r.later, others)
	}
}

// blameWrite ends a round whose files have changed one of the user's by being loaded.
func (r *round) blameWrite(written string) {
	for _, f := range r.files {
		if len(r.files) == 1 {
			f.Fault = withMessage("loading it "+changesFiles, written)
		} else {
			r.later = append(r.later, []*file{f})
		}
	}
	r.files = nil
}

// ownPaths has a message name the file by its place in the project, and not by that of the copy that was compiled.
func ownPaths(message, target string) string {
	copied := regexp.MustCompile(`[^\s'"(]*/diffcatch-\d+-\d+/\S*/` + regexp.QuoteMeta(path.Base(target)))
	return copied.ReplaceAllLiteralString(message, target)
}

// runInOrder finds each file's tests, and runs them as the file has them. Meanwhile the other workers start.
func (r *round) runInOrder(ctx context.Context) error {
	targets := targetsOf(r.files)
	return r.bench.Each(ctx, max(1, min(r.Jobs, max(len(r.Mutants), len(targets)))), func(ctx context.Context, h score.Hand, i int) error {
		listed, err := h.List(ctx, targets)
		if err != nil || i > 0 {
			return err
		}
		if written := h.Written(); written != "" {
			r.blameWrite(written)
			return nil
		}
		parts := map[string][]lang.Test{}
		for _, t := range listed {
			parts[t.File] = append(parts[t.File], t)
		}
		for _, target := range targets {
			at := slices.IndexFunc(r.files, func(f *file) bool { return f.Target == target })
			if at >= 0 && len(parts[target]) == 0 {
				err = r.explainAbsence(ctx, h, r.files[at], listed)
			} else if at >= 0 {
				err = r.runFile(ctx, h, r.files[at], parts[target])
			}
			if err != nil {
				return err
			}
		}
		r.files = slices.DeleteFunc(r.files, func(f *file) bool { return f.Fault != "" || slices.Contains(r.byCommand, f) })
		return nil
	})
}

// neighbours lists the files that are built together with f, which has its tests in part.
func (r *round) neighbours(f *file, part []lang.Test) []*file {
	if ownGroup := strings.HasPrefix(part[0].Group, f.Target); ownGroup {
		return []*file{f}
	}
	return slices.DeleteFunc(slices.Clone(r.files), func(other *file) bool { return path.Dir(other.Target) != path.Dir(f.Target) })
}

func (r *round) runFile(ctx context.Context, h score.Hand, f *file, part []lang.Test) error {
	seen, found, err := h.Survey(ctx, lang.Survey{Tests: part, Patience: patience})
	if err != nil {
		return err
	}
	f.reach, f.refused = found.Outside, h.Refused()+h.Written() != ""
	for _, t := range part {
		if !t.IsGroup() {
			f.entryOf(t)
		}
	}
	fault, ran := "", false
	for _, o := range seen {
		switch {
		case o.Test.IsGroup():
			if f.reach.Add(o.Reach); o.Result == lang.Failed {
				fault = o.Message
			}
		case o.Test.File == f.Target:
			f.entryOf(o.Test)
			ran = true
		}
	}
	// A runner that lists no single tests cannot go on after one that stalls.
	if found.Abnormal != "" && (!ran && part[0].Group != "" && found.Abnormal != stalled || part[0].IsGroup()) {
		fault = found.Abnormal
	}
	switch {
	case fault == stalled || fault != "" && ran:
		f.Fault = withMessage("does not run to its end", fault)
	case fault != "":
		r.blame(r.neighbours(f, part), fault)
	case len(f.entries) == 0:
		f.Fault = NotCollected
	default:
		f.locate()
		r.rejectCheats(f)
		r.noteInOrder(f, seen)
	}
	return nil
}

// explainAbsence finds out why the runner lists no test in a file.
func (r *round) explainAbsence(ctx context.Context, h score.Hand, f *file, listed []lang.Test) (err error) {
	if len(listed) == 0 || listed[0].Group != "" {
		if listed, err = h.List(ctx, nil); err != nil {
			return err
		}
	}
	// A test with no key has its file loaded, and no more.
	part := []lang.Test{{File: f.Target}}
	if len(listed) > 0 && listed[0].Group != "" {
		at := slices.IndexFunc(listed, func(t lang.Test) bool { return t.File != "" && path.Dir(t.File) == path.Dir(f.Target) })
		switch {
		case at >= 0 && listed[at].Unrelated:
			f.Fault = "its package does not use the changed code"
			return nil
		case at < 0 && len(commandGroups(listed)) > 0:
			r.byCommand = append(r.byCommand, f)
			return nil
		case at < 0 || strings.HasPrefix(listed[at].Group, listed[at].File):
			f.Fault = NotCollected
			return nil
		}
		part = listed[at : at+1]
	}
	seen, found, err := h.Survey(ctx, lang.Survey{Tests: part, Patience: patience})
	at := slices.IndexFunc(seen, func(o lang.Observation) bool { return o.Test.File == f.Target || o.Test.Key == part[0].Key })
	switch {
	case at >= 0 && seen[at].Result == lang.Failed && part[0].Group != "":
		r.blame(r.neighbours(f, part), seen[at].Message)
	case at >= 0 && seen[at].Result == lang.Failed:
		r.blame([]*file{f}, seen[at].Message)
	case at >= 0 && seen[at].Result == lang.Skipped && part[0].Group == "":
		f.Fault = withMessage(Skipped, seen[at].Message)
	case found.Abnormal != "":
		r.blame(slices.Clone(r.files), lastWords(found.Abnormal))
	default:
		f.Fault = NotCollected
	}
	return err
}
