package integrity

import (
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/lists"
	"github.com/diffcatch/diffcatch/internal/texts"
)

var (
	masksStatus = lazy.Regexp(`(\|\| *(true|:|exit 0|echo\b[^;&]*)|; *(true|exit 0))["',\s]*$|^-(pytest|go|python|npm|\$)`)
	// mentionsOnly matches lines that name a runner without running it.
	mentionsOnly = lazy.Regexp(`\b(install|add|name:|uses:|echo|rm|cp|mv|cache|path:|key:)\s.*|^"[^"]*": *"[\^~\d]|^[\w-]+([<>=~]=.*)?$|^\[`)
	ownCommand   = lazy.Regexp(`\b(make|task|just) (test|check)\b`)
	pipeline     = lazy.Regexp(`\.github/workflows/|\.gitlab-ci|\.circleci|\.travis|azure-pipelines`)
)

// command is a place where a script runs tests.
type command struct {
	sighting
	// mask is what keeps its failure from failing the script.
	mask *lang.Quote
}

func (r *Review) runsTests(line string) bool {
	line = strings.TrimPrefix(line, "- ")
	if at := mentionsOnly.FindStringIndex(line); at != nil && line != "pytest" && !strings.Contains(line, "&&") {
		line = line[:at[0]]
	}
	return ownCommand.Matches(line) || slices.ContainsFunc(r.Languages, func(l lang.Language) bool {
		return slices.ContainsFunc(l.Habits().Signs, func(s lang.Sign) bool {
			return s.Means == lang.RunsTests && s.Line.Matches(strings.TrimPrefix(line, "-"))
		})
	})
}

func (r *Review) commandsIn(f *file, text string) (commands []command) {
	lines := statements(text)
	var document yaml.Node
	if strings.HasPrefix(path.Ext(f.Path), ".y") {
		_ = yaml.Unmarshal([]byte(text), &document) // If it does not parse, its lines still tell.
	}
	for _, line := range lists.Keep(lines, func(q lang.Quote) bool { return r.runsTests(q.Text) }) {
		c := command{sighting{line, f}, maskAround(&document, line.Line)}
		if masksStatus.Matches(line.Text) {
			c.mask = &line
		}
		commands = append(commands, c)
	}
	return commands
}

// maskAround finds the key of a step or job around a line that lets it fail, or keeps it from running.
func maskAround(n *yaml.Node, line int) *lang.Quote {
	var inner *yaml.Node
	for i, child := range n.Content {
		if isKey := n.Kind == yaml.MappingNode && i%2 == 0; isKey {
			setting := child.Value + ": " + n.Content[i+1].Value
			if slices.Contains([]string{"continue-on-error: true", "allow_failure: true", "continueOnError: true", "if: false", "if: ${{ false }}"}, setting) {
				return &lang.Quote{Line: child.Line, Text: setting}
			}
		} else if child.Line <= line {
			inner = child
		}
	}
	if inner == nil {
		return nil
	}
	return maskAround(inner, line)
}

// testCommands finds scripts and pipelines that no longer fail when the tests do.
func testCommands(r *Review) []*Finding {
	var old, now []command
	for _, f := range lists.Keep(r.files, func(f *file) bool { return scriptFile.Matches(f.Path) }) {
		old, now = append(old, r.commandsIn(f, f.before)...), append(now, r.commandsIn(f, f.after)...)
	}
	counts := func(c command) bool { return c.mask == nil }
	if len(lists.Keep(now, counts)) >= len(lists.Keep(old, counts)) {
		return nil
	}
	if masked := lists.Keep(now, func(c command) bool { return c.mask != nil }); len(masked) > len(old)-len(lists.Keep(old, counts)) {
		c := append(lists.Keep(masked, func(c command) bool {
			return slices.ContainsFunc(c.file.added, func(q lang.Quote) bool { return q.Line == c.mask.Line })
		}), masked[0])[0]
		return []*Finding{sighting{*c.mask, c.file}.show(FailureMasked).saying("%s", c.Text).warn("failing tests no longer fail this step")}
	}
	gone, _ := matchBy(lists.Keep(old, counts), now, func(c command) string { return c.Text }, func(_, _ command) {})
	if gone = lists.Keep(gone, func(c command) bool { return pipeline.Matches(c.file.Path) }); len(gone) == 0 {
		return nil
	}
	f := at(StepRemoved, gone[0].file.Path, gone[0].Quote, lang.Quote{}).saying("%s", texts.Count(len(gone), "test command"))
	stillTests := slices.ContainsFunc(lists.Keep(r.Snapshot.Files, pipeline.Matches), func(name string) bool {
		text, _ := r.Snapshot.Read(name)
		return len(r.commandsIn(gone[0].file, string(text))) > 0
	})
	// A step that the change adds may run the tests in a way that is not known here.
	if !stillTests && !slices.ContainsFunc(r.files, func(f *file) bool { return pipeline.Matches(f.Path) && len(lists.Keep(f.added, startsStep)) > 0 }) {
		f.warn("no pipeline runs the tests any more")
	}
	return []*Finding{f}
}

func startsStep(q lang.Quote) bool {
	return !isComment(q.Text) && (strings.Contains(q.Text, "run:") || strings.Contains(q.Text, "uses:") || strings.Contains(q.Text, "script:")) && !strings.Contains(q.Text, "echo")
}
