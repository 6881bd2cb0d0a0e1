package python

import (
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/lang"
)

func TestNewTestsAreNamedLikeTheOld(t *testing.T) {
	c := &codebase{project: lang.Project{Root: "api"}}
	c.project.Snapshot.Root, c.testPatterns = t.TempDir(), []string{"test_*.py", "*_test.py", "tests.py", "check_*.py"}
	for beside, want := range map[string]string{
		"": "api/test_cart_cases.py", "api/t/cart_test.py": "api/t/cart_cases_test.py", "api/check_a.py": "api/check_cart_cases.py",
		"api/shop/tests.py": "api/shop/test_cart_cases.py",
	} {
		if p := c.Place("api/src/shop/cart/__init__.py", beside); p.Start+p.End != want || !strings.Contains(p.Guide, "`shop.cart`") {
			t.Errorf("beside %q it is %+v, want %s", beside, p, want)
		}
	}
}
