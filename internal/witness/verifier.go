package witness

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/sandbox"
	"github.com/diffcatch/diffcatch/internal/score"
	"github.com/diffcatch/diffcatch/internal/texts"
)

// Verifier judges candidates against the survivors of one project.
type Verifier struct {
	Language lang.Language
	Project  lang.Project
	// Mutants are the survivors, and Sources has the content of their files.
	Mutants []mutant.Mutant
	Sources map[string][]byte
	// Policy is the one that the score ran under. Candidates run under its guarded form.
	Policy sandbox.Policy
	Jobs   int
	// Trace, if set, is given a line for each run of tests.
	Trace func(line string)
}

// Judge returns a judgement for each candidate, in the same order. Of a file that is in the project already, it leaves out
// the tests that are as they were and kill nothing.
func (v *Verifier) Judge(ctx context.Context, candidates []Candidate) ([]Judgement, error) {
	judgements := make([]Judgement, len(candidates))
	var files []*file
	for i, c := range candidates {
		judgements[i].Candidate = c
		if f := v.read(&judgements[i]); f.Fault == "" {
			files = append(files, f)
		}
	}
	commands := &commandJudge{Verifier: v}
	for queue := apartByTarget(files); len(queue) > 0; queue = queue[1:] {
		r := &round{Verifier: v, commands: commands, files: queue[0]}
		if err := r.run(ctx); err != nil {
			return nil, err
		}
		queue = append(queue, r.later...)
	}
	return judgements, nil
}

// apartByTarget makes batches of files that can be in the project at once.
func apartByTarget(files []*file) (batches [][]*file) {
	earlier := map[string]int{}
	for _, f := range files {
		n := earlier[f.Target]
		if earlier[f.Target]++; n == len(batches) {
			batches = append(batches, nil)
		}
		batches[n] = append(batches[n], f)
	}
	return batches
}

func editsOf(files []*file) change.Edits {
	edits := change.Edits{}
	for _, f := range files {
		edits[f.Target] = append([]byte{}, f.Content...)
	}
	return edits
}

func targetsOf(files []*file) (targets []string) {
	for _, f := range files {
		targets = append(targets, f.Target)
	}
	return targets
}

// onBench has work done on the project as it would be after edits.
func (v *Verifier) onBench(ctx context.Context, edits change.Edits, work func(*score.Bench) error) (err error) {
	scratch, err := sandbox.Open(v.Project.Snapshot, v.Policy)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, scratch.Close()) }()
	project := v.Project
	if project.Snapshot, err = scratch.Edited(edits); err != nil {
		return err
	}
	bench, err := score.OpenBench(ctx, v.Language, project, v.Mutants, v.Sources, score.Options{Jobs: v.Jobs, Sandbox: v.Policy.Guarded(), Trace: v.Trace})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, bench.Close()) }()
	// A runner falls back on its public command only once for each of its suites.
	for err = work(bench); errors.Is(err, lang.ErrStartOver); {
		err = work(bench)
	}
	return err
}

// complaint returns what a toolchain or runner has said against the project, or "" if err is of another kind.
func complaint(err error) string {
	if p, ok := errors.AsType[*problem.Error](err); ok {
		return cmp.Or(p.Detail, p.Cause)
	}
	return ""
}

// idleLine matches the lines of a message that say nothing of the test: blank ones, and a runner's own frames.
var idleLine = lazy.Regexp(`^\s*$|^\s+at .*(node_modules|node:|<anonymous>)|^FAIL($|\t)`)

// withMessage adds the start of a failure's message to a reason.
func withMessage(reason, message string) string {
	const mostLines, longest = 20, 2000
	lines := slices.DeleteFunc(strings.Split(strings.TrimPrefix(strings.TrimSpace(message), "Skipped: "), "\n"), idleLine.MatchString)
	message = strings.Join(lines[:min(len(lines), mostLines)], "\n")
	return strings.TrimSuffix(reason+": "+strings.ToValidUTF8(message[:min(len(message), longest)], ""), ": ")
}

// lastWords is the end of a runner's output, where a crash has its cause.
func lastWords(output string) string {
	const most = 8
	return texts.LastLines(output, most)
}

// commandGroups lists the groups that stand for a whole command.
func commandGroups(all []lang.Test) []lang.Test {
	return slices.DeleteFunc(slices.Clone(all), func(t lang.Test) bool { return t.File != "" })
}
