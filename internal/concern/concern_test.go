package concern

import (
	"fmt"
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/python"
	"github.com/diffcatch/diffcatch/internal/score"
)

const source = `OLD = 1
def pay(user, cents):
    """Pays."""
    check(user)
    send(cents)
    check(user)
    rmtree(user.folder)
    cents = 0  # diffcatch: ignore
    return cents`

func requestOn(t *testing.T, source string) *request {
	project := lang.Project{Root: "."}
	project.Snapshot.Root = t.TempDir()
	file := change.File{Path: "pay.py", Lines: change.Lines{Numbers: []int{2, 3, 4, 5, 6, 7, 8, 9}}}
	return &request{plan: &score.Plan{Codebase: python.Language{}.Open(project)}, file: lang.Changed{File: file, Source: []byte(source)}, first: 1, last: 9}
}

func edit(line int, old, edited string) string {
	return fmt.Sprintf("**BUG at line %d:** why\n<<<<<<<\n%s=======\n%s>>>>>>>\n", line, old, edited)
}

func TestEditsBecomeMutantsHoweverTheFileIsSaved(t *testing.T) {
	for reply, want := range map[string]string{
		edit(5, "send(cents)\n", "send(cents * 2)\n"):              `5 pay ")" " * 2)" `,
		edit(7, "    check(user)\n", "    check(None)\n"):          `6 pay "user" "None" `,
		edit(4, "    check(user)\n", ""):                           `4 pay "    check(user)\n" "" `,
		edit(5, "send(cents)\n", "if cents:\n    send(cents)\n"):   `5 pay "send" "if cents:\n        send" `,
		edit(9, "return cents\n", "return -cents\n"):               `9 pay "cents" "-cents" `,
		edit(7, "rmtree(user.folder)\n", "rmtree(user.home)\n"):    `7 pay "folder" "home" destructive call`,
		edit(8, "cents = 0  # diffcatch: ignore\n", "cents = 1\n"): `8 pay "0  # diffcatch: ignore" "1" ignore comment`,
		edit(1, "OLD = 1\n", "OLD = 2\n"):                          "Edit 1 cannot be used: it is not in a changed line.\n",
		edit(5, "post(cents)\n", "pass\n"):                         "Edit 1 cannot be used: its first part is not whole lines of the code.\n",
		edit(5, "send(cents)\n", "send(cents)\n"):                  "Edit 1 cannot be used: it changes only comments or layout.\n",
		edit(5, "send(cents)\n", "send( cents )  # Bug.\n"):        "Edit 1 cannot be used: it changes only comments or layout.\n",
		edit(3, "\"\"\"Pays.\"\"\"\n", "\"\"\"Steals.\"\"\"\n"):    "Edit 1 cannot be used: it changes only comments or layout.\n",
		"<<<<<<<\nsend(cents)\n=======\nsend(":                     "That reply has no edit.\n",
	} {
		for _, saved := range []string{source, "\ufeff" + strings.ReplaceAll(source, "\n", "\r\n")} {
			r := requestOn(t, saved)
			got := r.read(reply)
			for _, w := range r.written {
				mutated := string(w.Apply(r.file.Source))
				if saved[w.Start:w.End] != w.Original || w.description != "why" || saved != source && strings.Count(mutated, "\n") != strings.Count(mutated, "\r\n") {
					t.Errorf("%q gave %+v", reply, w)
				}
				got += strings.ReplaceAll(fmt.Sprintf("%d %s %q %q %s", w.Line, w.Symbol, w.Original, w.Replacement, w.Ignored), `\r`, "")
			}
			if got != want {
				t.Errorf("%q gave %q, want %q", reply, got, want)
			}
		}
	}
}

func TestMutantsAreInOrderWithTheirOwnIDsAndNoRepeats(t *testing.T) {
	r := requestOn(t, source)
	r.read(edit(6, "check(user)\n", "pass\n") + edit(4, "check(user)\n", "pass\n") + edit(4, "check(user)\nsend(cents)\n", "pass\nsend(cents)\n"))
	bugs := r.addToPlan()
	if m := r.plan.Mutants; len(m) != 2 || r.plan.Found != 2 || m[0].Line != 4 || m[0].ID == m[1].ID || bugs[0].ID != m[1].ID {
		t.Errorf("got %+v and %+v", m, bugs)
	}
}

func TestStretchesHoldEachChangedLineWithinTheRoom(t *testing.T) {
	file := lang.Changed{Source: []byte(strings.Repeat("123456789\n", 1000))}
	for _, c := range []struct {
		lines change.Lines
		room  int
		want  string
	}{
		{change.Lines{Numbers: []int{500}}, 10_000, "[[1 1000]]"},
		{change.Lines{Numbers: []int{100, 110, 900}}, 2000, "[[70 141] [870 931]]"},
		{change.Lines{All: true}, 60_000, "[[1 200] [171 400] [371 600] [571 800] [771 1000]]"},
	} {
		if file.Lines = c.lines; fmt.Sprint(stretches(file, c.room)) != c.want {
			t.Errorf("%v in %d gave %v", c.lines, c.room, stretches(file, c.room))
		}
	}
}
