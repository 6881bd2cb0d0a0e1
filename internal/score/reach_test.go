package score

import (
	"testing"

	"github.com/diffcatch/diffcatch/internal/lang"
)

func TestWhetherAFailingTestReachesTheChange(t *testing.T) {
	snapshot := writeFiles(t, lang.Sources{
		"names_test.sim": []byte("assert(Cart.MAX_2==3)"), "other_test.sim": []byte("MAX_20 xMAX_2 _MAX_2 Cart"), "g_test.sim": []byte("MAX_2"),
	})
	for _, c := range []struct{ name, suite, test, want string }{
		{"it runs changed code", "other.one: executes a", "other.one", "true"},
		{"it is the group of a test that does", "h/one: executes a", "h/", "true"},
		{"it names a constant that the import sets", "load: executes a", "names.one", "true"},
		{"it has only longer names", "load: executes a", "other.one", "false"},
		{"it names what only another test runs", "one: executes a", "names.one", "false"},
		{"it names one that its group's loading sets", "g/: executes a b", "g/one", "true"},
		{"but only another group's does", "h/: executes a", "g/one", "false"},
	} {
		onRig(t, c.name, func(g *rig) {
			g.plant("mutant a: in shop.Cart.MAX_2\nmutant b: in unnamed")
			g.plan.Project.Snapshot = snapshot
			g.saw(c.suite)
			g.expect("reaches", g.reachCheck()(g.named(c.test)), c.want)
		})
	}
}

func TestWhetherAMessagePointsIntoAChangedFile(t *testing.T) {
	r := newRun(&Plan{Project: lang.Project{Root: "app"}, Sources: lang.Sources{"app/src/cart+.py": nil, "app/caf\xe9.py": nil}}, Options{})
	for message, want := range map[string]string{
		"src/cart+.py:3: in total":             "true",
		"boom\nsrc/cart+.py:3":                 "true",
		"at total (src/cart+.py:3:9)":          "true",
		`File "/tmp/app/src/cart+.py", line 3`: "true",
		"caf.py:3":                             "true",
		"vendor/src/cart+.py:3":                "false",
		"cannot open src/cart+.py: no file":    "false",
		"src/cart+.py, and src/cartt.py:3":     "false",
	} {
		expect(t, message, r.failsInChange(&test{message: message}), want)
	}
}
