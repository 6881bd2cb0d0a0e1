package sandbox

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/diffcatch/diffcatch/internal/change"
)

// inventory has a line for each entry under a folder, with all that a test could learn of it.
func inventory(folder string) string {
	var lines []string
	_ = filepath.WalkDir(folder, func(path string, at fs.DirEntry, err error) error {
		info := must(at.Info())
		line := fmt.Sprint(path[len(folder):], " ", info.Mode(), " ", err)
		if target, err := os.Readlink(path); err == nil {
			line += strings.Replace(target, folder, "", 1)
		} else if info.Mode().IsRegular() {
			line += fmt.Sprintf("%q %d", must(os.ReadFile(path)), info.ModTime().UnixNano())
		}
		lines = append(lines, line)
		return nil
	})
	return strings.Join(lines, "\n")
}

// damage does one thing that a test might, to a few names that are in use and a few that are not.
func damage(random *rand.Rand, root, elsewhere string) {
	somewhere := func() string {
		path := root
		for range 1 + random.IntN(3) {
			if info, err := os.Lstat(path); err == nil && !info.IsDir() {
				break
			}
			path += "/" + string("abc"[random.IntN(3)])
		}
		return path
	}
	path := somewhere()
	info, err := os.Lstat(path)
	isLink := err == nil && info.Mode().Type() == fs.ModeSymlink
	switch kind := random.IntN(7); {
	case kind == 0 || isLink:
		_ = os.RemoveAll(path)
	case kind == 1:
		_ = os.MkdirAll(path, 0o755)
	case kind == 2:
		_ = os.Rename(path, somewhere())
	case kind == 3:
		_, _ = os.RemoveAll(path), os.Symlink(elsewhere, path)
	case kind == 4:
		_ = os.Chmod(path, 0o750)
	default:
		_ = os.WriteFile(path, []byte(strings.Repeat("x", 1+random.IntN(500))), 0o644)
	}
}

const smallTree = `mkdir -p a/a a/b b/c; for f in a/a/a a/a/b a/b/c a/c b/c/a b/b c; do echo $f >$f; done; ln -s "$(pwd -P)/c" b/a`

func TestAnyCheckpointComesBackAfterAnyDamage(t *testing.T) {
	for _, kind := range []string{"small", "large", "unwatched"} {
		box, root := newBox(t, smallTree)
		if box.large = kind != "small"; kind == "unwatched" {
			box.watcher.close()
		}
		original, random := inventory(root), rand.New(rand.NewPCG(1, 2))
		checkpoints, wants := []*Checkpoint{box.Pristine}, []string{inventory(box.tree)}
		for round := range 300 {
			for range random.IntN(5) {
				damage(random, []string{box.Repo, box.Repo, box.Temp}[random.IntN(3)], root)
			}
			if random.IntN(4) == 0 {
				checkpoints, wants = append(checkpoints, must(box.Checkpoint())), append(wants, inventory(box.tree))
				continue
			}
			i := random.IntN(len(checkpoints)) * random.IntN(2)
			if err := box.Restore(checkpoints[i], nil); err != nil || inventory(box.tree) != wants[i] {
				t.Fatalf("%s, round %d: %v\n%s\nwant:\n%s", kind, round, err, inventory(box.tree), wants[i])
			}
		}
		if inventory(root) != original {
			t.Errorf("%s: the working tree was written to", kind)
		}
	}
}

func TestAFolderThatWasMovedAwayIsForgotten(t *testing.T) {
	box, root := newBox(t, smallTree)
	box.large = true
	box.shell("mv a " + box.Private + "; ln -s " + root + "/a a")
	checkpoint, want := must(box.Checkpoint()), inventory(root)
	box.shell("echo 1 >" + box.Private + "/a/c")
	if err := box.Restore(checkpoint, nil); err != nil || inventory(root) != want {
		t.Errorf("%v; the working tree has:\n%s", err, inventory(root))
	}
}

func TestAFloodOfEventsLosesNone(t *testing.T) {
	box, _ := newBox(t, smallTree)
	box.large = true
	want := inventory(box.tree)
	for i := range 17_000 {
		_ = os.Chmod(filepath.Join(box.Repo, "a/a", []string{"a", "b"}[i%2]), 0o600)
	}
	_ = os.Remove(filepath.Join(box.Repo, "b/b"))
	if err := box.Restore(box.Pristine, nil); err != nil || inventory(box.tree) != want {
		t.Errorf("%v\n%s", err, inventory(box.tree))
	}
}

func TestATrackedFolderThatBecameALinkIsNotWrittenThrough(t *testing.T) {
	outside := t.TempDir()
	box, _ := newBox(t, "mkdir a; echo 1 >a/x; git add a; mv a/x "+outside+"; rmdir a; ln -s "+outside+" a")
	if content := must(os.ReadFile(filepath.Join(box.Repo, "a/x"))); string(content) != "1\n" {
		t.Errorf("the file holds %q", content)
	}
}

func TestOnlySmallIgnoredFoldersAreCopied(t *testing.T) {
	box, _ := newBox(t, `printf 'small\nflat\ndeep\n' >.gitignore; mkdir -p small flat deep/1 deep/2
		(cd small; touch $(seq 499)); (cd flat; touch $(seq 500)); (cd deep/1; touch $(seq 250)); (cd deep/2; touch $(seq 250))`)
	for name, copied := range map[string]bool{"small": true, "flat": false, "deep": false} {
		if must(os.Lstat(filepath.Join(box.Repo, name))).IsDir() != copied {
			t.Errorf("%s: copied should be %t", name, copied)
		}
	}
}

