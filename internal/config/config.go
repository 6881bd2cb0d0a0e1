// Package config reads a project's optional diffcatch.toml.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/diffcatch/diffcatch/internal/problem"
)

// FileName is the name of the file in a project's root.
const FileName = "diffcatch.toml"

// Settings is what a project may choose for everyone who runs diffcatch on it. Flags set the same fields.
// Nothing here can loosen the sandbox, since the file comes with the code under review.
type Settings struct {
	TestCommand, Pytest string
	Exclude             []string
	// MinScore is nil if there is no gate.
	MinScore       *float64
	MaxMutants     int
	Jobs           int
	Budget         time.Duration
	IgnoreFailing  bool
	FailOnWeakened bool
	Order          Order

	FailOnCatch bool
	Questions   int
	// CatchBudget is the time for the search for changed behaviour.
	CatchBudget time.Duration
}

// A key reads its value into the settings, or says what it would have taken.
type key struct {
	takes string
	read  func(s *Settings, value any) bool
}

var keys = map[string]key{
	"pytest": {`a command in quotes, such as "python -m pytest tests"`, func(s *Settings, v any) (ok bool) {
		s.Pytest, ok = v.(string)
		return ok
	}},
	"test_command": {`a command in quotes, such as "go test -tags=db ./..."`, func(s *Settings, v any) (ok bool) {
		s.TestCommand, ok = v.(string)
		return ok
	}},
	"exclude": {`a list of patterns, such as ["scripts", "**/*_gen.py"]`, readPatterns},
	"min_score": {"a number from 0 to 100", func(s *Settings, v any) bool {
		score, ok := v.(float64)
		if whole, isWhole := v.(int64); isWhole {
			score, ok = float64(whole), true
		}
		s.MinScore = &score
		return ok && score >= 0 && score <= 100
	}},
	"max_mutants":  {"a whole number above 0", func(s *Settings, v any) bool { return readCount(&s.MaxMutants, v) }},
	"jobs":         {"a whole number above 0", func(s *Settings, v any) bool { return readCount(&s.Jobs, v) }},
	"questions":    {"a whole number above 0", func(s *Settings, v any) bool { return readCount(&s.Questions, v) }},
	"budget":       {aDuration, func(s *Settings, v any) bool { return readDuration(&s.Budget, v) }},
	"catch_budget": {aDuration, func(s *Settings, v any) bool { return readDuration(&s.CatchBudget, v) }},
	"order": {`"source", "rules" or "learned"`, func(s *Settings, v any) bool {
		name, _ := v.(string)
		return s.Order.Set(name) == nil
	}},
	"fail_on_catch": {"true or false", func(s *Settings, v any) (ok bool) {
		s.FailOnCatch, ok = v.(bool)
		return ok
	}},
	"fail_on_weakened": {"true or false", func(s *Settings, v any) (ok bool) {
		s.FailOnWeakened, ok = v.(bool)
		return ok
	}},
	"ignore_failing": {"true or false", func(s *Settings, v any) (ok bool) {
		s.IgnoreFailing, ok = v.(bool)
		return ok
	}},
}

const aDuration = `a duration in quotes, such as "90s" or "5m"`

func readDuration(into *time.Duration, value any) bool {
	text, _ := value.(string)
	*into, _ = time.ParseDuration(strings.ReplaceAll(text, " ", ""))
	return *into > 0
}

func readCount(into *int, value any) bool {
	count, _ := value.(int64)
	*into = int(count)
	return count > 0
}

func readPatterns(s *Settings, value any) bool {
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	}
	for _, item := range list {
		pattern, ok := item.(string)
		if pattern = strings.TrimSpace(pattern); !ok || pattern == "" || !doublestar.ValidatePattern(pattern) {
			return false
		}
		s.Exclude = append(s.Exclude, pattern)
	}
	return true
}

// Load reads the file at path. A missing file gives the zero Settings.
func Load(path string) (Settings, error) {
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return Settings{}, err
	}
	return Parse(path, content)
}

// Gated reports whether a run under these settings can fail a change.
func (s Settings) Gated() bool { return s.MinScore != nil || s.FailOnWeakened || s.FailOnCatch }

// Parse reads the content of the file at path.
func Parse(path string, content []byte) (settings Settings, err error) {
	var values map[string]any
	err = toml.NewDecoder(transform.NewReader(bytes.NewReader(content), unicode.BOMOverride(unicode.UTF8.NewDecoder()))).Decode(&values)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return settings, problem.New("Correct that line.", "%s:%d is not valid TOML", path, line).With(syntax.String())
	} else if err != nil {
		return settings, problem.New("Correct the file.", "%s is not valid TOML: %v", path, err)
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		k, known := keys[name]
		if !known {
			return settings, unknownKey(path, name, values[name])
		}
		if !k.read(&settings, values[name]) {
			return settings, problem.New(fmt.Sprintf("Give it %s.", k.takes), "%s: %s cannot be %#v", path, name, values[name])
		}
	}
	return settings, nil
}

func unknownKey(path, name string, value any) error {
	names := slices.Sorted(maps.Keys(keys))
	nearest := slices.MinFunc(names, func(a, b string) int {
		return levenshtein.ComputeDistance(strings.ToLower(name), a) - levenshtein.ComputeDistance(strings.ToLower(name), b)
	})
	fix := fmt.Sprintf("Did you mean %s? The keys are %s.", nearest, strings.Join(names, ", "))
	if _, isTable := value.(map[string]any); isTable {
		fix = "Keys stand at the top of the file, under no [heading]. They are " + strings.Join(names, ", ") + "."
	} else if flag := strings.ReplaceAll(name, "_", "-"); slices.Contains([]string{"allow-write", "no-sandbox", "memory"}, flag) {
		fix = fmt.Sprintf("A repository cannot loosen the sandbox. Pass --%s on the command line.", flag)
	} else if slices.Contains([]string{"model", "model-url", "judge"}, flag) {
		fix = fmt.Sprintf("A repository cannot choose where its code is sent. Pass --%s on the command line.", flag)
	}
	return problem.New(fix, "%s has an unknown key %q", path, name)
}
