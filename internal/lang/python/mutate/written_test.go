package mutate

import (
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/probe"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

func TestAWrittenMutantIsProbedAtItsFunctionsEntry(t *testing.T) {
	// Each case replaces OLD, and wants a probe in front of what follows ^, or at the end of the file.
	for _, c := range []struct{ source, replacement string }{
		{"def f():\n    '''Doc.'''\n    ^a()\n    OLD\n", "b = 1\n    c()"},
		{"def f():\n    def g(): pass\n    try:\n        for x in ^a, b: OLD\n    finally: pass\n", "pass"},
		{"async def f():\n    async with (^a() as b, c):\n        OLD\n", "pass"},
		{"def f():\n    with b if ^a else c as d:\n        OLD\n", "pass"},
		{"def f():\n    match *^a, b:\n        case _: OLD\n", "pass"},
		{"def f():\n    a()\n    def g():\n        while ^b: OLD\n", "pass"},
		{"def f():\n    ^a()\n    def g(x=OLD): pass\n", "1"},
		{"def f():\n    ^a()\n    def g():\n        OLD\n", "yield"},
		{"from __future__ import annotations\n^import a\ndef f():\n    OLD\n", "pass\nb = 1"},
		{"@OLD\ndef f(): pass^", "other"},
	} {
		source, at := strings.Replace(c.source, "^", "", 1), strings.Index(c.source, "^")
		start := strings.Index(source, "OLD")
		m := mutant.Mutant{ID: "m", Line: 1, Start: start, End: start + 3, Original: "OLD", Replacement: c.replacement, Operator: mutant.Concern}
		file := Probe(lang.Target{Source: []byte(source), Mutants: []mutant.Mutant{m}}, &probe.Table{})
		after, same := strings.CutPrefix(string(file.Probed), source[:at])
		if !same || !strings.HasPrefix(strings.TrimLeft(after, "(\n"), "__diffcatch__(") || file.InFunction(&m) {
			t.Errorf("%q gave %q", c.source, file.Probed)
		}
	}
}

func TestTidy(t *testing.T) {
	const before = `from __future__ import annotations
import os.path, re  # noqa: E401
import pytest
import signals  # noqa: F401
from shop import (a, b as c,
    d)


@pytest.fixture
def test_data():
    return a


# Not wanted.
@pytest.mark.slow
def test_one():
    re.compile(d)


class TestTwo:
    def test_first(self):
        pass

    def test_keep(self, test_data):
        os.path.join(c)


class TestThree:
    size = 3

    def test_last(self):
        pass
`
	const after = `from __future__ import annotations
import os.path  # noqa: E401
import pytest
import signals  # noqa: F401
from shop import a, b as c


@pytest.fixture
def test_data():
    return a


class TestTwo:
    def test_keep(self, test_data):
        os.path.join(c)
`
	if got := Tidy(lang.Tidying{Content: []byte(before), Keep: func(first, _ int) bool { return first == 24 }}); string(got) != after {
		t.Errorf("got\n%s", got)
	}
}
