package score

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/diffcatch/diffcatch/internal/cache"
	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/simulated"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// desk is a project on disk that is edited, and scored again and again.
type desk struct {
	root  string
	files lang.Sources
	Cache
}

func newDesk(t *testing.T, project string) *desk {
	d := &desk{root: must(filepath.EvalSymlinks(t.TempDir())), Cache: Cache{Store: cache.Open(t.TempDir()), OnlyScores: true}}
	d.save(simulated.Files(project))
	return d
}

// save writes only the files that differ.
func (d *desk) save(files lang.Sources) {
	for name := range d.files {
		if files[name] == nil {
			must(0, os.Remove(filepath.Join(d.root, name)))
		}
	}
	for name, content := range files {
		if !bytes.Equal(d.files[name], content) {
			must(0, os.WriteFile(filepath.Join(d.root, name), content, 0o600))
		}
	}
	d.files = files
	time.Sleep(11 * time.Millisecond) // A file that is newer than that could change again unseen.
}

func (d *desk) plan(language *simulated.Language) *Plan {
	language.Files, language.Instant = d.files, true
	plan := planOf(language)
	plan.Project.Snapshot.Root, plan.Project.Snapshot.GitDir = d.root, filepath.Join(d.root, ".git")
	return plan
}

func (d *desk) score(options Options) (p played) {
	plan := d.plan(&simulated.Language{Log: func(line string) { p.runs = append(p.runs, line) }})
	plan.recollection = plan.recall(d.Cache, "score")
	p.Result, p.err = runPlans(options, plan)
	return p
}

func cachedIn(result *Result) string {
	var ids []string
	for _, v := range result.Verdicts {
		if v.Cached {
			ids = append(ids, v.ID)
		}
	}
	return strings.Join(ids, " ")
}

func TestWhatTheCacheSaves(t *testing.T) {
	t.Parallel()
	const code, tests = "mutant a\nmutant b\n", "test one: kills a, infects b\n"
	const groups = "suite: groups\n" + code + tests + "file far_test.sim\ntest far: infects b\nfile code_test.sim\n"
	for _, c := range []struct {
		name, before, after string
		options             Options
		adjust              func(*desk)
		want, cached        string
		runs                runs
	}{
		{name: "nothing changed", before: code + tests, after: code + tests, want: "a killed by one, b survived (suite)", cached: "a b", runs: runs{"*": 0}},
		{
			name: "a gate runs the suite all the same", before: code + tests, after: code + tests, options: Options{WholeSuite: true},
			want: "a killed by one, b survived (suite)", cached: "a b", runs: runs{"survey the suite*": 1, "try*": 0},
		},
		{name: "a new test closes the gap", before: code + tests, after: code + tests + "test two: kills b", want: "a killed by one, b killed by two", cached: "a", runs: runs{"try a*": 0}},
		{
			name: "one in a new file", before: code + tests, after: code + tests + "file new_test.sim\ntest two: kills b",
			want: "a killed by one, b killed by two", cached: "a",
		},
		{
			name: "a new file that does more than test", before: code + tests, after: code + tests + "file new_test.sim\nload: executes a\ntest two: kills b",
			want: "a killed by one, b killed by two",
		},
		{name: "a weakened test", before: code + tests, after: code + "test one: executes a b", want: "a survived (never infects), b survived (never infects)"},
		{
			name: "a deleted file", before: code + tests + "file z_test.sim\ntest z: kills b", after: code + "test one: kills a, infects b",
			want: "a killed by one, b survived (suite)",
		},
		{
			name: "other groups are not run again", before: groups, after: groups + "test two: infects b",
			want: "a killed by one, b survived (groups)", cached: "a", runs: runs{"*far*": 0, "try b*": some},
		},
		{
			name:   "a new test that masks a kill",
			before: "mutant a: skips-effect\nmutant b\ntest one: infects b, kills a; after zero: infects a b",
			after:  "mutant a: skips-effect\nmutant b\ntest zero:\ntest one: infects b, kills a; after zero: infects a b",
			want:   "a survived (suite), b survived (suite)",
		},
		{name: "other terms", before: code + tests, after: code + tests, adjust: func(d *desk) { d.Terms = "other" }, want: "a killed by one, b survived (suite)"},
		{name: "the tests have to run", before: code + tests, after: code + tests, adjust: func(d *desk) { d.OnlyKillers = true }, want: "a killed by one, b survived (suite)"},
		{
			name:   "after an edit to the code the earlier killer runs first",
			before: "mutant a\ntest near: infects a\nfile far_test.sim\ntest other:\ntest far: kills a",
			after:  "mutant a: in g\ntest near: infects a\nfile far_test.sim\ntest other:\ntest far: kills a",
			want:   "a killed by far", runs: runs{"try a*near*": 0},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, c.before)
			must(0, d.score(Options{}).err)
			if d.save(simulated.Files(c.after)); c.adjust != nil {
				c.adjust(d)
			}
			got := d.score(c.options)
			expect(t, "verdicts", verdictsOf(must(got.Result, got.err)), c.want)
			expect(t, "from the cache", cachedIn(got.Result), c.cached)
			for pattern, want := range c.runs {
				if n := got.count(pattern); n != want && (want != some || n == 0) {
					t.Errorf("%d runs match %q, want %d, in %v", n, pattern, want, got)
				}
			}
		})
	}
}

