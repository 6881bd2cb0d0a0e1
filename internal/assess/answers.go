package assess

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/pelletier/go-toml/v2"

	"github.com/google/renameio/v2"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/value"
)

// AnswersFile stands at the root of the repository.
const AnswersFile = "diffcatch-answers.toml"

const (
	answersVersion = 1
	answersHead    = "# Answers to the questions of `diffcatch catch`. Commit this file. Delete an entry to be asked again.\nversion = 1\n"
)

// Verdict is the author's word on a catch.
type Verdict string

// The verdicts.
const (
	Expected Verdict = "expected"
	Bug      Verdict = "bug"
)

// Answer is a verdict on a behaviour, in whichever commit that appears.
type Answer struct {
	ID      string  `toml:"id"`
	Verdict Verdict `toml:"is"`
	Path    string  `toml:"path"`
	Subject string  `toml:"subject"`
	Before  string  `toml:"before"`
	After   string  `toml:"after"`
	// Input is the probe, so that a later search need not come upon it again.
	Input string `toml:"input,omitempty"`
	// PastedInput is an Input that came in a token, and so from anybody.
	PastedInput string `toml:"pasted_input,omitempty"`
}

// Probe is nil if the answer has none of its own.
func (a Answer) Probe() *value.Value { return parseProbe(a.Input) }

// ProbeFor is Probe, or else the pasted input if one of the catalogs offers it.
func (a Answer) ProbeFor(catalogs ...*value.Catalog) *value.Value {
	pasted := parseProbe(a.PastedInput)
	if pasted != nil && a.Input == "" && slices.ContainsFunc(catalogs, func(c *value.Catalog) bool { return c != nil && c.Offers(pasted) }) {
		return pasted
	}
	return a.Probe()
}

// Statement is the behaviour that the answer is about.
func (a Answer) Statement() string {
	return (&Catch{Subject: a.Subject, Before: a.Before, After: a.After}).Statement()
}

func (a Answer) isAboutSame(other Answer) bool {
	return a.Subject == other.Subject && a.Before == other.Before && a.After == other.After
}

func parseProbe(input string) *value.Value {
	var probe *value.Value
	if json.Unmarshal([]byte(input), &probe) != nil || !probe.Is(value.Call, value.Method, value.Scene) || probe.Contains(isMalformed) {
		return nil
	}
	return probe
}

func isMalformed(v *value.Value) bool {
	return slices.Contains(v.Items, nil) || v.Is(value.Method, value.Used) && len(v.Items) == 0 || v.Is(value.Map) && len(v.Items)%2 != 0
}

// Answers is the content of the file.
type Answers struct {
	Version int      `toml:"version,omitempty"`
	All     []Answer `toml:"answer"`

	path string
	text []byte
}

// LoadAnswers reads the file of the repository at root, if there is one.
func LoadAnswers(root string) (*Answers, error) {
	const fix = "Correct the file, or restore it from git."
	a := &Answers{path: filepath.Join(root, AnswersFile)}
	info, err := os.Lstat(a.path)
	if errors.Is(err, os.ErrNotExist) {
		return a, nil
	} else if err == nil && !info.Mode().IsRegular() {
		return nil, problem.New("Move it away.", "%s is not a plain file", AnswersFile)
	}
	if a.text, err = os.ReadFile(a.path); err != nil {
		return nil, err
	}
	if err := toml.Unmarshal(change.Clean(a.text), a); err != nil {
		line := 1
		if fault, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ = fault.Position()
		}
		return nil, problem.New(fix, "%s:%d: %v", AnswersFile, line, err)
	} else if a.Version > answersVersion {
		return nil, problem.New("Update diffcatch.", "%s has version %d, and this diffcatch reads version %d", AnswersFile, a.Version, answersVersion)
	}
	for _, answer := range a.All {
		if answer.Verdict != Expected && answer.Verdict != Bug {
			return nil, problem.New(fix, "%s: the answer %s is %q, and has to be \"expected\" or \"bug\"", AnswersFile, answer.ID, answer.Verdict)
		}
	}
	return a, nil
}

