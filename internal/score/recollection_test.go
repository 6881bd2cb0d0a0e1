package score

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/diffcatch/diffcatch/internal/cache"
	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/simulated"
)

const deskWorld = "the code, the list of files, a setting, the environment, the date or diffcatch"

// expectVoided scores a project whose one mutant is a. The cause is "" if its verdict is to come from the cache.
func (d *desk) expectVoided(what, cause string) {
	d.t.Helper()
	want := "a []"
	if cause != "" {
		want = " [the earlier verdicts are void, since this has changed: " + cause + "]"
	}
	cached := d.cached()
	expect(d.t, what, fmt.Sprintf("%s %v", cached, d.notes), want)
}

func TestWhatVoidsTheEarlierVerdicts(t *testing.T) {
	t.Parallel()
	atDesk(t, deskProject+"file far_test.sim\ntest far:\nfile lib.sim\n# a helper", func(d *desk) {
		d.listed = []string{"data.json", "sub/" + simulated.Marker}
		d.write("sub/"+simulated.Marker, "")
		d.cached()
		for _, step := range []struct {
			name  string
			do    func()
			cause string
		}{
			{"nothing", func() {}, ""},
			{"code is saved again", func() { d.write("lib.sim", string(d.files["lib.sim"])) }, deskWorld},
			{"a project's marker is edited", func() { d.write("sub/"+simulated.Marker, "x") }, deskWorld},
			{"a data file comes back", func() { d.write("data.json", "1") }, deskWorld},
			{"data that no test uses is edited", func() { d.write("data.json", "22") }, ""},
			{"git lists another file", func() { d.listed = append(d.listed, "notes.txt") }, deskWorld},
			{"an ignored file appears", func() { d.ignored = []string{".env"} }, deskWorld},
			{"a tool's own folder appears", func() { d.ignored = append(d.ignored, "sub/__pycache__") }, ""},
			{"an hour passes", func() { d.now = d.now.Add(time.Hour) }, ""},
			{"a day passes", func() { d.now = d.now.AddDate(0, 0, 1) }, deskWorld},
			{"another test command", func() { d.adjust = func(p *Plan) { p.Project.Command = "make" } }, deskWorld},
			{"a test file whose text was not kept gains a test", func() { d.add("file far_test.sim\ntest further:") }, "far_test.sim"},
			{"a test file gains a load", func() { d.add("load:") }, simulated.TestFile},
			{"git lists a test file that is not there", func() { d.listed = append(d.listed, "gone_test.sim") }, "gone_test.sim"},
			{"it no longer does", func() { d.listed = d.listed[:len(d.listed)-1] }, "gone_test.sim"},
			{"empty data appears among the tests", func() {
				d.isTest, d.listed = func(name string) bool { return name == "golden.txt" }, append(d.listed, "golden.txt")
				d.write("golden.txt", "")
			}, deskWorld},
		} {
			step.do()
			d.expectVoided(step.name, step.cause)
		}
	})
}

func TestTheEnvironmentCountsButForWhatAShellChangesInPassing(t *testing.T) {
	atDesk(t, deskProject, func(d *desk) {
		d.cached()
		for variable, cause := range map[string]string{"DESK_FLAVOUR": deskWorld, "OLDPWD": "", "SHLVL": "", "_": ""} {
			d.t.Setenv(variable, "something new")
			d.expectVoided(variable, cause)
		}
	})
}

func TestATestFileThatIsSavedUnchangedRunsNoTest(t *testing.T) {
	atDesk(t, deskProject, func(d *desk) {
		d.cached()
		d.write(simulated.TestFile, string(d.files[simulated.TestFile]))
		expect(t, "runs", d.score(Options{}).runs, "[]")
	})
}

func TestANewTestOfAnotherProjectIsAChangeLikeAnyOther(t *testing.T) {
	atDesk(t, "file app/code.sim\nmutant a\nfile app/code_test.sim\ntest one: kills a", func(d *desk) {
		d.adjust = func(p *Plan) { p.Project.Root = "app" }
		d.cached()
		d.add("file app/new_test.sim\ntest two:")
		d.expectVoided("in the project", "")
		d.add("file other/new_test.sim\ntest three:")
		d.expectVoided("outside it", deskWorld)
	})
}