func TestADataFileThatComesBackIsAChange(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "mutant a\ntest one: kills a")
	d.files["data.json"] = nil // git lists it, and it is not on disk.
	must(0, d.score(Options{}).err)
	must(0, os.WriteFile(filepath.Join(d.root, "data.json"), nil, 0o600))
	expect(t, "from the cache", cachedIn(d.score(Options{}).Result), "")
}

func TestACachedResultIsTheSameResult(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "mutant a\nmutant b\nmutant c: invalid\ntest one: kills a, infects b\ntest two: executes b\ntest three: fails\ntest four: skips")
	cold, warm := d.score(Options{}), d.score(Options{})
	expect(t, "from the cache", cachedIn(warm.Result), "a b c")
	warm.Duty, cold.Duty = nil, nil // Only a shard has a use for it, and a shard runs the suite.
	for i := range warm.Verdicts {
		warm.Verdicts[i].Cached = false
	}
	expect(t, "result", fmt.Sprintf("%+v", *warm.Result), fmt.Sprintf("%+v", *cold.Result))
}

func TestATimeLimitIsBelievedOnlyTheSecondTime(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "mutant a\nmutant b\ntest one: hangs a\ntest two: loops b")
	for _, want := range []string{"", "b", "a b"} {
		expect(t, "from the cache", cachedIn(d.score(Options{}).Result), want)
	}
}

func TestAFileThatIsStillBeingWrittenKeepsVerdictsOutOfTheCache(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "mutant a\ntest one: kills a")
	plan := d.plan(&simulated.Language{})
	plan.recollection = plan.recall(d.Cache, "score")
	plan.recollection.since = time.Now().Add(-time.Minute)
	plan.recollection.stampProject(plan)
	must(runPlans(Options{}, plan))
	expect(t, "from the cache", cachedIn(d.score(Options{}).Result), "")
}

func TestAMemoLastsWhileItsInputsDo(t *testing.T) {
	t.Parallel()
	d, data := newDesk(t, "mutant a\ntest one: kills a"), filepath.Join(t.TempDir(), "data")
	open := func() *Memo {
		plan := d.plan(&simulated.Language{})
		return OpenMemo(d.Cache, plan.Language, plan.Project, "topic")
	}
	recalled := func() string {
		var result int
		found, added := open().Recall(&result)
		return fmt.Sprint(result, found, added)
	}
	expect(t, "at first", recalled(), "0 false false")
	memo := open()
	scratch := must(sandbox.Open(memo.plan.Project.Snapshot, memo.Watching(sandbox.Policy{Unconfined: true})))
	box := must(scratch.NewBox())
	box.Depend(data, filepath.Join(d.root, simulated.TestFile), d.root)
	box.Close()
	must(0, scratch.Close())
	memo.Keep(7, []string{simulated.TestFile})
	expect(t, "unchanged", recalled(), "7 true false")
	d.save(simulated.Files("mutant a\ntest one: kills a\ntest two:"))
	expect(t, "with a new test", recalled(), "7 true true")
	must(0, os.WriteFile(data, nil, 0o600))
	expect(t, "with other data", recalled(), "0 false false")
}

