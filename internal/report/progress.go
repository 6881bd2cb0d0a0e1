package report

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/diffcatch/diffcatch/internal/mutant"
)

const (
	redrawInterval = 100 * time.Millisecond
	// quietStart is how long a run may take before a log, which cannot be redrawn, is told of its stages.
	quietStart = 10 * time.Second
	barWidth   = 24
	// mostProvisional bounds the survivors that are shown above the bar.
	mostProvisional = 20
)

// Progress implements score.Progress: a bar on a terminal, and a line a stage in the log of a long run.
type Progress struct {
	screen  Screen
	started time.Time
	stop    chan struct{}
	stopped sync.WaitGroup

	mu           sync.Mutex
	stage        string
	logged       bool
	stageStarted time.Time
	done, total  int
	survivors    int
}

// NewProgress starts drawing. Stop it before printing anything else.
func NewProgress(screen Screen) *Progress {
	p := &Progress{screen: screen, started: time.Now(), stop: make(chan struct{})}
	p.stopped.Go(func() {
		for tick := time.Tick(redrawInterval); ; {
			select {
			case <-tick:
				p.draw()
			case <-p.stop:
				return
			}
		}
	})
	return p
}

// Stop ends the drawing, and takes the bar away.
func (p *Progress) Stop() {
	close(p.stop)
	p.stopped.Wait()
	if p.erase(); p.screen.Fancy && p.survivors > 0 {
		p.screen.linef("")
	}
}

// Stage implements score.Progress.
func (p *Progress) Stage(name string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stage, p.logged, p.stageStarted, p.done, p.total = name, false, time.Now(), 0, 0
}

// Advance implements score.Progress.
func (p *Progress) Advance(done, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done, p.total = min(done, total), total
}

// Survivor implements score.Progress.
func (p *Progress) Survivor(m mutant.Mutant) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.survivors++; p.screen.Fancy && p.survivors <= mostProvisional {
		p.erase()
		p.screen.linef("%s %s", p.screen.paint(yellow, "provisional survivor"), Printable(fmt.Sprintf("%s:%d  %s", m.Path, m.Line, m.Describe())))
	}
}

// Log prints a line above the bar, after the time since the start.
func (p *Progress) Log(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	p.screen.linef("%7.3f s  %s", time.Since(p.started).Seconds(), Printable(line))
}

func (p *Progress) erase() {
	if p.screen.Fancy {
		_, _ = fmt.Fprint(p.screen, "\r"+ansi.EraseEntireLine)
	}
}

func (p *Progress) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.stage == "":
	case p.screen.Fancy:
		p.erase()
		_, _ = fmt.Fprint(p.screen, ansi.Truncate(p.bar(time.Since(p.stageStarted)), p.screen.Width-1, ""))
	case !p.logged && time.Since(p.started) > quietStart:
		p.logged = true
		p.screen.linef("%s", p.stage)
	}
}

func (p *Progress) bar(elapsed time.Duration) string {
	filled, detail := 0, elapsed.Round(time.Second).String()
	if p.done > 0 {
		left := elapsed * time.Duration(p.total-p.done) / time.Duration(p.done)
		filled, detail = barWidth*p.done/p.total, fmt.Sprintf("%d/%d, about %s left", p.done, p.total, left.Round(time.Second))
	}
	if p.survivors > mostProvisional {
		detail += fmt.Sprintf(", %d provisional survivors", p.survivors)
	}
	return fmt.Sprintf("%s%s %s %s", p.screen.paint(green, strings.Repeat("━", filled)), p.screen.paint(faint, strings.Repeat("─", barWidth-filled)),
		p.stage, p.screen.paint(faint, detail))
}
