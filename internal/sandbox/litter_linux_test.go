package sandbox

import (
	"path/filepath"
	"testing"
)

func TestChangesBeyondTheSuitesAreNoted(t *testing.T) {
	if underWatch(t) {
		t.Skip("seccomp cannot watch here")
	}
	const project = "mkdir src data; touch src/a data/mine; echo data >.gitignore"
	policy, outside := Policy{Network: &Network{}}, realPath(t.TempDir())
	suite, _ := newBoxUnder(t, policy, project)
	suite.shell("touch app-17.log src/made data/upload")
	guarded, _ := newBoxUnder(t, policy.Guarded(), project)
	for script, want := range map[string]string{
		`cd "$TMPDIR"; mkdir -p a/b; touch a/b/c; mv a d; rm -r d; echo >/dev/null`: "",
		"touch app-2048.log src/made data/another; mkdir -p src src/__pycache__":    "",

		"touch 0": "0", "echo >src/a": "src/a", "rm -r src": "src", "rm data/mine": "data/mine", "mkdir new": "new", "chmod 600 src/a": "src/a",
		`mv src/a "$TMPDIR"`: "src/a", `ln -s "$PWD/src/a" "$TMPDIR/l"; echo >"$TMPDIR/l"`: "src/a", `rmdir "$TMPDIR"`: "the temp folder",
		"rmdir " + outside: outside, "echo >" + outside + "/x": filepath.Join(outside, "x"),
	} {
		guarded.shell(script)
		if got := guarded.TakeWritten(); got != want {
			t.Errorf("%s: noted %q", script, got)
		}
		if err := guarded.Restore(guarded.Pristine, nil); err != nil {
			t.Fatal(err)
		}
	}
}
