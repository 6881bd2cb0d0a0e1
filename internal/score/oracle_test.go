package score

import (
	"flag"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/lang/simulated"
)

var seeds = flag.Uint64("seeds", 150, "how many random projects to hold against the oracle")

var testName = regexp.MustCompile(`(?m)^test (\w+)`)

func randomScenario(seed uint64) scenario {
	random := rand.New(rand.NewPCG(seed, 0))
	s := scenario{Options: Options{Jobs: 1 + random.IntN(3), WholeSuite: random.IntN(3) == 0, NoSelect: random.IntN(12) == 0, IgnoreFailing: true}}
	s.project = simulated.Random(random, s.WholeSuite)
	for _, name := range testName.FindAllStringSubmatch(s.project, -1) {
		if random.IntN(4) == 0 {
			s.changed += name[1] + " "
		}
	}
	return s
}

// differences allows for a kill where the oracle times out, and the reverse: that depends on which test comes first.
func differences(s scenario, result *Result) (found []string) {
	oracle := simulated.Oracle(simulated.Files(s.project))
	for _, v := range result.Verdicts {
		if want := Status(oracle[v.ID]); v.Status != want && (!v.Status.Caught() || !want.Caught()) {
			found = append(found, v.ID+" should be "+string(want))
		}
	}
	return found
}

func TestVerdictsAreTheOracles(t *testing.T) {
	for seed := range *seeds {
		s := randomScenario(seed)
		got := s.play(t)
		if wrong := differences(s, got.Result); got.err != nil || len(wrong) > 0 {
			t.Errorf("seed %d: %s\n%schanged: %s\n%+v\n%v", seed, strings.Join(wrong, ", "), s.project, s.changed, s.Options, got)
		}
	}
}
