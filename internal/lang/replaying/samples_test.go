package replaying

import (
	"regexp"
	"testing"
)

func TestSamplesMatchTheirPattern(t *testing.T) {
	for pattern, inGo := range map[string]string{
		`^#\d{2,}(px|em)?$`:      "",
		`^[^\s/]+://\w*$`:        "",
		`^(?!-)[\u0041-\u005a]$`: `^[A-Z]$`,
	} {
		if inGo == "" {
			inGo = pattern
		}
		samples := Samples(pattern)
		for _, text := range samples {
			if !regexp.MustCompile(inGo).MatchString(text) {
				t.Errorf("%q does not match %s", text, pattern)
			}
		}
		if len(samples) < 2 {
			t.Errorf("%s has only the samples %q", pattern, samples)
		}
	}
	if samples := Samples(`(a)\1`); samples != nil {
		t.Errorf("a pattern that cannot be read has the samples %q", samples)
	}
}
