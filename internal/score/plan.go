// Package score decides which tests run against which mutant, in what order, and what the results prove.
package score

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"runtime"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sync/errgroup"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

// Past this size a file is not written by hand, and parsing it would take seconds.
const largestSource = 2 << 20

// OtherExtensions are those of code that no language here can judge. Changes to it are listed all the same.
var OtherExtensions = []string{
	".go", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte", ".pyx", ".rs", ".c", ".h", ".cc",
	".cpp", ".hpp", ".cs", ".java", ".kt", ".scala", ".swift", ".m", ".rb", ".php", ".lua", ".ex", ".dart", ".zig", ".sh", ".sql",
}

// Selection narrows a change down to what is to be judged.
type Selection struct {
	// Exclude holds glob patterns that count from the project's root.
	Exclude []string
	// MaxMutants caps the number of mutants, unless it is 0.
	MaxMutants int
	// WholeFiles is set if the files were named rather than changed, so that tests among them are nothing special.
	WholeFiles bool
}

// Plan is all that can be known about a change without running anything.
type Plan struct {
	Project  lang.Project
	Codebase lang.Codebase
	// Mutants is in source order, and includes those that a filter left out.
	Mutants []mutant.Mutant
	// Found is how many mutants there were to judge before a sample was taken.
	Found int
	Gaps  []lang.Gap
	// Sources has the content of each changed source file, by path.
	Sources map[string][]byte

	changedTests []change.File
	extensions   []string
}

// NewPlan finds the mutants in the changed files of a project.
func NewPlan(ctx context.Context, language lang.Language, project lang.Project, changed []change.File, selection Selection) (*Plan, error) {
	p := &Plan{Project: project, Codebase: language.Open(project), Sources: map[string][]byte{}, extensions: language.Extensions()}
	sources, err := p.sort(ctx, changed, selection.Exclude)
	if err != nil {
		return nil, err
	}
	if selection.WholeFiles {
		p.changedTests = nil
	}
	mutants, gaps := make([][]mutant.Mutant, len(sources)), make([][]lang.Gap, len(sources))
	var scans errgroup.Group
	scans.SetLimit(runtime.GOMAXPROCS(0))
	for i, file := range sources {
		scans.Go(func() error {
			mutants[i], gaps[i] = p.Codebase.Scan(file.Path, p.Sources[file.Path], file.Lines)
			return ctx.Err()
		})
	}
	if err := scans.Wait(); err != nil {
		return nil, err
	}
	p.Mutants, p.Gaps = slices.Concat(mutants...), append(p.Gaps, slices.Concat(gaps...)...)
	for _, m := range p.Mutants {
		if m.Ignored == "" {
			p.Found++
		}
	}
	if selection.MaxMutants > 0 && p.Found > selection.MaxMutants {
		p.Mutants = mutant.Sample(p.Mutants, selection.MaxMutants)
	}
	return p, nil
}

// sort reads and returns the files to mutate. It notes the changed tests, and why any other file is passed over.
func (p *Plan) sort(ctx context.Context, changed []change.File, exclude []string) (sources []change.File, err error) {
	if len(changed) == 0 {
		return nil, nil
	}
	paths := make([]string, len(changed))
	for i, file := range changed {
		paths[i] = file.Path
	}
	thirdParty, err := p.Project.Snapshot.ThirdParty(ctx, paths)
	if err != nil {
		return nil, err
	}
	for _, file := range changed {
		content, err := p.Project.Snapshot.Read(file.Path)
		inProject := change.Within(file.Path, p.Project.Root)
		reason := ""
		switch {
		case errors.Is(err, os.ErrNotExist) || err == nil && len(bytes.TrimSpace(content)) == 0:
			continue
		case err != nil:
			return nil, err
		case !inProject:
			reason = "outside the project in " + p.Project.Root
		case p.excluded(file.Path, exclude):
			reason = "excluded by diffcatch.toml"
		case !slices.Contains(p.extensions, path.Ext(file.Path)):
			reason = "unsupported language"
		case p.Codebase.IsTest(file.Path):
			p.changedTests = append(p.changedTests, file)
			continue
		case mutant.Vendored(file.Path):
			reason = "vendored"
		case thirdParty[file.Path] || mutant.Generated(content):
			reason = "generated"
		case len(content) > largestSource:
			reason = fmt.Sprintf("larger than %d MiB", largestSource>>20)
		default:
			sources, p.Sources[file.Path] = append(sources, file), content
			continue
		}
		p.Gaps = append(p.Gaps, lang.Gap{Path: file.Path, Line: file.Lines.First(), Reason: reason})
	}
	return sources, nil
}

func (p *Plan) excluded(file string, patterns []string) bool {
	if p.Project.Root != "." {
		file = file[len(p.Project.Root)+1:]
	}
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		// As in .gitignore, a folder stands for all in it, and a bare name matches at any depth.
		pattern = path.Clean(pattern)
		if path.IsAbs(pattern) {
			pattern = pattern[1:]
		} else if path.Dir(pattern) == "." {
			pattern = "**/" + pattern
		}
		return doublestar.MatchUnvalidated(pattern, file) || doublestar.MatchUnvalidated(pattern+"/**", file)
	})
}

func (p *Plan) targets() []lang.Target {
	var targets []lang.Target
	for _, m := range p.Mutants {
		if m.Ignored != "" {
			continue
		}
		if len(targets) == 0 || targets[len(targets)-1].Path != m.Path {
			targets = append(targets, lang.Target{Path: m.Path, Source: p.Sources[m.Path]})
		}
		last := &targets[len(targets)-1]
		last.Mutants = append(last.Mutants, m)
	}
	return targets
}
