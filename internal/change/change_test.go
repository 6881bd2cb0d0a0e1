package change

import (
	"fmt"
	"os/exec"
	"slices"
	"testing"
)

// after runs a shell script in a new repository, in which `save` commits everything.
func after(t *testing.T, script string) Snapshot {
	dir := t.TempDir()
	cmd := exec.Command("sh", "-ec", "git init -q; save() { git add -A; git -c user.name=t -c user.email=t@example.invalid commit -qm t; }\n"+script)
	cmd.Dir, cmd.Env = dir, append(Environ(), "GIT_CONFIG_GLOBAL=/dev/null")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return snapshotOf(t, dir)
}

func snapshotOf(t *testing.T, dir string) Snapshot {
	repository, err := Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	snapshot, err := repository.WorkingTree(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return snapshot
}

func TestChangedLines(t *testing.T) {
	for _, c := range []struct{ name, script, want string }{
		{"no commit yet", "seq 2 >a.py; git add a.py; seq 2 >b.py; seq 2 >c.txt", "[{a.py {false [1 2]}} {b.py {true []}}]"},
		{"staged and unstaged", "seq 5 >a.py; save; seq 6 >a.py; git add a.py; seq 0 6 >a.py", "[{a.py {false [1 7]}}]"},
		{"nearby edits", `seq 4 >a.py; save; printf 'x\n2\ny\n4\n' >a.py`, "[{a.py {false [1 3]}}]"},
		{"only deletions", "seq 4 >a.py; seq 9 >b.py; save; seq 3 >a.py; rm b.py", "[]"},
		{"a plain move", "seq 30 >a.py; save; mv a.py b.py", "[]"},
		{"a move with an edit", "seq 30 >a.py; save; rm a.py; seq 31 >'b c.py'; echo x >new.py", "[{b c.py {false [31]}} {new.py {false [1]}}]"},
		{"new line ends", `seq 2 >a.py; save; printf '1\r\n2\r\n3\r\n' >a.py`, "[{a.py {false [3]}}]"},
		{"odd names", "echo 1 >'é\t\"*.py'; save; seq 2 >'é\t\"*.py'", "[{é\t\"*.py {false [2]}}]"},
		{"lines like a diff's", `echo 1 >a.py; save; printf '1\n++ b/x.py\n@@ -1 +9 @@' >a.py`, "[{a.py {false [2 3]}}]"},
		{"a new mode", "echo 1 >a.py; save; chmod +x a.py", "[]"},
		{"not the project's", "mkdir env out; touch env/pyvenv.cfg; echo out >.gitignore; echo 1 | tee env/a.py out/a.py", "[]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			snapshot := after(t, c.script)
			parent, err := snapshot.Parent(t.Context(), "HEAD")
			if err != nil {
				t.Fatal(err)
			}
			before := gitFiles(t, snapshot)
			files, err := snapshot.Since(t.Context(), parent, []string{".py"})
			if got := fmt.Sprint(files); err != nil || got != c.want {
				t.Errorf("got %s, %v; want %s", got, err, c.want)
			}
			files, _, err = snapshot.Compare(t.Context(), parent, []string{".py"}, func(string) bool { return true })
			if got := fmt.Sprint(files); err != nil || got != c.want {
				t.Errorf("Compare gives %s, %v; want %s", got, err, c.want)
			}
			if gitFiles(t, snapshot) != before {
				t.Error("something in .git was written")
			}
		})
	}
}

func gitFiles(t *testing.T, s Snapshot) string {
	out, err := exec.Command("find", s.GitDir, "-type", "f", "-exec", "cksum", "{}", "+").Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

func TestIgnoredFoldersAreListedOnce(t *testing.T) {
	snapshot := after(t, "mkdir -p src/cache logs .diffcatch; echo 'cache\n*.log' >.gitignore; touch src/a.py src/cache/b logs/c.log .diffcatch/d")
	if want := []string{"logs", "src/cache"}; !slices.Equal(snapshot.Extras, want) {
		t.Errorf("extras are %q, want %q", snapshot.Extras, want)
	}
	if want := []string{".gitignore", "src/a.py"}; !slices.Equal(snapshot.Files, want) {
		t.Errorf("files are %q, want %q", snapshot.Files, want)
	}
}

func TestUnder(t *testing.T) {
	s := Snapshot{Files: []string{"a.py", "a/b/c", "a/d", "a0", "ab/e"}}
	if got := s.Under("a"); !slices.Equal(got, s.Files[1:3]) || len(s.Under(".")) != 5 || len(s.Under("b")) > 0 {
		t.Errorf("got %q", got)
	}
}

func TestLikelyBase(t *testing.T) {
	const start = "git checkout -qb trunk; echo 1 >a; save; "
	for script, want := range map[string]string{
		"":    "",
		start: "",
		start + "echo 2 >a; save; git branch main":   "HEAD~1",
		start + "git branch master; echo 2 >a; save": "master",
		start + "git branch main/old; git update-ref refs/remotes/origin/dev HEAD; git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/dev; echo 2 >a; save": "origin/dev",
	} {
		if got := after(t, script).LikelyBase(t.Context()); got != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}
