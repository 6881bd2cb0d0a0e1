package scene

import (
	"testing"

	"github.com/diffcatch/diffcatch/internal/lang"
)

func TestTidy(t *testing.T) {
	const before = "const { a, b } = require('./a');\nconst { c } = require('./c');\nconst helper = () => b(c);\n\n" +
		"test('keep', () => a()); test('same line', () => {});\n\n// Not wanted.\ntest('other', helper);\n"
	const after = "const { a } = require('./a');\n\ntest('keep', () => a()); test('same line', () => {});\n"
	if got := Tidy(lang.Tidying{Path: "a.test.js", Content: []byte(before), Keep: func(first, _ int) bool { return first == 5 }}); string(got) != after {
		t.Errorf("got\n%s", got)
	}
}
