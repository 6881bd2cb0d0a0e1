package replay

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/value"
)

type flatLayout struct{}

func (flatLayout) IsTest(path string) bool              { return strings.HasPrefix(path, "test_") }
func (flatLayout) TestFileFor(test, source string) bool { return test == "test_"+source }

const host = `import datetime as dt
import json
from unittest import TestCase

import shop

RATE = 2
UNUSED = json.dumps(1)


class CartTests(TestCase):
    def setUp(self):
        self.cart = shop.Cart(RATE)

    def spare(self):
        pass

    def test_total(self):
        self.assertTrue(self.cart.open('now'))
        with shop.sale(10):
            self.cart.add('tea', 0x10)
            self.assertEqual(self.cart.total(), 16)
        self.cart.close()
`

func theatreOf(t *testing.T, source string) *Theatre {
	root := t.TempDir()
	for name, content := range map[string]string{"test_shop.py": source, "shop.py": "", "test_shop_gaps.py": ""} {
		if err := os.WriteFile(filepath.Join(root, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	project := lang.Project{Root: ".", Snapshot: change.Snapshot{Repository: change.Repository{Root: root}, Files: []string{"shop.py", "test_shop.py"}}}
	return NewTheatre(project, Habits{Layout: flatLayout{}}, nil, []lang.Test{{File: "test_shop.py"}})
}

func TestAFileFollowsItsNeighbourAndTakesOnlyWhatItNeeds(t *testing.T) {
	const want = `import datetime as dt
from unittest import TestCase

import shop

RATE = 2


class CartTests(TestCase):
    def setUp(self):
        self.cart = shop.Cart(RATE)

    def test_total_is_3(self):
        with shop.sale(10):
            self.cart.add("it's", 0x10)
            self.assertEqual(self.cart.total(), 3)


def test_due():
    assert shop.due(dt.date(3), key=b'\xff\n') == 3
`
	three := &value.Value{Kind: value.Int, Text: "3"}
	seed := &value.Value{Kind: value.Scene, Text: SceneText("test_shop.py", "test_shop.py::CartTests::test_total#0"), Items: []*value.Value{
		{Kind: value.Bool, Type: value.Step, Text: "true", Key: "s1"}, {Kind: value.Text, Text: "tea", Key: "h5"}, {Kind: value.Int, Text: "16", Key: "h6"},
	}}
	scene := seed.Put([]int{0}, seed.Items[0].Saying("false")).Put([]int{1}, seed.Items[1].Saying("it's"))
	call := &value.Value{Kind: value.Call, Text: "shop:due", Items: []*value.Value{
		{Kind: value.Call, Text: "datetime:date", Items: []*value.Value{three}}, {Kind: value.Bytes, Text: "ÿ\n", Key: "key"},
	}}
	for name, source := range map[string]string{"clean": host, "from Windows": "\ufeff" + strings.ReplaceAll(host, "\n", "\r\n")} {
		theatre := theatreOf(t, source)
		theatre.Remember(seed)
		files := theatre.Write([]lang.Draft{
			{Source: "shop.py", Title: "total is 3", Cases: []lang.Case{{Probe: scene, Checks: []value.Check{{Root: three.Named("s4.0")}}}}},
			{Source: "shop.py", Title: "due", Cases: []lang.Case{{Probe: call, Checks: []value.Check{{Root: three.Named(value.Result)}}}}},
		})
		if len(files) != 1 || files[0].Target != "test_shop_gaps2.py" || string(files[0].Content) != want {
			t.Errorf("%s: got %s:\n%s", name, files[0].Target, files[0].Content)
		}
	}
}

func TestLongLinesBreakAtTheirFullestBrackets(t *testing.T) {
	long := `"` + strings.Repeat("a, (", 12) + `"`
	got := wrap("    ", "assert f(1) == ["+long+", "+long+"]")
	if want := "    assert f(1) == [\n        " + long + ",\n        " + long + ",\n    ]"; got != want {
		t.Errorf("got:\n%s", got)
	}
}
