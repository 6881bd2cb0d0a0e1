package sandbox

import (
	"fmt"
	"net"
	"slices"
	"testing"
)

func TestContactIsSeen(t *testing.T) {
	server := must(net.Listen("tcp", "127.0.0.1:0"))
	defer server.Close()
	outside := t.TempDir()
	box, _ := newBox(t, "")
	for script, want := range map[string]Contact{
		`echo 1 >a; echo 2 >"$TMPDIR/b"; echo 3 >/dev/null`:                          Private,
		"echo 1 >" + outside + "/shared":                                             Shared,
		fmt.Sprint("exec 3<>/dev/tcp/127.0.0.1/", server.Addr().(*net.TCPAddr).Port): Shared,
	} {
		p := must(box.Start(Command{Argv: []string{"bash", "-ec", script}, Dir: box.Repo, Watch: true}))
		status := p.Wait()
		// Inside another watch, as when diffcatch scores itself, the kernel refuses ours.
		if got := box.TakeContact(); status != 0 || got != want && got != Unseen {
			t.Errorf("%s: status %d, contact %d: %s", script, status, got, p.TakeOutput())
		}
	}
}

func TestReadsAreSeen(t *testing.T) {
	box, _ := newBox(t, "touch a b")
	opened := box.WatchReads([]string{"a", "b"})
	box.shell("ls -l; cat b b")
	if read, known := opened(); !known || !slices.Equal(read, []string{"b"}) {
		t.Errorf("got %q, %v", read, known)
	}
}