func TestNewTestsMayComeInSixteenFilesAtMost(t *testing.T) {
	t.Parallel()
	atDesk(t, deskProject, func(d *desk) {
		d.cached()
		d.add(numbered("file n%02[1]d_test.sim\ntest n%[1]d:", 16))
		files := hints{files: d.recall(&simulated.Language{}).addedTests()}.paths()
		expect(t, "the files, in order", strings.Join(files, "\n")+"\n", numbered("n%02d_test.sim", 16))
		d.add("file z_test.sim\ntest z:")
		expect(t, "from the cache, with one more", d.cached(), "")
	})
}

func TestTestsMayBeAddedToTheFilesThatBearOnTheChange(t *testing.T) {
	const project = `mutant a
		test own:
		file killer_test.sim
		test killer: rejects a
		file reaching_test.sim
		test reaching: executes a`
	atDesk(t, project, func(d *desk) {
		d.changed = "own"
		must(0, d.score(Options{WholeSuite: true}).err)
		for _, file := range []string{"code", "killer", "reaching"} {
			d.add(fmt.Sprintf("file %[1]s_test.sim\ntest new_in_%[1]s:", file))
			d.expectVoided(file, "")
		}
	})
}

func TestAPathThatTheTestsUsedCountsUnlessGitsListCoversIt(t *testing.T) {
	t.Parallel()
	atDesk(t, deskProject, func(d *desk) {
		d.listed = []string{"data.json", "sub/notes.txt"}
		for _, name := range append([]string{"../outside", "made.sim", "build/x", "zone/x"}, d.listed...) {
			d.write(name, "")
		}
		d.uses = []string{"../outside", "missing", "made.sim", "build", "zone", "data.json", "", "sub", "sub/../" + simulated.TestFile}
		d.cached()
		for _, name := range []string{"../outside", "missing", "made.sim", "data.json"} {
			d.write(name, "new")
			d.expectVoided(name, d.root+"/"+name)
		}
		for folder, cause := range map[string]string{"build": d.root + "/build", "zone": d.root + "/zone", "sub": "", ".": ""} {
			file := filepath.Join(d.root, folder, "entry")
			for before := cache.StampOf(filepath.Dir(file)); cache.StampOf(filepath.Dir(file)) == before; {
				must(0, os.Mkdir(file, 0o700))
				must(0, os.Remove(file))
			}
			d.expectVoided("an entry in "+folder, cause)
		}
		d.uses = nil
		d.add("test two:")
		d.expectVoided("a new test, which uses nothing", "")
		d.write("data.json", "newer")
		d.expectVoided("the data of the tests that did not run again", d.root+"/data.json")
	})
}

func TestAFileThatHasOnlyJustChangedKeepsVerdictsOutOfTheCache(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, file       string
		used, goes, kept bool
	}{
		{name: "code", file: simulated.SourceFile},
		{name: "data that a test uses", file: "data.json", used: true},
		{name: "data that no test uses", file: "data.json", kept: true},
		{name: "a file that came and went", file: "litter", used: true, goes: true, kept: true},
	} {
		atDesk(t, deskProject, func(d *desk) {
			d.listed = []string{"data.json"}
			file, cause := filepath.Join(d.root, c.file), c.file
			d.write(c.file, "")
			// Only what is written from here on is too new.
			d.now = time.Unix(0, cache.StampOf(file).Changed+1).Add(10 * time.Millisecond)
			if d.write(c.file, "mutant a\n"); c.used {
				d.uses, cause = []string{c.file}, file
			}
			if c.goes {
				d.meddle = func(*run) { must(0, os.Remove(file)) }
			}
			d.cached()
			expect(t, c.name, d.notes, map[bool]string{true: "[]", false: "[the verdicts are not kept, since this has just changed: " + cause + "]"}[c.kept])
			expect(t, c.name+" is kept", d.recall(&simulated.Language{}).recollection.stored != nil, fmt.Sprint(c.kept))
		})
	}
}

