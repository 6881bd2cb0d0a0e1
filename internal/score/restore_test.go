package score

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/simulated"
)

// takeOver returns a run that has listed the added tests and restored what it can, but run nothing.
func (d *desk) takeOver(options Options) *run {
	plan := d.recall(&simulated.Language{})
	r := runInMemory(d.t.Context(), plan, options)
	var listed []lang.Test
	if added := plan.addedTests(); added != nil {
		listed = must(must(r.crew.hands[0].get()).List(d.t.Context(), hints{files: added}.paths()))
	}
	r.restore(listed)
	return r
}

func deskNames(tests []*test) []string { return slices.Sorted(slices.Values(namesOf(neutral(tests)))) }

// deskKnowledge has all that later steps of a run go by.
func deskKnowledge(r *run) string {
	var lines []string
	for _, s := range r.suspects {
		line := fmt.Sprintln(s.ID, s.Status, s.Evidence, s.Route, s.compiles, s.provedAlone, s.provedInOrder, s.executedOutside, s.infectedOutside, s.readOutside, deskNames(r.reachOf(s)))
		if k := s.killer; k != nil {
			line += fmt.Sprintln("  killer", k.Test, k.kills, k.surveyedAlone, k.executesAlone != nil, k.executesAlone, k.executedBefore)
		}
		if r.grouped {
			line += fmt.Sprintln("  reach", deskNames(s.executedBy), deskNames(s.infects), deskNames(s.readBy))
		}
		lines = append(lines, line)
	}
	if r.grouped {
		lines = append(lines, fmt.Sprintln("suite", r.contact, r.loading))
		for _, t := range r.suite {
			lines = append(lines, fmt.Sprintln("test", t.Test, t.result, t.duration, t.contact, t.surveyed, deskNames(t.members)))
		}
	}
	return strings.Join(slices.Sorted(slices.Values(lines)), "")
}

func TestARunThatTakesOverKnowsWhatTheLastOneKnew(t *testing.T) {
	const project = `mutant a
		mutant b
		mutant c
		mutant d
		mutant e
		mutant f: skips-effect
		mutant g
		mutant h: invalid
		mutant i
		load: takes 20ms, executes b, infects c, reads d
		test one: kills a f, infects b, takes 3ms
		test off: skips
		test needy: infects g; after one: kills g
		file far_test.sim
		test lint: rejects e
		test far: unseen, reads i, executes b`
	for _, suite := range []string{"", "groups"} {
		atDesk(t, "suite: "+suite+"\n"+project, func(d *desk) {
			d.afterSurvey = func(_ lang.Survey, found *lang.Surveyed) error {
				if suite != "" {
					found.Contact = lang.Unseen
				}
				return nil
			}
			must(0, d.score(Options{WholeSuite: true}).err)
			expect(t, suite+" knowledge", deskKnowledge(d.takeOver(Options{})), deskKnowledge(d.last))
		})
	}
}

func TestWhatStillStandsOnceTestsAreAdded(t *testing.T) {
	const (
		plain     = "mutant a: skips-effect\ntest one: kills a\n"
		ordered   = "mutant a\ntest zero:\ntest one: infects a; after zero: kills a\n"
		survivors = "mutant a\nmutant b\ntest one: infects a\n"
		groups    = "suite: groups\n"
		beside    = "test new:"
		elsewhere = "file new_test.sim\ntest new:"
	)
	for _, c := range []struct {
		name, project, added, want string
		// inOrder has the kills that still count as proved in the suite's order, and surveyed the groups that need no survey.
		inOrder, surveyed string
		// doubtful has the mutants that are shown as survivors at once, with the tests that they are expected to infect.
		doubtful string
	}{
		{name: "with none, all", project: plain, want: "a killed by one", inOrder: "a"},
		{name: "a kill that was proved alone", project: plain, added: elsewhere, want: "a killed by one"},
		{name: "also beside its test", project: plain, added: beside, want: "a killed by one"},
		{name: "not if a new test has taken the killer's key", project: plain, added: "file new_test.sim\ntest one:", want: "a pending"},
		{name: "nor a kill that needs the suite's order", project: ordered, added: elsewhere, want: "a pending"},
		{name: "nor one with no killer", project: "mutant a\nfile x_test.sim\nload: kills a\ntest one:", added: elsewhere, want: "a pending"},
		{name: "nor a time limit that was passed once", project: "mutant a\ntest one: hangs a", added: beside, want: "a pending"},
		{name: "a mutant that does not compile", project: "mutant a: invalid\ntest one: kills a", added: beside, want: "a invalid (does not compile)"},
		{name: "a survivor is likely to survive again", project: survivors, added: beside, want: "a pending, b pending", doubtful: "a[one]"},
		{name: "the order of another group", project: groups + ordered, added: elsewhere, want: "a killed by one", inOrder: "a", surveyed: "code_test.sim"},
		{name: "not that of the new test's group", project: groups + ordered, added: beside, want: "a pending"},
		{name: "but a kill there that was proved alone", project: groups + plain, added: beside, want: "a killed by one"},
		{name: "a survivor in groups needs no branches", project: groups + survivors, added: beside, want: "a pending, b pending"},
		{name: "no survey that the probes upset", project: groups + plain + "test touchy: upset", added: elsewhere, want: "a killed by one", inOrder: "a"},
	} {
		atDesk(t, c.project, func(d *desk) {
			must(0, d.score(Options{WholeSuite: true}).err)
			d.add(c.added)
			r := d.takeOver(Options{})
			var inOrder, doubtful string
			for _, s := range r.suspects {
				if s.provedInOrder {
					inOrder += s.ID
				}
				if s.Provisional {
					doubtful += s.ID + fmt.Sprint(deskNames(s.infects))
				}
			}
			expect(t, c.name, verdictsOf(r.result()), c.want)
			expect(t, c.name+": in order, surveyed, doubtful", []string{inOrder, deskSurveyed(r), doubtful}, fmt.Sprint([]string{c.inOrder, c.surveyed, c.doubtful}))
		})
	}
}

