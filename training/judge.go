package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/golang"
	"github.com/diffcatch/diffcatch/internal/lang/javascript"
	"github.com/diffcatch/diffcatch/internal/lang/python"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/report"
	"github.com/diffcatch/diffcatch/internal/sandbox"
	"github.com/diffcatch/diffcatch/internal/score"
)

var languages = map[string]lang.Language{"python": python.Language{}, "go": golang.Language{}, "javascript": javascript.Language{}}

// pair is one project at two commits, each checked out with its packages installed.
type pair struct {
	language       lang.Language
	earlier, later string
	// paths are the files and folders to draw mutants from.
	paths       []string
	testCommand string
	sample      int
	jobs        int
	// resume is set if a report that a checkout holds is to stand for its run.
	resume bool
}

// judge scores a sample of the mutants that both commits have at the earlier one, and its survivors at the later one.
func (p pair) judge(ctx context.Context) (before, after *report.Report, _ error) {
	earlier, err := p.plan(ctx, p.earlier)
	if err != nil {
		return nil, nil, err
	}
	later, err := p.plan(ctx, p.later)
	if err != nil {
		return nil, nil, err
	}
	earlier.Mutants = mutant.Sample(lasting(earlier, later), p.sample)
	if before, err = p.run(ctx, earlier); err != nil {
		return nil, nil, err
	}
	later.Mutants = slices.DeleteFunc(later.Mutants, func(m mutant.Mutant) bool {
		return !slices.ContainsFunc(before.Survivors, func(s report.Survivor) bool { return s.ID == m.ID })
	})
	after, err = p.run(ctx, later)
	return before, after, err
}

func (p pair) plan(ctx context.Context, folder string) (*score.Plan, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	repository, err := change.Open(ctx, folder)
	if err != nil {
		return nil, err
	}
	snapshot, err := repository.WorkingTree(ctx)
	if err != nil {
		return nil, err
	}
	project := lang.Project{Snapshot: snapshot, Root: ".", Command: p.testCommand}
	return score.NewPlan(ctx, p.language, project, snapshot.Whole(p.paths, p.language.Extensions()), score.Selection{WholeFiles: true})
}

// run saves the report in the checkout.
func (p pair) run(ctx context.Context, plan *score.Plan) (*report.Report, error) {
	const memory = 2 << 30
	root := plan.Project.Snapshot.Root
	if saved, err := report.Load(root); err == nil && p.resume {
		return saved, nil
	}
	progress := report.NewProgress(report.NewScreen(os.Stderr))
	defer progress.Stop()
	options := score.Options{Jobs: p.jobs, IgnoreFailing: true, Sandbox: sandbox.Policy{Memory: memory}, Progress: progress}
	result, err := score.Run(ctx, []*score.Plan{plan}, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", root, err)
	} else if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	r := report.New(result, 0, "")
	return r, r.Save(root)
}

// lasting returns the mutants that are still the same code. An id holds the file, the function, the line's text and
// the edit, and counts off the twins that have all of those in common. So it names the same place only if their number is the same.
func lasting(earlier, later *score.Plan) []mutant.Mutant {
	was, is := twins(earlier), twins(later)
	return slices.DeleteFunc(slices.Clone(earlier.Mutants), func(m mutant.Mutant) bool { return was[m.ID] != is[m.ID] })
}

// twins gives the number of each scored mutant's twins, itself included.
func twins(plan *score.Plan) map[string]int {
	lines := map[string][]string{}
	for path, source := range plan.Sources {
		lines[path] = strings.Split(string(source), "\n")
	}
	alike := map[[6]string][]mutant.Mutant{}
	for _, m := range plan.Mutants {
		key := [6]string{m.Path, m.Symbol, strings.TrimSpace(lines[m.Path][m.Line-1]), m.Operator, m.Original, m.Replacement}
		alike[key] = append(alike[key], m)
	}
	counts := map[string]int{}
	for _, group := range alike {
		for _, m := range group {
			if m.Ignored == "" {
				counts[m.ID] = len(group)
			}
		}
	}
	return counts
}
