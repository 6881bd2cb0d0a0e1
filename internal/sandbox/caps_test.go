package sandbox

import (
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestACommandDoesNotOutliveItsSupervisor(t *testing.T) {
	box, _ := newBox(t, "")
	p := must(box.Start(Command{Argv: []string{"sh", "-c", "sleep 60 & wait"}, Dir: box.Repo}))
	for len(children(p.PID)) == 0 {
		time.Sleep(time.Millisecond)
	}
	child := strconv.Itoa(children(p.PID)[0].pid)
	if err := p.supervisor.cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	p.Wait()
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		if state, _ := exec.Command("ps", "-o", "stat=", "-p", child).Output(); len(state) == 0 || strings.Contains(string(state), "Z") {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("its child is in the state %s", state)
		}
	}
}
