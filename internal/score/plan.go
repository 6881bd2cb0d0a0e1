// Package score decides which tests run against which mutant, in what order, and what the results prove.
package score

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

const (
	// Past this size a file is not written by hand, and parsing it would take seconds.
	largestSource = 2 << 20
	// Each mutant's id and report go over its whole line, so a longer one costs its length squared.
	longestLine = 10_000
)

// Selection narrows a change down to what is to be judged.
type Selection struct {
	// Exclude maps a folder to glob patterns that count from it.
	Exclude map[string][]string
	// WholeFiles is set if the files were named rather than changed, so that tests among them are nothing special.
	WholeFiles bool
	Cache      Cache
}

// Plan is all that can be known about a change without running anything.
type Plan struct {
	Project  lang.Project
	Language lang.Language
	Codebase lang.Codebase
	// Mutants is in source order, and includes those that a filter left out.
	Mutants []mutant.Mutant
	// Found is how many mutants there were to judge before a sample was taken.
	Found int
	Gaps  []lang.Gap
	// Sources has the content of each changed source file, by path.
	Sources map[string][]byte
	// Watch is nil unless other work is to learn from the run.
	Watch *Watch

	duty duty
	// recollection is nil unless there is a cache.
	recollection *recollection
	changedTests []change.File
	extensions   []string
}

// NewPlan finds the mutants in the changed files of a project. With no language, it only says why they are passed over.
func NewPlan(ctx context.Context, language lang.Language, project lang.Project, changed []change.File, selection Selection) (*Plan, error) {
	p := &Plan{Project: project, Sources: map[string][]byte{}, Language: language}
	if language != nil {
		p.Codebase, p.extensions = language.Open(project), language.Extensions()
	}
	sources, err := p.sort(ctx, changed, selection.Exclude)
	if selection.WholeFiles {
		p.changedTests = nil
	}
	if err != nil || language == nil {
		return p, err
	}
	var gaps []lang.Gap
	if selection.Cache.Store != nil && len(sources) > 0 {
		p.recollection = p.recall(selection.Cache, "score")
	}
	p.Mutants, gaps, err = p.scan(ctx, sources)
	p.Gaps = append(p.Gaps, gaps...)
	for _, m := range p.Mutants {
		if m.Ignored == "" {
			p.Found++
		}
	}
	return p, err
}

// sort reads and returns the files to mutate. It notes the changed tests, and why any other file is passed over.
func (p *Plan) sort(ctx context.Context, changed []change.File, exclude map[string][]string) (sources []lang.Changed, err error) {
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
		case excluded(file.Path, exclude):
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
		case isMinified(content, file.Lines):
			reason = "minified: a line has more than 10,000 bytes of code"
		default:
			sources, p.Sources[file.Path] = append(sources, lang.Changed{File: file, Source: content}), content
			continue
		}
		p.Gaps = append(p.Gaps, lang.Gap{Path: file.Path, Line: file.Lines.First(), Reason: reason})
	}
	return sources, nil
}

// isMinified reports whether a changed line is too long even without its quoted text, which has no mutants.
func isMinified(content []byte, changed change.Lines) bool {
	number := 0
	for line := range bytes.Lines(content) {
		if number++; len(line) > longestLine && changed.Has(number) && len(quoted.ReplaceAll(line, nil)) > longestLine {
			return true
		}
	}
	return false
}

var quoted = lazy.Regexp(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\x60[^\x60]*\x60`)

func excluded(file string, exclude map[string][]string) bool {
	for folder, patterns := range exclude {
		if change.Within(file, folder) && matchesAny(strings.TrimPrefix(file, folder+"/"), patterns) {
			return true
		}
	}
	return false
}

func matchesAny(file string, patterns []string) bool {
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

// Excludes reports whether a file is left out by a pattern.
func (s Selection) Excludes(file string) bool { return excluded(file, s.Exclude) }

// Targets has the mutants that are to be judged, by file.
func (p *Plan) Targets() lang.Targets { return lang.TargetsOf(p.Mutants, p.Sources) }
