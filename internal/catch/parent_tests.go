package catch

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/assess"
	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lists"
	"github.com/diffcatch/diffcatch/internal/score"
)

// runParentTests finds the tests that pass on the parent and fail on the child's code.
func (p *project) runParentTests(ctx context.Context, before, after *suite) error {
	isTest := func(file string) bool {
		return change.Within(file, p.Project.Root) && (p.child.plan.Codebase.IsTest(file) || strings.Contains("/"+file, "/testdata/") || strings.HasSuffix(file, ".snap"))
	}
	seen := p.child.seen
	passed := lists.Keep(p.parent.seen, func(o lang.Observation) bool { return o.Result == lang.Passed })
	if edits := p.undoing(isTest); p.losesLines(edits) {
		p.Stage("Running the parent's tests on the child")
		mixed, err := p.openMixed(ctx, edits, passed)
		defer mixed.close()
		if err == nil {
			after = mixed
			seen, _, err = after.survey(ctx, p.editedFirst(p.parent, after.listed), p.share(ofSuite))
		}
		if err != nil {
			p.limit("The parent's tests could not be run on the child: %s", explain(err))
			return ctx.Err()
		}
	}
	var suspects [][2]lang.Observation
	for _, now := range seen {
		was, found := counterpart(passed, now)
		if found && now.Result != lang.Skipped {
			p.note(was.Reach.Executed, now.Reach.Executed)
			p.result.Tried[ParentTests]++
		}
		if found && now.Result == lang.Failed && !slices.ContainsFunc(suspects, func(s [2]lang.Observation) bool {
			return placeOf(s[0].Test) == placeOf(was.Test) && was.Test.Line > 0
		}) {
			suspects = append(suspects, [2]lang.Observation{was, now})
		}
	}
	// A group fails with any of its tests.
	suspects = slices.DeleteFunc(slices.Clone(suspects), func(group [2]lang.Observation) bool {
		return group[1].Test.IsGroup() && slices.ContainsFunc(suspects, func(s [2]lang.Observation) bool { return s[1].Test.Group == group[1].Test.Key && !s[1].Test.IsGroup() })
	})
	return p.confirmTests(ctx, before, after, suspects)
}

// losesLines reports whether the change takes anything out of some files. If it only adds, the child's tests hold the parent's.
func (p *project) losesLines(edits change.Edits) bool {
	for file := range edits {
		if removed, added := p.revision(file).Edited(); len(removed) > 0 || slices.ContainsFunc(added, func(l change.Line) bool {
			return strings.Contains(strings.ToLower(l.Text), "skip") || strings.Contains(l.Text, "xfail")
		}) {
			return true
		}
	}
	return false
}

// openMixed lists the parent's tests in the child's code.
func (p *project) openMixed(ctx context.Context, edits change.Edits, passed []lang.Observation) (_ *suite, err error) {
	project := p.Project
	if project.Snapshot, err = p.scratch.Edited(edits); err != nil {
		return &suite{}, err
	}
	var sources []change.File
	for _, path := range p.child.plan.Targets().Paths() {
		sources = append(sources, change.File{Path: path, Lines: change.Lines{All: true}})
	}
	plan, err := score.NewPlan(ctx, p.Language, project, sources, p.Selection)
	if err != nil {
		return &suite{}, err
	}
	plan.Mutants = p.child.plan.Mutants
	var files []string
	for _, o := range passed {
		if o.Test.File != "" && !slices.Contains(files, o.Test.File) {
			files = append(files, o.Test.File)
		}
	}
	return p.openSuite(ctx, plan, files)
}

// counterpart finds the parent's run of a test. A file that does not load stands for the first test in it.
func counterpart(passed []lang.Observation, now lang.Observation) (lang.Observation, bool) {
	at := slices.IndexFunc(passed, func(o lang.Observation) bool { return o.Test.Name == now.Test.Name && o.Test.File == now.Test.File })
	if at < 0 && now.Result == lang.Failed && now.Test.Line == 0 && now.Test.Group == "" {
		at = slices.IndexFunc(passed, func(o lang.Observation) bool { return o.Test.File == now.Test.File })
	}
	if at < 0 {
		return now, false
	}
	return passed[at], true
}

func (p *project) note(before, after []string) {
	for s, ids := range map[*side][]string{p.parent: before, p.child: after} {
		for _, id := range ids {
			p.reached[s][id] = true
		}
	}
}

// confirmTests runs each suspect twice more on both sides.
func (p *project) confirmTests(ctx context.Context, before, after *suite, suspects [][2]lang.Observation) error {
	const most, repeats = 12, 2
	suspects = suspects[:min(len(suspects), most)]
	unsteady := make([]string, len(suspects))
	for run := range 2 * repeats {
		on, suite := run%2, []*suite{before, after}[run%2]
		var tests []lang.Test
		for _, s := range suspects {
			tests = append(tests, s[on].Test)
		}
		seen, _, err := suite.survey(ctx, tests, patience)
		if err != nil {
			return err
		}
		for i, s := range suspects {
			if !slices.ContainsFunc(seen, func(o lang.Observation) bool { return o.Test.Key == s[on].Test.Key && o.Result == s[on].Result }) {
				unsteady[i] = "the test has another outcome when it runs again on the " + []string{"parent", "child"}[on]
			}
		}
	}
	for i, s := range suspects {
		test := s[0].Test
		content, _ := p.run.parent.Read(test.File)
		c := &assess.Catch{Workflow: ParentTests, Target: test.File, Test: string(content), Verified: unsteady[i] == ""}
		c.Unsteady, c.Pinned = unsteady[i], p.successorOf(test)
		p.blame(c, s[0].Reach.Executed, s[1].Reach.Executed)
		p.describeTest(c, cmp.Or(test.Name, "the test command"), test.Line, s[1].Message)
		p.add(c)
	}
	return nil
}

// successorOf is evidence that the author has seen an old test fail, and has written down the new behaviour in its place.
func (p *project) successorOf(old lang.Test) string {
	_, added := p.revision(old.File).Edited()
	for _, o := range p.child.seen {
		isSame := o.Test.File == old.File && o.Test.Name == old.Name
		switch {
		case isSame && o.Result == lang.Passed:
			return "the change edits " + old.Name + ", which passes as it is now"
		case isSame:
			return ""
		}
	}
	if len(added) > 0 {
		return "the change puts other tests in the place of " + old.Name
	}
	return ""
}