// For returns the verdict on a catch, or "". A bug is one for as long as the old behaviour is not back.
func (a *Answers) For(c *Catch) Verdict {
	for _, answer := range slices.Backward(a.All) {
		if answer.Subject == c.Subject && answer.Before == c.Before && (answer.Verdict == Bug || answer.After == c.After) {
			return answer.Verdict
		}
	}
	if at := slices.IndexFunc(a.All, func(answer Answer) bool { return answer.ID == c.ID }); at >= 0 {
		return a.All[at].Verdict
	}
	return ""
}

// Apply lets the author's verdict outrank the assessors.
func (a *Answers) Apply(c *Catch) {
	switch c.Answer = a.For(c); {
	case c.Answer == Expected:
		c.DismissedBy = ""
		c.Dismiss(Answered, AnswersFile+" says that it is expected")
	case c.Answer == Bug && c.Unsteady == "":
		c.Status, c.DismissedBy = Asked, ""
	}
}

// Record adds a verdict on a catch to the file.
func (a *Answers) Record(c *Catch, verdict Verdict) error {
	answer := Answer{ID: c.ID, Verdict: verdict, Path: c.Path, Subject: c.Subject, Before: c.Before, After: c.After}
	if c.Probe != nil {
		answer.Input = c.Probe.String()
	}
	return a.Add(answer)
}

// Add writes an answer, in place of any on the same question. The rest of the file stays as it was typed.
func (a *Answers) Add(answer Answer) error {
	// Another diffcatch may be adding one too. The lock is on the folder, since the file is replaced.
	folder, err := os.Open(filepath.Dir(a.path))
	if err != nil {
		return err
	}
	defer folder.Close()
	_ = syscall.Flock(int(folder.Fd()), syscall.LOCK_EX) // Some network file systems cannot lock a folder.
	latest, err := LoadAnswers(folder.Name())
	if err != nil {
		return err
	}
	*a = *latest
	return a.write(answer)
}

func (a *Answers) write(answer Answer) error {
	// TOML holds only UTF-8.
	for _, field := range []*string{&answer.Path, &answer.Subject, &answer.Before, &answer.After} {
		*field = strings.ToValidUTF8(*field, "\ufffd")
	}
	if at := slices.IndexFunc(a.All, answer.isAboutSame); at >= 0 && answer.Input == "" && a.All[at].Input != "" {
		answer.Input, answer.PastedInput = a.All[at].Input, ""
	}
	entry, err := toml.Marshal(Answers{All: []Answer{answer}})
	if err != nil {
		return err
	}
	text := change.Clean(a.text)
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte(answersHead)
	}
	replaced := func(old Answer) bool { return old.ID == answer.ID || old.isAboutSame(answer) }
	text = slices.Concat(bytes.TrimRight(withoutEntries(text, replaced), "\n"), []byte("\n\n"), entry)
	var written Answers
	if toml.Unmarshal(text, &written) != nil || !slices.Equal(written.All, append(slices.DeleteFunc(slices.Clone(a.All), replaced), answer)) {
		return problem.New("Write each of its answers as an [[answer]] table, with each value on one line.", "%s cannot be added to without harm", AnswersFile)
	} else if bytes.Contains(a.text, []byte("\r\n")) {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	if err := renameio.WriteFile(a.path, text, 0o644); err != nil {
		return err
	}
	a.text, a.All = text, written.All
	return nil
}

var entryHeader = lazy.Regexp(`(?m)^[ \t]*\[\[[ \t]*answer[ \t]*\]\]`)

// withoutEntries keeps the comments of the entries that it takes out.
func withoutEntries(text []byte, unwanted func(Answer) bool) []byte {
	headers := append(entryHeader.FindAllIndex(text, -1), []int{len(text)})
	kept := slices.Clone(text[:headers[0][0]])
	for i, header := range headers[:len(headers)-1] {
		end := headers[i+1][0]
		var answer Answer
		if toml.Unmarshal(text[header[1]:end], &answer) != nil || !unwanted(answer) {
			kept = append(kept, text[header[0]:end]...)
			continue
		}
		for line := range bytes.Lines(text[header[1]:end]) {
			if bytes.HasPrefix(bytes.TrimSpace(line), []byte("#")) {
				kept = append(kept, line...)
			}
		}
	}
	return kept
}
