package setup

import (
	"bytes"
	_ "embed"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lazy"
)

const (
	instructionsFile = "AGENTS.md"
	geminiSettings   = ".gemini/settings.json"

	sectionStart, sectionEnd = "<!-- diffcatch:start -->", "<!-- diffcatch:end -->"

	skillHeader = `---
name: diffcatch
description: Check a code change by running it. Finds bugs that the tests would miss, weakened tests, and behaviour that changed by accident. Use after changing Python, Go, JavaScript or TypeScript code and before calling the work done, or when asked whether the tests are good enough.
---
`
)

var (
	//go:embed section.md
	section string
	//go:embed skill.md
	skill string

	commandLine = lazy.Regexp("(?m)^In this project, start diffcatch as `(.+)`\\.\r?$")
	importLine  = lazy.Regexp(`(^|\s)@(\.\.?/)?AGENTS\.md(\s|$)`)
)

// withCommand tells the agent how diffcatch is started. commandLine reads that back, so that it outlasts the next init.
func (p *Plan) withCommand(text string) string {
	if p.Command == usualCommand {
		return text
	}
	return text + "\nIn this project, start diffcatch as `" + p.Command + "`.\n"
}

func (p *Plan) addSection(name string) error {
	return p.edit(name, Instructions, func(file []byte) ([]byte, error) { return withSection(file, p.withCommand(section)) })
}

func (p *Plan) addSkill(a Agent) error {
	name := path.Join(a.skillsFolder, "diffcatch", "SKILL.md")
	return p.edit(name, Skill, func(file []byte) ([]byte, error) {
		if len(bytes.TrimSpace(file)) == 0 {
			file = []byte(skillHeader)
		} else if !bytes.Contains(file, []byte(sectionStart)) {
			p.note(name + " is your own, and stays as it is.")
			return file, nil
		}
		return withSection(file, p.withCommand(skill))
	})
}

// withSection replaces what stands between the markers, or adds them at the end.
func withSection(file []byte, text string) ([]byte, error) {
	marked := sectionStart + "\n\n" + text + "\n" + sectionEnd
	start, end := bytes.Index(file, []byte(sectionStart)), bytes.Index(file, []byte(sectionEnd))
	switch {
	case start < 0 && end < 0:
		return appended(file, marked+"\n"), nil
	case start < 0 || end < start || bytes.Count(file, []byte(sectionStart)) > 1 || bytes.Count(file, []byte(sectionEnd)) > 1:
		return nil, errors.New("it needs one " + sectionStart + " and then one " + sectionEnd + ", or neither")
	}
	end += len(sectionEnd)
	// A formatter may have wrapped the lines anew.
	if slices.Equal(strings.Fields(string(file[start:end])), strings.Fields(marked)) {
		return file, nil
	}
	return slices.Concat(file[:start], withEndingsOf(file, marked), file[end:]), nil
}

// tell reaches an agent that reads a file of its own name. A new one imports AGENTS.md. One that the user keeps apart
// from AGENTS.md gets the section alone, since all else in there may be meant for other agents.
func (p *Plan) tell(name, imports string) error {
	return p.edit(name, Instructions, func(file []byte) ([]byte, error) {
		switch {
		case len(bytes.TrimSpace(file)) == 0:
			return appended(file, imports+"\n"), nil
		case importLine.Match(file) && !bytes.Contains(file, []byte(sectionStart)):
			return file, nil
		}
		return withSection(file, p.withCommand(section))
	})
}

func (p *Plan) tellClaude() error {
	if !p.exists("CLAUDE.md") && p.exists(".claude/CLAUDE.md") {
		return p.tell(".claude/CLAUDE.md", "@../"+instructionsFile)
	}
	return p.tell("CLAUDE.md", "@"+instructionsFile)
}

func (p *Plan) tellGemini() error {
	settings, err := p.open(geminiSettings)
	if err != nil {
		return err
	}
	if names, _ := lookUp(settings.content, "context", "fileName"); bytes.Contains(names, []byte(`"`+instructionsFile+`"`)) {
		return nil
	}
	return p.tell("GEMINI.md", "@./"+instructionsFile)
}

func (p *Plan) tellCodex() error {
	const override, mostRead = "AGENTS.override.md", 32 << 10
	name := instructionsFile
	if p.exists(override) { // Codex then reads no AGENTS.md.
		name = override
	}
	if err := p.addSection(name); err != nil {
		return err
	}
	file, err := p.open(name)
	if err == nil && bytes.Index(file.content, []byte(sectionEnd)) > mostRead {
		p.note("Codex reads only the first 32 KiB of " + name + ". Move diffcatch's section up, with its markers.")
	}
	return err
}
