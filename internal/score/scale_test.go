package score

import (
	"fmt"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang/simulated"
)

// largeProject has functions of five mutants: three are killed, one infects and one only runs. Each function has its
// own stretch of tests, of which the first three are infected. All tests also run one more function, and one of them fails.
func largeProject(mutants, tests, reach int, suite string) string {
	var text strings.Builder
	functions, clauses := mutants/5, make([]string, tests)
	fmt.Fprintf(&text, "suite: %s\nmutant hot\nmutant hotter\n", suite)
	for f := range functions {
		fmt.Fprintf(&text, "file f%04d.sim\nmutant a%[2]d\nmutant b%[2]d\nmutant c%[2]d: skips-effect\nmutant d%[2]d\nmutant e%[2]d\n", f/20, f)
		for i := range reach {
			verb := []string{"infects", "infects", "kills", "executes"}[min(i, 3)]
			clauses[(f*tests/functions+i)%tests] += fmt.Sprintf(", %s a%[2]d b%[2]d c%[2]d, %s d%[2]d, executes e%[2]d", verb, f, strings.Replace(verb, "kills", "infects", 1))
		}
	}
	clauses[tests-1] += ", kills hotter"
	for i, more := range clauses {
		fmt.Fprintf(&text, "file t%04d_test.sim\ntest t%d: infects hot hotter%s\n", i/10, i, more)
	}
	return text.String() + "test broken: fails"
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func liveBytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// BenchmarkScale measures the engine alone, since the simulated tests take no time. Reach is how many run each mutant.
func BenchmarkScale(b *testing.B) {
	type size struct{ mutants, tests, reach int }
	var sizes []size
	for _, mutants := range []int{100, 1000, 10_000} {
		for _, tests := range []int{200, 2000, 20_000} {
			sizes = append(sizes, size{mutants, tests, 10})
		}
	}
	for _, suite := range []string{"", "groups"} {
		for _, s := range append(sizes, size{10_000, 20_000, 200}) {
			b.Run(fmt.Sprintf("groups=%v/mutants=%d/tests=%d/reach=%d", suite != "", s.mutants, s.tests, s.reach), func(b *testing.B) {
				language := &simulated.Language{Files: simulated.Files(largeProject(s.mutants, s.tests, s.reach, suite)), Instant: true}
				plan := planOf(language, "t0")
				var r *run
				var result *Result
				before, started := liveBytes(), cpuTime()
				for b.Loop() {
					r = runInMemory(b.Context(), plan, Options{Jobs: 2})
					result = must(r, r.judge(b.Context())).result()
				}
				b.ReportMetric(float64((cpuTime()-started).Microseconds())/1000/float64(b.N), "cpu-ms/op")
				b.ReportMetric((liveBytes()-before)/1e6, "live-MB")
				for _, v := range result.Verdicts {
					if want := map[bool]Status{true: Survived, false: Killed}[v.ID == "hot" || v.ID[0] == 'd' || v.ID[0] == 'e']; v.Status != want {
						b.Fatalf("%s is %s", v.ID, v.Status)
					}
				}
				runtime.KeepAlive(r)
			})
		}
	}
}
