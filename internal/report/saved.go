package report

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/problem"
)

const savedName = "last-run.json"

// saved keeps the sources with the report, so that its mutants can be shown after the files have changed.
type saved struct {
	*Report
	Sources map[string][]byte `json:"sources"`
}

// Save stores a report as the last run of the repository at root.
func (r *Report) Save(root string) error {
	content, err := json.Marshal(saved{r, r.Sources})
	if err != nil {
		return err
	}
	folder, err := openState(root)
	if err != nil {
		return err
	}
	return errors.Join(folder.replace(savedName, content), folder.Close())
}

// Load returns the last run of the repository at root.
func Load(root string) (*Report, error) {
	path := filepath.Join(root, change.StateFolder, savedName)
	content, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, problem.New("Run diffcatch first.", "no run has been saved in this repository")
	} else if err != nil {
		return nil, err
	}
	s := saved{Report: &Report{}}
	if err := json.Unmarshal(content, &s); err != nil || s.SchemaVersion != SchemaVersion || !s.fitsSources() {
		return nil, problem.New("Run diffcatch again.", "%s is damaged, or is from a newer diffcatch", path)
	}
	s.Report.Sources = s.Sources
	return s.Report, nil
}

func (s saved) fitsSources() bool {
	for _, m := range s.Mutants {
		if m.Start < 0 || m.Start > m.End || m.End > len(s.Sources[m.Path]) {
			return false
		}
	}
	return true
}
