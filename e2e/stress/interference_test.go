//go:build stress

package stress

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"
)

func TestKilledAtRandom(t *testing.T) {
	inEachLanguage(t, func(p *project) {
		started := time.Now()
		p.wantRight(p.diffcatch())
		whole, chance := time.Since(started), rand.New(rand.NewPCG(1, 2))
		for round := range 6 {
			// An edit keeps the cache from answering.
			p.writeTests("round", p.check(fmt.Sprint("round", round), "checked"))
			status := p.git("status", "--porcelain")
			r := p.start([]string{"--min-score=0", "--suggest"}[round%2])
			time.Sleep(time.Duration(chance.Int64N(int64(whole))))
			p.must(r.Process.Kill())
			p.wait(r)
			p.wantNothingLeft(status)
		}
		p.wantRight(p.diffcatch())
	})
}

func TestRunsAtOnce(t *testing.T) {
	inEachLanguage(t, func(p *project) {
		p.writeSource("calc", p.adder("checked", "killed"), fmt.Sprintf(p.function, "visited", "n + 2", "survived"))
		p.commit()
		p.writeSource("calc", p.adder("checked", "killed"), p.adder("visited", "survived"))
		defer p.wantNothingLeft(p.git("status", "--porcelain"))
		runs := []*run{p.start("--suggest"), p.start("--suggest"), p.start("catch", "--budget=5s"), p.start("catch", "--budget=5s")}
		for _, r := range runs {
			if p.wait(r); r.status != 0 || len(r.Suggested)+len(r.Catches) == 0 {
				p.Errorf("status %d, with no test and no question:\n%.2000s", r.status, &r.stderr)
			}
		}
		p.wantRight(runs[0])
		p.wantRight(runs[1])
	})
}

// Root passes every check of permissions, so only another user shows whether a copy can be put back and removed.
func TestFoldersThatTestsLock(t *testing.T) {
	inEachLanguage(t, func(p *project) {
		lock := fmt.Sprintf(p.shell, "mkdir -p made/a $TMPDIR/b/c && touch made/a/x && chmod 0 made/a made $TMPDIR/b data/kept data")
		p.write("data/kept", "")
		p.writeTests("locks", fmt.Sprintf(p.test, "locks", p.callOf("visited")+"; "+lock))
		p.wantRight(p.diffcatch())
	})
}
