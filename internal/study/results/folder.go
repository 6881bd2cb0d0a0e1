package results

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"

	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/study/history"
)

const planFile, changesFolder = "study.json", "changes"

// Options has all that bears on a result, by the name of its flag. What is not set is left out.
type Options map[string]string

// Digest stands for the options in each record, so that one that is copied into another study is noticed.
func (o Options) Digest() string {
	content, _ := json.Marshal(o)
	return fmt.Sprintf("%.6x", sha256.Sum256(content))
}

// differences names each option that other has otherwise.
func (o Options) differences(other Options) string {
	all := Options{}
	maps.Copy(all, o)
	maps.Copy(all, other)
	var found []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if o[name] != other[name] {
			found = append(found, fmt.Sprintf("%s was %s and is now %s", name, cmp.Or(o[name], "not set"), cmp.Or(other[name], "not set")))
		}
	}
	return strings.Join(found, "; ")
}

// Plan is what a study sets out to do. It is the same in every shard.
type Plan struct {
	Format int `json:"format"`
	// Repository is a name, and Root the first commit, by which a repository is known.
	Repository string  `json:"repository"`
	Root       string  `json:"root"`
	Options    Options `json:"options"`
	// Planned has the key of each change that was last asked for.
	Planned []string      `json:"planned"`
	Labels  history.Sheet `json:"labels,omitempty"`
}

// Study is a plan with its records, by their keys.
type Study struct {
	Plan
	Records map[string]*Record
	// Damaged lists the files that hold no record, which only copying or editing brings about.
	Damaged []string

	dir string
}

// Begin opens the folder of a study, to start it or to go on. isOurs tells whether this repository has a commit.
func Begin(dir string, plan Plan, isOurs func(commit string) bool) (*Study, error) {
	plan.Format = Format
	s, err := load(dir)
	if errors.Is(err, fs.ErrNotExist) {
		s, err = &Study{Plan: plan, Records: map[string]*Record{}, dir: dir}, checkEmpty(dir)
	}
	switch {
	case err != nil:
		return nil, err
	case !isOurs(s.Root):
		return nil, problem.New("Give this study its own --out. `diffcatch study report` joins the two.", "%s holds a study of another repository, %s", dir, s.Repository)
	case maps.Equal(s.Options, plan.Options):
	case s.hasResults():
		return nil, problem.New("Give the options as they were, or another folder with --out.",
			"%s holds results of other options: %s", dir, s.Options.differences(plan.Options))
	default: // Nothing could be run, and the user is trying another way.
		if s.Records, err = map[string]*Record{}, os.RemoveAll(filepath.Join(dir, changesFolder)); err != nil {
			return nil, err
		}
	}
	if plan.Root = s.Root; plan.Labels == nil {
		plan.Labels = s.Labels
	}
	s.Plan = plan
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	return s, s.writeJSON(planFile, plan)
}

// checkEmpty keeps a report from replacing a file of the user's.
func checkEmpty(dir string) error {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		// Another shard may have begun there this moment.
		if name := entry.Name(); !strings.HasPrefix(name, ".") && name != planFile {
			return problem.New("Give --out a new folder.", "%s holds %s, and no study", dir, name)
		}
	}
	return nil
}

func (s *Study) hasResults() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(s.Records)), func(r *Record) bool {
		return r.Compared() || r.Score != nil && r.Score.Injected > 0
	})
}

func load(dir string) (*Study, error) {
	s := &Study{Records: map[string]*Record{}, dir: dir}
	name := filepath.Join(dir, planFile)
	content, err := os.ReadFile(name)
	if errors.Is(err, syscall.ENOTDIR) {
		return nil, problem.New("A study is kept in a folder of its own.", "%s is not a folder", dir)
	} else if err != nil {
		return nil, err
	} else if err := json.Unmarshal(content, &s.Plan); err != nil || s.Format != Format {
		return nil, problem.New("Use the diffcatch that wrote it, or another folder.", "%s is damaged, or is from a newer diffcatch", name)
	}
	entries, err := os.ReadDir(filepath.Join(dir, changesFolder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".json" && !strings.HasPrefix(entry.Name(), ".") {
			if err := s.loadRecord(filepath.Join(dir, changesFolder, entry.Name())); err != nil {
				return nil, err
			}
		}
	}
	return s, nil
}

func (s *Study) loadRecord(name string) error {
	content, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	r := &Record{}
	switch readable := json.Unmarshal(content, r) == nil && r.isSound(); {
	case r.Format > Format:
		return problem.New("Use the diffcatch that wrote it.", "%s is from a newer diffcatch", name)
	case !readable:
		s.Damaged = append(s.Damaged, name)
	case r.Options != s.Options.Digest():
		return problem.New("Move it back to its own study.", "%s was made with other options than those in %s", name, planFile)
	default:
		s.Records[r.Key()] = r
	}
	return nil
}

// commitID also keeps a record's key from naming a path.
var commitID = lazy.Regexp(`^[0-9a-f]{40,64}$`)

func (r *Record) isSound() bool {
	return r.Format == Format && commitID.MatchString(r.Commit) && (r.Base == "" || commitID.MatchString(r.Base)) &&
		(!r.Scored() || r.Score.Injected > 0 && r.Score.Caught >= 0 && r.Score.Caught <= r.Score.Injected)
}

// Save adds a record, or replaces that of its change.
func (s *Study) Save(r *Record) error {
	r.Format, r.Options, s.Records[r.Key()] = Format, s.Options.Digest(), r
	if err := os.MkdirAll(filepath.Join(s.dir, changesFolder), 0o755); err != nil {
		return err
	}
	return s.writeJSON(filepath.Join(changesFolder, r.Key()+".json"), r)
}

func (s *Study) writeJSON(name string, value any) error {
	content, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return WriteFile(filepath.Join(s.dir, name), append(content, '\n'))
}

// WriteFile leaves the old file or the new one, whenever the power is cut. So shards need no lock to share a folder.
func WriteFile(name string, content []byte) error {
	if err := renameio.WriteFile(name, content, 0o666); err != nil {
		return fmt.Errorf("writing %s: %w", name, cmp.Or(errors.Unwrap(err), err))
	}
	return nil
}
