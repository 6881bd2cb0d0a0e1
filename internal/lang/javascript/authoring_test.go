package javascript

import (
	"testing"

	"github.com/diffcatch/diffcatch/internal/lang"
)

func TestNewTestsAreNamedLikeTheOld(t *testing.T) {
	project := lang.Project{Root: "."}
	project.Snapshot.Root = t.TempDir()
	for beside, want := range map[string]string{
		"":                            "src/cart-cases.test.ts",
		"src/__tests__/cart.js":       "src/__tests__/cart-cases.js",
		"test/test-shop.mjs":          "test/test-cart-cases.mjs",
		"src/a.service.unit.spec.tsx": "src/cart-cases.unit.spec.tsx",
		"src/cart/test.js":            "src/cart/cart-cases.test.js",
	} {
		if p := (Language{}).Open(project).Place("src/cart.ts", beside); p.Start+p.End != want {
			t.Errorf("beside %q it is %s, want %s", beside, p.Start+p.End, want)
		}
	}
}
