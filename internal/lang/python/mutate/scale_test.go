package mutate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/probe"
)

// Allocations stand in for time, which a busy machine would blur.
func TestFourTimesTheLinesCostFourTimesTheWork(t *testing.T) {
	for _, shape := range [][3]string{{"", "A%d = 1\n", ""}, {"T = [\n", "    %d,\n", "]\n"}, {"f(\n", "    a%d=1,\n", ")\n"}} {
		work := func(lines int) float64 {
			source := []byte(shape[0])
			for i := range lines {
				source = fmt.Appendf(source, shape[1], i)
			}
			source = append(source, shape[2]...)
			return testing.AllocsPerRun(1, func() { Scan("f.py", source, everyLine) })
		}
		if small, large := work(50), work(200); large > 5*small {
			t.Errorf("%q: %v allocations, then %v", shape, small, large)
		}
	}
}

func TestAFileThatIsNestedTooDeepIsListed(t *testing.T) {
	for terms, judged := range map[int]bool{200: true, 20_000: false} {
		mutants, gaps := Scan("f.py", []byte("x = (a"+strings.Repeat("\n + a", terms)+")\n"), everyLine)
		if len(mutants) > 0 != judged || !judged && (len(gaps) != 1 || gaps[0].Broken || !strings.Contains(gaps[0].Reason, "1,000 levels")) {
			t.Errorf("%d terms gave %d mutants, and %+v", terms, len(mutants), gaps)
		}
	}
}

// FuzzScan wants the mutants of any text to fit it, and each to get a probe.
func FuzzScan(f *testing.F) {
	f.Add("@d(a=1)\nasync def f(a, *b):\n    with g(*h(a)) as c:\n        return not a.strip() or [x for x in b if x < 2]\n")
	f.Add("A: T = f'{1 + 2=}'\nmatch A:\n    case -1 | 2 if True:\n        del A\nwhile A: continue\n")
	f.Fuzz(func(t *testing.T, source string) {
		mutants, _ := Scan("f.py", []byte(source), everyLine)
		file := Probe(lang.Target{Source: []byte(source), Mutants: mutants}, &probe.Table{})
		for _, m := range mutants {
			if _, probed := file.Slots[m.ID]; source[m.Start:m.End] != m.Original || !probed && m.Ignored == "" {
				t.Fatalf("%+v", m)
			}
		}
	})
}
