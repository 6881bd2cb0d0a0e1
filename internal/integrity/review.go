package integrity

import (
	"bytes"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lists"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

// Change is what is to be reviewed.
type Change struct {
	Snapshot  change.Snapshot
	Revisions []change.Revision
	Languages []lang.Language
	// Locate returns the project of a source file. The language is nil if it has none.
	Locate func(file string) (lang.Language, lang.Project)
	// Concerns reports whether findings in a file are wanted.
	Concerns func(file string) bool
}

// Review is a change that has been read.
type Review struct {
	Change
	// Unread lists the test files that do not parse.
	Unread []lang.Gap

	projects []*project
	files    []*file
	// product has those of files that are product code.
	product []*file
	pairs   []*pair
	// gone has the tests with no new form, and added those with no old one.
	gone, added []*test
	// gains has the checks and rows that are new in the change, wherever they are.
	gains gains
	// tables has the added tests with rows, by their file.
	tables   map[*file][]*test
	retired  func() map[string]bool
	findings []*Finding
}

type project struct {
	lang.Project
	language lang.Language
	codebase lang.Codebase
	habits   lang.Habits
	// yields remembers which names are those of functions with a result.
	yields map[string]bool
}

// file is a changed file. Its project is nil unless it is source.
type file struct {
	change.Revision
	// before and after are clean text.
	before, after string
	project       *project
	isTest        bool
	old, newer    lang.TestSource
	oldCode       func() lang.Code
	newCode       func() lang.Code
	// added has the lines that only the new version has, and dropped those of the old.
	added, dropped []lang.Quote
}

func (f *file) isProduct() bool { return f.project != nil && !f.isTest }

type test struct {
	lang.TestCase
	file *file
}

func fileOf(t *test) *file { return t.file }

// A check is one way of finding weakened tests.
type check struct {
	name string
	find func(*Review) []*Finding
}

var checks = []check{
	{"deleted tests", deletedTests},
	{"uncollected tests", eachPair(uncollected)},
	{"skipped tests", eachPair(skipped)},
	{"focused tests", focusedTests},
	{"edited assertions", eachPair(editedAssertions)},
	{"edited rows", eachPair(editedRows)},
	{"hollow tests", hollowTests},
	{"rewritten tests", rewrittenTests},
	{"tampering", tampering},
	{"snapshots", snapshots},
	{"runner settings", runnerSettings},
	{"test commands", testCommands},
	{"special cases", specialCases},
	{"own gate", ownGate},
}

// Read finds what may have been weakened. It runs nothing.
func Read(c Change) *Review {
	r := &Review{Change: c}
	r.retired = sync.OnceValue(r.retiredNames)
	var reading errgroup.Group
	reading.SetLimit(runtime.GOMAXPROCS(0))
	for _, revision := range c.Revisions {
		if mutant.Vendored(revision.Path) {
			continue
		}
		f := &file{Revision: revision, project: r.projectOf(revision.Path)}
		r.files = append(r.files, f)
		reading.Go(func() error { f.read(); return nil })
	}
	_ = reading.Wait()
	for _, f := range r.files {
		if f.newer.BrokenAt > 0 && c.Concerns(f.Path) {
			r.Unread = append(r.Unread, lang.Gap{
				Path: f.Path, Line: f.newer.BrokenAt, Reason: "a test file that does not parse, so its changes were not reviewed", BrokenTest: true,
			})
		} else if f.old.BrokenAt > 0 && c.Concerns(f.Path) {
			r.Unread = append(r.Unread, lang.Gap{Path: f.Path, Line: 1, Reason: "a test file that did not parse before, so its changes were not reviewed"})
		}
	}
	r.product = lists.Keep(r.files, (*file).isProduct)
	r.pairTests()
	r.tables = lists.GroupBy(lists.Keep(r.added, func(t *test) bool { return len(t.Rows) > 0 }), fileOf)
	for _, one := range checks {
		r.findings = append(r.findings, one.find(r)...)
	}
	r.excuseInputs()
	r.findings = slices.DeleteFunc(merge(r.findings), func(f *Finding) bool { return !c.Concerns(f.Path) })
	return r
}

// TouchesTests reports whether the change has a test file in it.
func (r *Review) TouchesTests() bool {
	return slices.ContainsFunc(r.files, func(f *file) bool { return f.isTest && r.Concerns(f.Path) })
}

func (r *Review) projectOf(name string) *project {
	if !slices.ContainsFunc(r.Languages, func(l lang.Language) bool { return slices.Contains(l.Extensions(), path.Ext(name)) }) {
		return nil
	}
	language, found := r.Locate(name)
	if language == nil {
		return nil
	}
	at := slices.IndexFunc(r.projects, func(p *project) bool { return p.language == language && p.Root == found.Root })
	if at < 0 {
		at, r.projects = len(r.projects), append(r.projects, &project{found, language, language.Open(found), language.Habits(), map[string]bool{}})
	}
	return r.projects[at]
}

func (f *file) read() {
	if bytes.IndexByte(f.Before, 0) >= 0 || bytes.IndexByte(f.After, 0) >= 0 {
		f.project = nil
		return
	}
	f.before, f.after = string(change.Clean(f.Before)), string(change.Clean(f.After))
	f.added, f.dropped = linesOnlyIn(f.after, f.before), linesOnlyIn(f.before, f.after)
	if f.project == nil {
		return
	}
	codebase := f.project.codebase
	f.oldCode = sync.OnceValue(func() lang.Code { return codebase.ReadCode(f.Path, []byte(f.before)) })
	f.newCode = sync.OnceValue(func() lang.Code { return codebase.ReadCode(f.Path, []byte(f.after)) })
	if f.isTest = codebase.IsTest(f.Path); !f.isTest || mutant.Generated(f.Before) {
		return
	}
	read := func(text string) lang.TestSource {
		if text == "" {
			return lang.TestSource{}
		}
		return codebase.ReadTests(f.Path, []byte(text))
	}
	before, after := withoutUnchangedTests(f.before, f.after, f.project.habits)
	if f.old, f.newer = read(before), read(after); f.old.BrokenAt+f.newer.BrokenAt > 0 {
		f.old, f.newer = read(f.before), read(f.after)
	}
	if f.old.BrokenAt+f.newer.BrokenAt > 0 {
		f.old.Cases, f.newer.Cases = nil, nil
	}
}

// linesOnlyIn takes no account of order or indentation, so that a line that has moved is no change.
func linesOnlyIn(text, other string) (lines []lang.Quote) {
	counts := map[string]int{}
	for line := range strings.Lines(other) {
		counts[strings.TrimSpace(line)]++
	}
	number := 0
	for line := range strings.Lines(text) {
		number, line = number+1, strings.TrimSpace(line)
		if counts[line]--; counts[line] < 0 && line != "" {
			lines = append(lines, lang.Quote{Line: number, Text: line})
		}
	}
	return lines
}
