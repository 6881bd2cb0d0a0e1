package score

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/simulated"
)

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
			name: "a new test beside one that fails already", before: code + tests + "test bad: fails\n", after: code + tests + "test bad: fails\ntest two:",
			want: "a killed by one, b survived (suite)",
		},
		{
			name:   "a new test is run before any other",
			before: code + tests + deskSlowRest, after: code + tests + deskSlowRest + "file new_test.sim\ntest two: kills b",
			want: "a killed by one, b killed by two", cached: "a", runs: runs{"survey: one*": 0, "survey: two": some},
		},
		{
			name:   "the earlier killer runs first even if the tests have to run",
			before: "mutant a\ntest near: infects a\nfile far_test.sim\ntest far: kills a",
			after:  "mutant a\ntest near: infects a\nfile far_test.sim\ntest far: kills a",
			adjust: func(d *desk) { d.OnlyKillers = true }, want: "a killed by far", runs: runs{"try a*near*": 0},
		},
		{
			name:   "after an edit to the code the earlier killer runs first",
			before: "mutant a\ntest near: infects a\nfile far_test.sim\ntest other:\ntest far: kills a",
			after:  "mutant a: in g\ntest near: infects a\nfile far_test.sim\ntest other:\ntest far: kills a",
			want:   "a killed by far", runs: runs{"try a*near*": 0},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			atDesk(t, c.before, func(d *desk) {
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
		})
	}
}

func TestACachedResultIsTheSameResult(t *testing.T) {
	const project = "mutant a\nmutant b\nmutant c: invalid\ntest one: kills a, infects b\ntest two: executes b\ntest three: fails\ntest four: skips"
	atDesk(t, project, func(d *desk) {
		cold, warm := d.score(Options{}), d.score(Options{})
		expect(t, "from the cache", cachedIn(warm.Result), "a b c")
		for i := range warm.Verdicts {
			warm.Verdicts[i].Cached = false
		}
		expect(t, "result", fmt.Sprintf("%+v", *warm.Result), fmt.Sprintf("%+v", *cold.Result))
	})
}

func TestATimeLimitIsBelievedOnlyTheSecondTime(t *testing.T) {
	atDesk(t, "mutant a\nmutant b\ntest one: hangs a\ntest two: loops b", func(d *desk) {
		for _, want := range []string{"", "b", "a b"} {
			expect(t, "from the cache", d.cached(), want)
		}
	})
}

func TestOnlyTheMutantsThatTheLastRunLeftOutAreJudged(t *testing.T) {
	atDesk(t, "mutant a\nmutant b\nmutant c\ntest one: kills a\ntest two: kills b c", func(d *desk) {
		d.judged = "b c"
		d.cached()
		d.judged = "a b"
		got := d.score(Options{WholeSuite: true})
		expect(t, "verdicts", verdictsOf(got.Result), "a killed by one, b killed by two")
		expect(t, "from the cache", cachedIn(got.Result), "b")
		d.judged = "a c"
		expect(t, "with no gate", d.cached(), "a")
	})
}

func TestAnEarlierRunOfTheWholeSuiteStandsInForAPartOfTheSameSuite(t *testing.T) {
	const project = "mutant a\nmutant b\ntest one: kills a\ntest two: kills b" + deskSlowRest
	gate := Options{WholeSuite: true}
	for name, c := range map[string]struct {
		more          string
		first, second Options
		between       func(*desk)
		want          string
	}{
		"the same suite":        {first: gate, want: "{3 0 true}"},
		"it was not whole":      {between: func(d *desk) { d.acts = strings.Replace(project, "test one", "test off: skips\ntest one", 1) }, want: "{2 1 false}"},
		"a test was added":      {first: gate, between: func(d *desk) { d.add("file new_test.sim\ntest new: kills b") }, want: "{1 0 false}"},
		"a test failed":         {more: "file z_test.sim\ntest bad: fails", first: gate, want: "{2 0 false}"},
		"the tests have to run": {first: gate, between: func(d *desk) { d.OnlyKillers = true }, want: "{2 0 false}"},
		"it has run whole again": {
			first: gate, second: gate, between: func(d *desk) { d.acts = strings.Replace(project, "takes 1m", "skips", 1) }, want: "{2 1 true}",
		},
	} {
		atDesk(t, project+c.more, func(d *desk) {
			d.judged = "a"
			must(0, d.score(c.first).err)
			if d.judged = ""; c.between != nil {
				c.between(d)
			}
			expect(t, name, d.score(c.second).Baseline, c.want)
			expect(t, name+": the whole suite has run", d.last.whole, fmt.Sprint(c.second.WholeSuite))
		})
	}
}

func TestARunThatStartsOverTakesNoVerdictFromTheCache(t *testing.T) {
	atDesk(t, deskProject, func(d *desk) {
		d.cached()
		d.afterSurvey = func(lang.Survey, *lang.Surveyed) error {
			d.afterSurvey = nil
			return lang.ErrStartOver
		}
		got := d.score(Options{WholeSuite: true})
		expect(t, "verdicts", verdictsOf(got.Result), "a killed by one")
		expect(t, "from the cache", cachedIn(got.Result), "")
	})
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
		random := rand.New(rand.NewPCG(seed, 1))
		atDesk(t, simulated.Random(random, false), func(d *desk) {
			for step := range 6 {
				options := Options{Jobs: 1 + random.IntN(2), WholeSuite: random.IntN(5) == 0, IgnoreFailing: true}
				warm := d.score(options)
				cold, err := judgeInMemory(d.t.Context(), d.plan(&simulated.Language{}), options)
				if (err == nil) != (warm.err == nil) {
					d.t.Fatalf("seed %d, step %d: cold %v, warm %v\n%s", seed, step, err, warm.err, d.files)
				}
				for i := 0; err == nil && i < len(cold.Verdicts); i++ {
					if got, want := warm.Verdicts[i].Status, cold.Verdicts[i].Status; got != want && (!got.Caught() || !want.Caught()) {
						d.t.Fatalf("seed %d, step %d: cold %s, warm %v\n%s", seed, step, verdictsOf(cold), warm, d.files)
					}
				}
				d.save(editAtRandom(random, d.files, step))
			}
		})
	}
}
