package change

import (
	"fmt"
	"path"
	"testing"
)

func TestRevisions(t *testing.T) {
	for _, c := range []struct{ name, script, want string }{
		{"no commit yet", "echo 1 >a.py; git add a.py; echo 2 >b.py; echo 3 >c.bin", `[{"a.py" "" "1\n"} {"b.py" "" "2\n"}]`},
		{"edited, deleted and moved", "echo 1 >a.txt; echo 2 >b.py; echo 3 >c.py; save; echo 4 >a.txt; rm b.py; git mv c.py 'é d.py'",
			`[{"a.txt" "1\n" "4\n"} {"b.py" "2\n" ""} {"c.py" "3\n" ""} {"é d.py" "" "3\n"}]`},
		{"the same content twice", "echo 1 | tee a.py b.py; save; rm a.py b.py", `[{"a.py" "1\n" ""} {"b.py" "1\n" ""}]`},
		{"taken out of the index only", "echo 1 >a.py; save; git rm -q --cached a.py", `[]`},
		{"new line ends, mode and time", `echo 1 | tee a.py b.py; save; printf '1\r\n' >a.py; chmod +x b.py`, `[]`},
		{"a link", "echo 1 >a.py; ln -s a.py b.py; save; ln -sf c.py b.py", `[]`},
	} {
		t.Run(c.name, func(t *testing.T) {
			snapshot := after(t, c.script)
			parent, err := snapshot.Parent(t.Context(), "HEAD")
			if err != nil {
				t.Fatal(err)
			}
			revisions, err := snapshot.Revisions(t.Context(), parent, func(name string) bool { return path.Ext(name) == ".py" })
			if got := fmt.Sprintf("%q", revisions); err != nil || got != c.want {
				t.Errorf("got %s, %v; want %s", got, err, c.want)
			}
			if IsEmptyTree(parent) != (c.name == "no commit yet") {
				t.Errorf("IsEmptyTree is wrong about %s", parent)
			}
		})
	}
}