func TestABorrowedWorkerJudgesOnlyWhatItIsAsked(t *testing.T) {
	t.Parallel()
	plan := planOnDisk(t, "mutant a\nmutant b\nmutant c\ntest one: kills a c, infects b")
	runner := must(plan.Codebase.Runner(t.Context(), plan.Targets()))
	verdicts := must(Borrowed{Plan: plan, Runner: runner, Worker: must(runner.Worker(nil))}.Judge(t.Context(), []string{"a", "b"}, ready(Options{Jobs: 2})))
	expect(t, "verdicts", fmt.Sprint(len(verdicts), verdicts[0].Status, verdicts[1].Status), fmt.Sprint(2, Killed, Survived))
}

func TestOnlyWholeNewTestsCountAsAdded(t *testing.T) {
	codebase := (&simulated.Language{Files: lang.Sources{}}).Open(lang.Project{Snapshot: change.Snapshot{}})
	const before = "text\n\ntest a:\n# note\n"
	for now, want := range map[string]string{
		before:                                   "[] true",
		before + "test b:":                       "[5] true",
		before + "\n# why\ntest b:\n\n":          "[7] true",
		"test b:\n" + before + "test c:\n":       "[1 6] true",
		before + "test a: kills x\n":             "[] false",
		before + "//go:build x\ntest b:\n":       "[6] false",
		"\n" + before + "test b:\n":              "[6] false",
		"text\n\n# note\ntest b:\n":              "[4] false",
		"text\n\ntest a:\ntest b:\n":             "[4] false",
		"other\n\ntest a:\n# note\ntest b:\n":    "[5] false",
		"text\n\ntest a:\n# note\n# more\n":      "[] false",
		"text\n\ntest a: skips\n# note\ntest b:": "[3 5] false",
	} {
		added, only := addedTests(codebase, "x_test.sim", []byte(before), []byte(now))
		expect(t, now, fmt.Sprint(added, only), want)
	}
}

var testLine = regexp.MustCompile(`(?m)^test \w+(:.*\n)`)

// editAtRandom takes new tests from another random project. Half of its edits only add one.
func editAtRandom(random *rand.Rand, before lang.Sources, step int) lang.Sources {
	files, pool := maps.Clone(before), testLine.FindAllStringSubmatch(simulated.Random(random, false), -1)
	newTest := fmt.Sprintf("test new%d%s", step, pool[random.IntN(len(pool))][1])
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool { return name == simulated.SourceFile })
	name := names[random.IntN(len(names))]
	lines := slices.Collect(strings.Lines(string(files[name])))
	at := random.IntN(len(lines))
	switch random.IntN(10) {
	case 0, 1, 2:
		lines = slices.Insert(lines, at, newTest)
	case 3:
		lines = append(lines, newTest)
	case 4:
		files[fmt.Sprintf("%c%d_test.sim", "az"[step%2], step)] = []byte(newTest)
	case 5:
		lines[at] = newTest
	case 6:
		lines[at] = "\n"
	case 7:
		files[simulated.SourceFile] = fmt.Appendf(slices.Clone(files[simulated.SourceFile]), "mutant x%d\n", step)
	}
	files[name] = []byte(strings.Join(lines, ""))
	return files
}

func TestCachedVerdictsAreTheColdOnesWhateverIsEdited(t *testing.T) {
	t.Parallel()
	for seed := range *seeds / 25 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 1))
			d := newDesk(t, simulated.Random(random, false))
			for step := range 6 {
				options := Options{Jobs: 1 + random.IntN(2), WholeSuite: random.IntN(5) == 0, IgnoreFailing: true}
				warm := d.score(options)
				cold, err := judgeInMemory(t.Context(), d.plan(&simulated.Language{}), options)
				if (err == nil) != (warm.err == nil) {
					t.Fatalf("step %d: cold %v, warm %v\n%s", step, err, warm.err, d.files)
				}
				for i := 0; err == nil && i < len(cold.Verdicts); i++ {
					if got, want := warm.Verdicts[i].Status, cold.Verdicts[i].Status; got != want && (!got.Caught() || !want.Caught()) {
						t.Fatalf("step %d: cold %s, warm %v\n%s", step, verdictsOf(cold), warm, d.files)
					}
				}
				d.save(editAtRandom(random, d.files, step))
			}
		})
	}
}