func deskSurveyed(r *run) string {
	return strings.Join(deskNames(slices.DeleteFunc(slices.Clone(r.suite), func(t *test) bool { return !t.surveyed })), " ")
}

func TestNothingStandsIfTheRunnerDoesNotListANewTestsFile(t *testing.T) {
	atDesk(t, deskProject, func(d *desk) {
		d.cached()
		d.add("test two:\nfile helper_test.sim\ntest shared:")
		d.afterList = func(tests []lang.Test) []lang.Test {
			return slices.DeleteFunc(tests, func(t lang.Test) bool { return t.File == "helper_test.sim" })
		}
		expect(t, "verdicts", verdictsOf(d.takeOver(Options{}).result()), "a pending")
	})
}

func TestGroupsAreSurveyedAgainForAGateAWatchOrANewMutant(t *testing.T) {
	atDesk(t, "suite: groups\nmutant a\nmutant b\ntest one: kills a b", func(d *desk) {
		d.judged = "b"
		d.cached()
		expect(t, "for none of those", deskSurveyed(d.takeOver(Options{})), "code_test.sim")
		expect(t, "a gate", deskSurveyed(d.takeOver(Options{WholeSuite: true})), "")
		d.adjust = func(p *Plan) { p.Watch = &Watch{} }
		expect(t, "a watch", deskSurveyed(d.takeOver(Options{})), "")
		d.adjust, d.judged = nil, ""
		expect(t, "a new mutant", deskSurveyed(d.takeOver(Options{})), "")
	})
}

func TestASurvivorThatNoNewTestInfectsKeepsItsRoute(t *testing.T) {
	atDesk(t, "suite: groups\nmutant a\ntest one: infects a", func(d *desk) {
		d.cached()
		d.add("file new_test.sim\ntest new:")
		got := d.score(Options{})
		expect(t, "verdicts", verdictsOf(got.Result), "a survived (groups)")
		expect(t, "route and tries", fmt.Sprint(got.Verdicts[0].Route == InMemory, got.count("try*")), "true 0")
	})
}

func TestWhereOnlyARunListsAGroupsTestsANewOneMayHaveAnyOfTheirKeys(t *testing.T) {
	const project = "suite: groups\nmutant a\ntest one: kills a\nfile far_test.sim\ntest far: executes a\n"
	atDesk(t, project, func(d *desk) {
		d.afterList = func(tests []lang.Test) (groups []lang.Test) {
			for _, t := range tests {
				groups = append(groups, groupOf(t))
			}
			return slices.Compact(groups)
		}
		must(0, d.score(Options{WholeSuite: true}).err)
		d.add("test two:")
		r := d.takeOver(Options{WholeSuite: true})
		result, old := r.result(), r.byID["a"].killer
		expect(t, "verdicts", verdictsOf(result), "a killed by one")
		expect(t, "reached by", namesOf(result.Verdicts[0].ReachedBy), "[far]")
		expect(t, "the killer is none of the run's tests, but in one of its groups",
			fmt.Sprint(slices.Contains(slices.Collect(maps.Values(r.tests)), old), old.Key == "one", old.group == r.tests[simulated.TestFile]), "false false true")
		expect(t, "groups that need no survey", deskSurveyed(d.takeOver(Options{})), "far_test.sim")

		r.remember(false, &d.inputs)
		d.save(simulated.Files(project))
		expect(t, "reached by, once the new test is gone again", namesOf(d.score(Options{}).Verdicts[0].ReachedBy), "[one far]")
	})
}

func TestEarlierKillersAreTriedFirstIfTheyAreQuickAndStillThere(t *testing.T) {
	// Each killer is given by its file, and catches one mutant.
	hintsFor := func(changed string, took time.Duration, files ...string) hints {
		plan := inMemory(numbered("mutant m%d", len(files))+"test own:\n"+numbered("file %[1]d_test.sim\ntest t%[1]d:", 17), strings.Fields(changed)...)
		plan.recollection = &recollection{memory: memory{Killers: map[string]killer{}}}
		for i, name := range files {
			plan.recollection.Killers[fmt.Sprint("m", i)] = killer{lang.Test{Key: "in " + name, Group: "group", File: name + "_test.sim"}, took}
		}
		return newRun(plan, Options{}).nearHints()
	}
	describe := func(h hints) string { return fmt.Sprint(h.paths(), h.own, slices.Sorted(maps.Keys(h.killers))) }
	expect(t, "the change's own, then by kills and names", describe(hintsFor("own", time.Second, "3", "2", "1", "2", "code", "gone")),
		"[code_test.sim 2_test.sim 1_test.sim 3_test.sim] true [group in 1 in 2 in 3 in code]")
	expect(t, "one alone", describe(hintsFor("", 0, "1")), "[1_test.sim] true [group in 1]")
	expect(t, "a slow one", describe(hintsFor("", time.Second+1, "1")), "[code_test.sim] false []")
	expect(t, "many files", len(hintsFor("", 0, strings.Fields(numbered("%d", 17))...).files), "16")
}

func TestAddedTestsCountAsTheChangesOwn(t *testing.T) {
	atDesk(t, deskProject, func(d *desk) {
		d.cached()
		d.add("test two:")
		h := newRun(d.recall(&simulated.Language{}), Options{}).nearHints()
		expect(t, "hints", fmt.Sprint(h.files, h.own), "[{code_test.sim {false [2]}}] true")
	})
}
