package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/change"
)

func TestMain(m *testing.M) {
	RunHelper()
	runClient()
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newBox copies a repository that a shell script has filled. It also returns the repository's root.
func newBox(t *testing.T, script string) (*Box, string) { return newBoxUnder(t, Policy{}, script) }

func newBoxUnder(t testing.TB, policy Policy, script string) (*Box, string) {
	cmd := exec.Command("sh", "-ec", "git init -q; "+script)
	cmd.Dir, cmd.Env = t.TempDir(), change.Environ()
	must(cmd.Output())
	snapshot := must(must(change.Open(t.Context(), cmd.Dir)).WorkingTree(t.Context()))
	scratch := must(Open(snapshot, policy))
	box := must(scratch.NewBox())
	t.Cleanup(func() {
		box.Close()
		if err := scratch.Close(); err != nil {
			t.Error(err)
		}
	})
	return box, snapshot.Root
}

func (b *Box) shell(script string) (output string, status int) {
	p := must(b.Start(Command{Argv: []string{"sh", "-ec", script}, Dir: b.Repo}))
	status = p.Wait()
	return p.TakeOutput(), status
}

func TestRestoreUndoesAnything(t *testing.T) {
	box, _ := newBox(t, "mkdir -p a/b c; echo 1 >a/b/x; echo 2 >y; echo 3 >c/z; ln -s y link")
	const listing = `cd "$TMPDIR/.."; find . -type f -exec cksum {} + | sort; find . -type l -exec readlink {} +; find . -perm -200 | sort`
	box.shell(`echo kept >"$TMPDIR/note"; echo 4 >>y`)
	checkpoint := must(box.Checkpoint())
	want, _ := box.shell(listing)
	for _, damage := range []string{
		"rm -r a", "echo 9 >a/b/x", "rm y; mkdir y", "rm -r c; ln -s a c", "ln -sf c link", "mkdir -p new/deep; chmod 500 new a; chmod 400 y",
		`rm "$TMPDIR/note"`, "mv a/b/x c/",
	} {
		if out, status := box.shell(damage); status != 0 {
			t.Fatalf("%s: %s", damage, out)
		}
		if err := box.Restore(checkpoint, nil); err != nil {
			t.Fatalf("%s: %v", damage, err)
		}
		if got, _ := box.shell(listing); got != want {
			t.Errorf("after %s:\n%s\nwant:\n%s", damage, got, want)
		}
	}
}

func TestRestoreEmptiesTheTempFolder(t *testing.T) {
	box, _ := newBox(t, "")
	box.shell(`mkdir -p "$TMPDIR/a/b"; touch "$TMPDIR/c"`)
	if err := box.Restore(box.Pristine, nil); err != nil || len(must(os.ReadDir(box.Temp))) > 0 {
		t.Errorf("%v: %v", err, must(os.ReadDir(box.Temp)))
	}
}

func TestEachContentGetsItsOwnTime(t *testing.T) {
	box, _ := newBox(t, "echo 1 >a.py")
	var seconds []int64
	for _, content := range []string{"2\n", "3\n", "2\n"} {
		if err := box.Restore(box.Pristine, map[string][]byte{"a.py": []byte(content)}); err != nil {
			t.Fatal(err)
		}
		seconds = append(seconds, must(os.Stat(filepath.Join(box.Repo, "a.py"))).ModTime().Unix())
	}
	if seconds[0] == seconds[1] || seconds[0] != seconds[2] {
		t.Errorf("times are %v", seconds)
	}
}

func TestLinksInTheCopyDoNotLeadToTheOriginal(t *testing.T) {
	box, root := newBox(t, `echo 1 >a; ln -s "$(pwd -P)/a" absolute; mkdir env; touch env/pyvenv.cfg`)
	if out, status := box.shell("echo 2 >absolute; cat a; ! touch env/new"); status != 0 || !strings.HasPrefix(out, "2") {
		t.Errorf("status %d: %s", status, out)
	}
	if content := must(os.ReadFile(filepath.Join(root, "a"))); string(content) != "1\n" {
		t.Errorf("the original holds %q", content)
	}
}

func TestWritablePathsLeaveOutTheRepositoryAndLinksToIt(t *testing.T) {
	dir := must(filepath.EvalSymlinks(t.TempDir()))
	must(exec.Command("sh", "-c", `cd "$0"; mkdir -p a/repo a/beside b; ln -s a/repo link`, dir).Output())
	if got, want := without(dir, []string{dir + "/a/repo"}), []string{dir + "/a/beside", dir + "/b"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestInputIsEmptyAndOutputBounded(t *testing.T) {
	box, _ := newBox(t, "")
	out, status := box.shell("cat; seq 200000; exit 7")
	if status != 7 || len(out) > tailBytes || !strings.HasSuffix(out, "200000") {
		t.Errorf("status %d, %d bytes", status, len(out))
	}
}

func TestTwoRunsGetTwoFolders(t *testing.T) {
	first, _ := newBox(t, "")
	second, _ := newBox(t, "")
	if first.scratch.dir == second.scratch.dir || first.Name == second.Name {
		t.Errorf("both are %s", first.dir)
	}
}

func TestAStopEndsOnlyItsOwnCommand(t *testing.T) {
	box, _ := newBox(t, "")
	first := must(box.Start(Command{Argv: []string{"sh", "-c", "sleep 600 & sleep 600"}, Dir: box.Repo}))
	first.Stop()
	second := must(box.Start(Command{Argv: []string{"sh", "-c", "sleep 0.05; exit 3"}, Dir: box.Repo}))
	first.Stop()
	if first.Wait() != 137 || second.Wait() != 3 || first.supervisor != second.supervisor {
		t.Errorf("the statuses are %d and %d", first.Wait(), second.Wait())
	}
}

func TestWorkspacePackagesLeadIntoTheCopy(t *testing.T) {
	box, _ := newBox(t, `mkdir -p lib node_modules/@scope node_modules/other; echo 1 >lib/a; echo 2 >node_modules/other/b
		ln -s ../../lib node_modules/@scope/lib`)
	if out, status := box.shell("echo 3 >lib/a; mkdir node_modules/.cache; cat node_modules/@scope/lib/a node_modules/other/b"); out != "3\n2" {
		t.Errorf("status %d: %s", status, out)
	}
}