// largeRepository has its own shelf. Its files are mostly empty, and shell runs a script in it.
func largeRepository(t testing.TB, files int) (shell func(string) change.Snapshot) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	dir := t.TempDir()
	shell = func(script string) change.Snapshot {
		cmd := exec.Command("sh", "-ec", script)
		cmd.Dir, cmd.Env = dir, change.Environ()
		must(cmd.Output())
		return must(must(change.Open(t.Context(), dir)).WorkingTree(t.Context()))
	}
	for i := range files {
		folder := fmt.Sprintf("%s/bulk/%d/%d", dir, i/1000, i/10%100)
		_, _ = os.MkdirAll(folder, 0o755), os.WriteFile(fmt.Sprint(folder, "/", i), nil, 0o644)
	}
	shell("git init -q")
	return shell
}

// withBox lends a box whose files count as settled.
func withBox(snapshot change.Snapshot, policy Policy, use func(*Box)) {
	scratch := must(Open(snapshot, policy))
	scratch.layouts.of(snapshot).begun = time.Now().Add(settling)
	box := must(scratch.NewBox())
	use(box)
	box.Close()
	must(0, scratch.Close())
}

func TestAKeptCopyIsAsGoodAsNew(t *testing.T) {
	shell := largeRepository(t, largeCopy)
	snapshot := shell(smallTree + `; mkdir one two node_modules links; ln -s x links/l; touch node_modules/old; echo 1 >one/x; echo 2 >two/x; echo 3 >y; echo 4 >z; touch -r y one/x two/x z`)
	untouched := func(b *Box) int64 { return must(describe(b.Repo + "/bulk/0/0/0")).changed }
	var made int64
	withBox(snapshot, Policy{}, func(b *Box) {
		made = untouched(b)
		must(0, b.Restore(b.Pristine, map[string][]byte{"c": []byte("a mutant")}))
		if out, status := b.shell("echo 5 >z; touch -r y z; mkdir a/__pycache__; touch a/__pycache__/c.pyc node_modules/new; rm a/c"); status != 0 {
			t.Fatal(out)
		}
	})
	// The first of these alter no size or time, and the last no content.
	snapshot = shell("mv one three; mv two one; echo 6 >y; touch -r z y; rm -r b; echo new >b; ln -sf y links/l; rm bulk/1/1/1010; touch -t 202001010000 a/b/c; chmod +x a/b/c")
	var want string
	withBox(snapshot, Policy{Afresh: true}, func(b *Box) { want = inventory(b.tree) })
	withBox(snapshot, Policy{}, func(b *Box) {
		if !b.seals.renew(b.listingOf(b.Pristine.root.at(b.nameOf("bulk"))), must(describe(b.Repo+"/bulk"))) {
			t.Error("a folder that is as it was has no seal")
		}
		if untouched(b) != made || len(b.scratch.shelf.copies()) > 0 {
			t.Error("the copy was not taken from the shelf")
		}
		if got := strings.Split(inventory(b.tree), "\n"); strings.Join(got, "\n") != want {
			t.Errorf("it differs in %q", slices.DeleteFunc(got, func(line string) bool { return strings.Contains(want, line+"\n") }))
		}
	})
}

func TestAFileThatWasOnlyJustWrittenGetsNoSeal(t *testing.T) {
	_, root := newBox(t, "echo 1 >a")
	s := &seals{settled: time.Now().Add(-time.Hour).UnixNano()}
	if s.add(must(describe(root+"/a")), root+"/a"); len(s.made) > 0 {
		t.Error("it has one")
	}
}

func TestTheShelfKeepsTheNewestThatFit(t *testing.T) {
	s, bin := &shelf{dir: t.TempDir()}, t.TempDir()
	most := fmt.Sprint(s.room() * 2 / 3)
	for name, age := range map[string]time.Duration{"k-a-" + most: 0, "k-b-1": time.Hour, "k-c-" + most: 2 * time.Hour, "notes": 2 * shelfLife} {
		path := filepath.Join(s.dir, name)
		_, _ = os.Mkdir(path, 0o700), os.Chtimes(path, time.Time{}, time.Now().Add(-age))
	}
	s.thin(bin)
	_ = os.Chtimes(filepath.Join(s.dir, "k-b-1"), time.Time{}, time.Now().Add(-2*shelfLife))
	s.thin(bin)
	if left := slices.Sorted(slices.Values(must(list(s.dir, 0)))); !slices.Equal(left, []string{"k-a-" + most, "notes"}) {
		t.Errorf("it has %q", left)
	}
}

func TestNoFolderIsClaimedForNothing(t *testing.T) {
	scratch := must(Open(change.Snapshot{}, Policy{}))
	must(scratch.Edited(nil))
	if scratch.dir != "" || scratch.Close() != nil {
		t.Errorf("it has claimed %q", scratch.dir)
	}
}

func BenchmarkCopy(b *testing.B) {
	for _, files := range []int{5000, 50_000} {
		snapshot := largeRepository(b, files)("")
		for _, policy := range []Policy{{Afresh: true}, {}} {
			withBox(snapshot, policy, func(*Box) {})
			b.Run(fmt.Sprintf("files=%d/afresh=%t", files, policy.Afresh), func(b *testing.B) {
				for b.Loop() {
					withBox(snapshot, policy, func(*Box) {})
				}
			})
		}
		withBox(snapshot, Policy{}, func(box *Box) {
			b.Run(fmt.Sprintf("files=%d/restore", files), func(b *testing.B) {
				for b.Loop() {
					_ = os.WriteFile(box.Repo+"/bulk/0/0/0", []byte("written"), 0o644)
					must(0, box.Restore(box.Pristine, nil))
				}
			})
		})
	}
}
