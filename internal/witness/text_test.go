package witness

import (
	"strings"
	"testing"
)

func TestBlocksEndWithTheirTest(t *testing.T) {
	for _, c := range []struct {
		source string
		want   span
	}{
		{"def test_a():\n    one()\n\n# why\n    two()\n\n\ndef test_b():\n    pass\n", span{1, 5}},
		{"@mark(\n    1,\n)\n@other\ndef test_a(\n    x,\n):\n    one()\n@next\n", span{1, 8}},
		{"func TestA(t *testing.T) {\n\tone()\n}\n\n// TestB is next.\nfunc TestB(t *testing.T) {}\n", span{1, 3}},
		{"  it('a', () => {\n    one();\n  });\n});\n", span{1, 3}},
		{"", span{}},
	} {
		if got := newText([]byte(c.source)).blockAt(1); got != c.want {
			t.Errorf("%q: got %v", c.source, got)
		}
	}
}

func TestOnlyAnUntouchedTestIsOld(t *testing.T) {
	const old = "def test_a():\n    one()\n    two()\n"
	before := newText([]byte("\ufeff" + strings.ReplaceAll(old, "\n", " \r\n")))
	for source, want := range map[string]bool{old: true, old + "    three()\n": false, "def test_a():\n    one()\n": false, "": false} {
		now := newText([]byte(source))
		if got := before.holds(now.of(now.blockAt(1))); got != want {
			t.Errorf("%q: old is %v", source, got)
		}
	}
}

func TestTitlesAreFoundInOrder(t *testing.T) {
	source := newText([]byte("describe('x', () => {\nit('works', f)\n})\ndescribe('y', () => {\nit(\"works\", f)\nit(`a > b (1)`, f)\n})\n" +
		"test.each([\n  ['a', 1],\n  'b',\n])('adds %s to $sum', f)\nit(\n  'it\\'s long',\n  f,\n)\n"))
	for _, c := range []struct {
		name       string
		from, want int
	}{
		{"f.js > x > works", 0, 2}, {"f.js > y > works", 2, 5}, {"f.js > y > a > b (1)", 5, 6}, {"f.js > y > row 3", 0, 0},
		{"f.js > adds a to 1", 6, 8}, {"f.js > adds b to 2", 8, 8}, {"f.js > it's long", 8, 12}, {"f.js > b", 0, 0},
	} {
		if got := lineOf(source.titles(), c.name, c.from); got != c.want {
			t.Errorf("%s: line %d", c.name, got)
		}
	}
}
