package javascript

import (
	"fmt"
	"testing"
)

func TestWhichCommandRunsTheTests(t *testing.T) {
	for script, want := range map[string]string{
		"pnpm lint && vitest --run typecheck && vitest run --coverage": "vitest [] [] []",
		"cross-env TZ=UTC jest -u --config 'a b.js' && tsc":            "jest [TZ=UTC] [] [--config a b.js]",
		"node --experimental-vm-modules node_modules/jest/bin/jest.js": "jest [] [--experimental-vm-modules] []",
		"npm run unit -- --project a":                                  "vitest [] [] [--project a]",
		"eslint . && c8 mocha test":                                    "c8 mocha test",
		"tsc && node --test dist":                                      "tsc && node --test dist",
		"tsc --noEmit && yarn unit":                                    "vitest [] [] []",
		"dotenv -e .env.test -- jest":                                  "dotenv -e .env.test -- jest",
		"turbo run test":                                               "",
		`echo "Error: no test specified" && exit 1`:                    "",
	} {
		s, found := manifest{Scripts: map[string]string{"test": script, "lint": "eslint .", "unit": "vitest"}}.suite()
		got := fmt.Sprint(s.Framework, " ", s.Command.Env, s.Node, s.Args)
		if !found {
			got = ""
		} else if s.Framework == "" {
			got = s.Command.String()
		}
		if got != want {
			t.Errorf("%s: got %s", script, got)
		}
	}
}