func TestOnlySoMuchOfTheTestsTextIsKeptAndOnlyAsItWasTested(t *testing.T) {
	atDesk(t, deskProject, func(d *desk) {
		for name, size := range map[string]int64{"a_test.sim": 4<<20 - 3, "b_test.sim": 4, "c_test.sim": 3, "d_test.sim": 1, "edited_test.sim": 1} {
			d.write(name, "")
			must(0, os.Truncate(filepath.Join(d.root, name), size))
			d.listed = append(d.listed, name)
		}
		plan := d.recall(&simulated.Language{})
		d.write("edited_test.sim", "x")
		likely := []string{"edited_test.sim", simulated.SourceFile, "b_test.sim", "b_test.sim", "a_test.sim"}
		kept := func(likely []string) (names []string) {
			last, _ := plan.nextRun(&d.inputs, likely)
			for name, file := range last.TestFiles {
				if file.Content != nil {
					names = append(names, name)
				}
			}
			return slices.Sorted(slices.Values(names))
		}
		expect(t, "one byte too many", kept(likely), "[b_test.sim]")
		plan = d.recall(&simulated.Language{})
		expect(t, "to the last byte", kept([]string{"c_test.sim", "c_test.sim", "a_test.sim", "d_test.sim"}), "[a_test.sim c_test.sim]")
	})
}

func TestTheMutantsOfTheSameLinesAreNotSoughtAgain(t *testing.T) {
	atDesk(t, "mutant a\nmutant b\ntest one: kills a b", func(d *desk) {
		scans, lines := 0, change.Lines{All: true}
		d.beforeScan = func([]lang.Changed) error { scans++; return nil }
		scan := func() (plan *Plan, err error) {
			scans, plan = 0, d.recall(&simulated.Language{})
			plan.Mutants, plan.Gaps, err = plan.scan(d.t.Context(), []lang.Changed{{File: change.File{Path: simulated.SourceFile, Lines: lines}, Source: d.files[simulated.SourceFile]}})
			return plan, err
		}
		// finish also spoils the plan's mutants, as taking a sample may.
		finish := func(plan *Plan) {
			r := runInMemory(d.t.Context(), plan, Options{})
			inputs := must(r.prepareToRemember(d.t.Context()))
			must(0, r.judge(d.t.Context()))
			clear(plan.Mutants)
			r.remember(true, inputs)
		}
		check := func(what, want string) *Plan {
			plan := must(scan())
			expect(t, what, fmt.Sprint(IDs([]*Plan{plan}), len(plan.Gaps), scans), want)
			return plan
		}
		first := check("at first", "[a b] 0 1")
		first.recollection.now.Scan.Gaps = []lang.Gap{{Reason: lang.NoOperator}}
		finish(first)
		finish(check("the same lines", "[a b] 1 0"))
		expect(t, "scans once tests have run", scans, "1")
		remembered := check("and again", "[a b] 1 0")

		d.OnlyScores = false
		check("other work needs the scan", "[a b] 0 1")
		d.OnlyScores, lines = true, change.Lines{Numbers: []int{2}}
		check("other lines", "[b] 0 1")

		d.beforeScan = riggedToFail
		_, err := scan()
		expect(t, "a scan that fails", err, errRigged.Error())
		_, err = runPlans(Options{WholeSuite: true}, remembered)
		expect(t, "one that was put off", err, errRigged.Error())
	})
}

func TestAScanKeepsItsGaps(t *testing.T) {
	atDesk(t, "syntax: doubtful", func(d *desk) {
		plan := d.recall(&simulated.Language{})
		_, gaps, _ := plan.scan(d.t.Context(), []lang.Changed{{File: wholeFiles(simulated.SourceFile)[0], Source: d.files[simulated.SourceFile]}})
		expect(t, "found", gapsOf(gaps), "code.sim:1 broken: does not parse")
		expect(t, "kept", gapsOf(plan.recollection.now.Scan.Gaps), gapsOf(gaps))
	})
}
