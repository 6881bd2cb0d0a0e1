package pytest

import (
	"bytes"
	"errors"
	"io"
	"net"
	"testing"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/await"
	"github.com/diffcatch/diffcatch/internal/lang/probe"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// deafLine takes any command.
type deafLine struct{ net.Conn }

func (deafLine) Write(data []byte) (int, error) { return io.Discard.Write(data) }

// FuzzSurveyEvents wants a survey to end on whatever a process says, and to credit no mutant that there is not.
func FuzzSurveyEvents(f *testing.F) {
	f.Add([]byte(`{"event":"started","key":"a#0"}` + "\n" + `{"event":"ended","test":{"key":"a#0"},"result":"failed","marks":[0,2,-1,99]}` + "\n" + `{"event":"done"}`))
	f.Add([]byte(`{"event":"migrated","marks":[2]}{"event":"ended","slowFixture":true}{"event":"ended","test":{"line":1.`))
	f.Fuzz(func(t *testing.T, said []byte) {
		w := &worker{Runner: &Runner{slots: probe.Table{{}, {}, {Executed: []string{"m"}}}}, box: &sandbox.Box{}}
		s := &survey{worker: w, process: &process{conn: deafLine{}, events: await.Decode[event](bytes.NewReader(said))}}
		defer await.Drain(s.process.events)
		s.Observe = func(seen lang.Observation) bool {
			if len(seen.Reach.Infected) > 0 {
				t.Errorf("%+v", seen)
			}
			return true
		}
		if err := s.advance(t.Context(), request{}); err != nil && !errors.Is(err, await.ErrExited) {
			t.Fatal(err)
		}
	})
}
