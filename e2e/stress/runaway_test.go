//go:build stress

package stress

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// withWildMutant leaves one line whose every mutant has a test do something for ever, beside a line of survivors.
func (p *project) withWildMutant(statement string) {
	p.writeSource("calc", fmt.Sprintf(p.function, "wild", "6", "caught"), p.adder("visited", "survived"))
	p.writeTests("calc", fmt.Sprintf(p.test, "wild", fmt.Sprintf(p.whileNot6, p.callOf("wild"), statement)), p.visit("visited"))
}

func TestForkLoop(t *testing.T) {
	inEachLanguage(t, func(p *project) {
		loop := fmt.Sprintf(p.shell, "split() { split & split & exec sleep 600; }; split")
		p.withWildMutant(loop)
		p.wantRight(p.diffcatch())

		p.writeTests("calc", fmt.Sprintf(p.test, "loop", p.callOf("wild")+"; "+loop))
		p.wantRefused(p.diffcatch(), "1,024 processes")
	})
}

// Under pytest the flood goes to a file, and may fill the disk that the other workers use.
func TestOutputFlood(t *testing.T) {
	inEachLanguage(t, func(p *project) {
		p.mount(p.temp, 1<<30)
		p.withWildMutant(p.print)
		r := p.diffcatch("--memory=1GiB")
		if p.wantRightOrOutOfRoom(r); r.ownMemory > 200e6 {
			p.Errorf("it took %d bytes", r.ownMemory)
		}
	})
}

// fill leaves a disk that mount has made with only some bytes free.
func (p *project) fill(folder string, free int) {
	filler, err := os.Create(filepath.Join(folder, "filler"))
	p.must(err)
	p.Cleanup(func() { _ = filler.Close() })
	p.must(os.Remove(filler.Name()))
	size := 0
	for block := make([]byte, 4096); err == nil; size += len(block) {
		_, err = filler.Write(block)
	}
	p.must(filler.Truncate(int64(max(0, size-4096-free))))
}

func (p *project) wantRightOrOutOfRoom(r *run) {
	if p.Helper(); r.status == 0 {
		p.wantRight(r)
	} else {
		p.wantRefused(r, "(?s)disk is full.*TMPDIR")
	}
}

func TestSmallTempFolder(t *testing.T) {
	inEachLanguage(t, func(p *project) {
		for _, size := range []int{16 << 10, 17 << 20, 64 << 20} {
			p.mount(p.temp, size)
			p.wantRightOrOutOfRoom(p.diffcatch("--no-cache"))
		}
	})
}

// One mutant leaves no room for a test that has passed before, and that the mutants after it would pass too.
func TestDiskFillsDuringTheRun(t *testing.T) {
	inEachLanguage(t, func(p *project) {
		p.mount(p.temp, 64<<20)
		flood := fmt.Sprintf(p.shell, "cat /dev/zero >"+p.temp+"/flood; kill -9 $PPID")
		needsRoom := fmt.Sprintf(p.shell, "head -c 100000 /dev/zero >$TMPDIR/note || kill -9 $PPID")
		p.writeSource("calc", p.adder("checked", "killed"), fmt.Sprintf(p.function, "wild", "6", "caught"), p.adder("visited", "survived"))
		p.writeTests("calc", fmt.Sprintf(p.test, "room", p.callOf("visited")+"; "+needsRoom+"; "+fmt.Sprintf(p.equals, p.callOf("checked"), 6)),
			fmt.Sprintf(p.test, "wild", fmt.Sprintf(p.whileNot6, p.callOf("wild"), flood)))
		p.wantRightOrOutOfRoom(p.wait(p.start("--jobs=1")))
	})
}

func TestFullRepositoryAndCache(t *testing.T) {
	inEachLanguage(t, func(p *project) {
		p.mount(p.repo, 1<<20)
		p.mount(p.cache, 1<<20)
		p.create()
		p.fill(p.repo, 0)
		p.fill(p.cache, 0)
		p.wantRight(p.diffcatch())
	})
}
