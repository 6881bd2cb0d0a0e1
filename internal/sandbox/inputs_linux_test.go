package sandbox

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/diffcatch/diffcatch/internal/cache"
)

func TestInputsNoticeEveryChangeToWhatWasUsed(t *testing.T) {
	for name, c := range map[string]struct {
		use, change string
		matters     bool
	}{
		"a file that was read":               {"cat data/a", "echo 2 >data/a", true},
		"one named from another folder":      {"cd data; cat a", "echo 2 >data/a", true},
		"one that was not read":              {"cat data/a", "echo 2 >data/b", false},
		"one that was missing":               {"test ! -e data/c", "touch data/c", true},
		"a folder that was listed":           {"ls data", "touch data/c", true},
		"a folder that was only asked for":   {"test -d data", "touch data/c", false},
		"a file outside the repository":      {"cat $OUTSIDE/x", "echo 2 >$OUTSIDE/x", true},
		"one behind a link":                  {"cat link", "echo 2 >$OUTSIDE/x", true},
		"a program that was run":             {"$OUTSIDE/bin/tool /dev/null", "cp /bin/sh $OUTSIDE/bin/tool", true},
		"a program that comes onto PATH":     {"true", "touch $OUTSIDE/bin/other", true},
		"git's own files":                    {"cat .git/HEAD", "git symbolic-ref HEAD refs/heads/other", true},
		"a socket that was missing":          {`python3 -c 'import os, socket; socket.socket(socket.AF_UNIX).connect_ex(os.environ["OUTSIDE"] + "/s")'`, "touch $OUTSIDE/s", true},
		"a package in Poetry's cache":        {"cat $XDG_CACHE_HOME/pypoetry/x", "echo 2 >$XDG_CACHE_HOME/pypoetry/x", true},
		"a folder above the repository":      {"ls $(dirname $ROOT)", "touch ../other", false},
		"a file that the test made itself":   {"echo 1 >new; cat new; echo 1 >$TMPDIR/x; cat $TMPDIR/x", "true", false},
		"bytecode, which follows its source": {"cat __pycache__/a.pyc", "echo 2 >__pycache__/a.pyc", false},
	} {
		t.Run(name, func(t *testing.T) {
			outside, inputs := must(os.MkdirTemp("", "outside")), &Inputs{} // A socket needs a short path.
			t.Cleanup(func() { _ = os.RemoveAll(outside) })
			t.Setenv("OUTSIDE", outside)
			t.Setenv("XDG_CACHE_HOME", outside)
			t.Setenv("PATH", outside+"/bin:"+os.Getenv("PATH"))
			box, root := newBoxUnder(t, Policy{Inputs: inputs}, `mkdir data __pycache__ $OUTSIDE/bin $OUTSIDE/pypoetry; cp /bin/cat $OUTSIDE/bin/tool
				for file in data/a data/b __pycache__/a.pyc $OUTSIDE/x $OUTSIDE/pypoetry/x; do echo 1 >$file; done; ln -s $OUTSIDE/x link; sleep 0.02`)
			t.Setenv("ROOT", root)
			if output, status := box.shell(c.use); status != 0 {
				t.Fatal(output)
			}
			all, complete := inputs.All()
			isStale := func(input cache.Input) bool { return !input.Holds() }
			if !complete || slices.ContainsFunc(all, isStale) {
				t.Fatalf("before the change: complete is %t, in %v", complete, all)
			}
			change := exec.Command("sh", "-ec", c.change)
			change.Dir = root
			must(change.Output())
			if got := slices.ContainsFunc(all, isStale); got != c.matters {
				t.Errorf("the change was noticed: %t", got)
			}
		})
	}
}

func TestInputsAreUnknownOnceAnothersServerIsUsed(t *testing.T) {
	server := must(net.Listen("tcp", "127.0.0.1:0"))
	defer server.Close()
	inputs := &Inputs{}
	box, _ := newBoxUnder(t, Policy{Inputs: inputs}, "touch a")
	free := must(net.Listen("tcp", "127.0.0.1:0"))
	must(0, free.Close())
	client := fmt.Sprintf(`python3 -c 'import socket; own, fixed = (socket.create_server(("127.0.0.1", port)) for port in (0, %d))
socket.create_connection(%%s)'`, free.Addr().(*net.TCPAddr).Port)
	for _, c := range []struct {
		address  string
		complete bool
	}{{"own.getsockname()", true}, {"fixed.getsockname()", true}, {fmt.Sprintf(`("127.0.0.1", %d)`, server.Addr().(*net.TCPAddr).Port), false}} {
		if output, status := box.shell(fmt.Sprintf(client, c.address)); status != 0 {
			t.Fatal(output)
		}
		if _, complete := inputs.All(); complete != c.complete {
			t.Errorf("after connecting to %s, complete is %t", c.address, complete)
		}
	}
}

func TestDependAddsWhatNoCommandReads(t *testing.T) {
	inputs, file := &Inputs{}, filepath.Join(t.TempDir(), "settings")
	box, _ := newBoxUnder(t, Policy{Inputs: inputs}, "touch a")
	box.Depend(file)
	if all, _ := inputs.All(); !slices.Equal(all, []cache.Input{{Path: file}}) {
		t.Errorf("got %v", all)
	}
}

// BenchmarkWatchedLookup is the cost to a test of asking about one file.
func BenchmarkWatchedLookup(b *testing.B) {
	box, _ := newBoxUnder(b, Policy{Inputs: &Inputs{}}, "touch a")
	b.ResetTimer()
	box.shell(fmt.Sprintf(`n=%d; while [ -e "$PWD/a" ] && [ $n -gt 0 ]; do n=$((n - 1)); done`, b.N))
}
