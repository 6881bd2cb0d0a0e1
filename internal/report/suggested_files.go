package report

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/witness"
)

// A file of tests is kept under its path in the project, with an ending that no runner picks up.
const (
	suggestedFolder, rejectedFolder = "suggested", "rejected"
	keptEnding, reasonEnding        = ".new", ".why"
)

func keptAs(folder, target string) string { return path.Join(folder, target) + keptEnding }

// SaveTests stores the suggested and the rejected files, in place of those of an earlier run.
func (s *Suggestions) SaveTests(root string) error {
	folder, err := openState(root)
	if err != nil {
		return err
	}
	defer folder.Close()
	err = errors.Join(folder.RemoveAll(suggestedFolder), folder.RemoveAll(rejectedFolder))
	for _, file := range s.Suggested {
		err = errors.Join(err, folder.replace(keptAs(suggestedFolder, file.Target), file.content))
	}
	for _, file := range s.Rejected {
		name := strings.TrimPrefix(file.File, change.StateFolder+"/")
		err = errors.Join(err, folder.replace(name, file.content), folder.replace(name+reasonEnding, []byte(strings.Join(file.Reasons, "\n\n")+"\n")))
	}
	return err
}

func (s *Suggestions) reject(j witness.Judgement) {
	file := RejectedFile{Target: j.Target, content: j.Content}
	// Later attempts at one path go into numbered folders.
	for folder, n := rejectedFolder, 2; ; folder, n = fmt.Sprintf("%s/%d", rejectedFolder, n), n+1 {
		file.File = path.Join(change.StateFolder, keptAs(folder, j.Target))
		if !slices.ContainsFunc(s.Rejected, func(other RejectedFile) bool { return other.File == file.File }) {
			break
		}
	}
	if j.Fault != "" {
		file.Reasons = []string{j.Fault}
	}
	for _, t := range j.Tests {
		if t.Rejected != "" {
			file.Reasons = append(file.Reasons, t.Name+" "+t.Rejected)
		}
	}
	if len(file.Reasons) == 0 {
		file.Reasons = []string{"beside the suite it " + witness.KillsNothing}
	}
	s.Rejected = append(s.Rejected, file)
}

// ApplyTests moves the stored suggestions into the project, and returns their new paths. It takes only files with one
// of the extensions, and moves none if one would replace a file.
func ApplyTests(root string, extensions []string) (targets []string, err error) {
	project, err := os.OpenRoot(root)
	if err != nil {
		return nil, err
	}
	defer project.Close()
	stored := path.Join(change.StateFolder, suggestedFolder)
	_ = fs.WalkDir(project.FS(), stored, func(name string, entry fs.DirEntry, _ error) error {
		target, kept := strings.CutSuffix(strings.TrimPrefix(name, stored+"/"), keptEnding)
		if kept && entry.Type().IsRegular() && slices.Contains(extensions, path.Ext(target)) && !slices.Contains(strings.Split(target, "/"), ".git") {
			targets = append(targets, target)
		}
		return nil
	})
	for _, target := range targets {
		if _, err := project.Lstat(target); err == nil {
			return nil, problem.New("Move that file away, or run `diffcatch --suggest` again, which picks a free name.", "--apply adds only new files, and %s exists", target)
		}
	}
	for _, target := range targets {
		if err := errors.Join(project.MkdirAll(path.Dir(target), 0o755), project.Rename(keptAs(stored, target), target)); err != nil {
			return nil, err
		}
	}
	return targets, nil
}
