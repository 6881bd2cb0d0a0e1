package javascript

import (
	"fmt"
	"strings"
	"testing"
)

func TestWhichCommandRunsTheTests(t *testing.T) {
	for script, want := range map[string]string{
		"pnpm lint && vitest && vitest run --coverage":               "vitest [] [] []",
		"jest -c a.js && mocha":                                      "jest [] [] [-c a.js]; mocha",
		"export A=1 && cross-env B=2 npm run unit":                   "vitest [A=1 B=2] [] []",
		"vitest run --mode dev --coverage.provider v8 --watch false": "vitest [] [] [--mode dev]",
		"cd app && jest": "cd app && jest",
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
		var found []string
		for _, s := range (manifest{Scripts: map[string]string{"test": script, "lint": "eslint .", "unit": "vitest"}}).suites() {
			if s.Framework == "" {
				found = append(found, s.Command.String())
			} else {
				found = append(found, fmt.Sprint(s.Framework, " ", s.Command.Env, s.Node, s.Args))
			}
		}
		if got := strings.Join(found, "; "); got != want {
			t.Errorf("%s: got %s", script, got)
		}
	}
}
