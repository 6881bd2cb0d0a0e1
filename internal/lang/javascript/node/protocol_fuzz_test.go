package node

import (
	"bytes"
	"testing"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/await"
	"github.com/diffcatch/diffcatch/internal/lang/isolated"
	"github.com/diffcatch/diffcatch/internal/lang/probe"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// FuzzRunEvents wants a run to end on whatever a host says, and to credit no mutant that there is not.
func FuzzRunEvents(f *testing.F) {
	f.Add([]byte(`{"event":"begun"}{"event":"started","place":1}{"event":"ended","place":1,"result":"failed","message":"\u001b[1mno","marks":[0,-1,9]}`))
	f.Add([]byte(`{"event":"finished","marks":[0],"bypassed":[0],"digests":{"0":"a"},"failure":"no"}`))
	f.Add([]byte(`{"event":"finished","bypassed":[-1,1],"digests":{"7":"a"}}`))
	f.Fuzz(func(t *testing.T, said []byte) {
		events := make(chan event, len(said)+1)
		for e := range await.Decode[event](bytes.NewReader(said)) {
			events <- e
		}
		events <- event{Event: "finished"}
		d := &driver{runner: &runner{targets: lang.Targets{{Path: "a.js"}}, slots: probe.Table{{Executed: []string{"m"}}}}, box: &sandbox.Box{}}
		x := &execution{Run: &isolated.Run{Probes: true}, driver: d, group: &group{suite: &suite{}}}
		h := &host{Process: &sandbox.Process{}, events: events, made: map[string][]byte{}}
		finished, err := x.follow(t.Context(), h)
		if x.summarize(finished); err != nil || x.loadedOldCode(h, finished) || len(x.summary.Reach.Infected) > 0 {
			t.Fatalf("%+v: %v", x.summary, err)
		}
	})
}
