package cli

import (
	"cmp"
	"context"
	"path"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/config"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/score"
)

// project is where and how the tests of a part are run.
func (f settingsFiles) project(s subject, flags *scoreFlags, part *score.Part) lang.Project {
	folder, _ := f.nearest(part.Scope, s.top)
	commands := flags.given
	if commands.TestCommand == "" {
		commands.TestCommand, commands.Pytest = f[folder].TestCommand, cmp.Or(commands.Pytest, f[folder].Pytest)
	}
	return lang.Project{Snapshot: s.snapshot, Root: part.Root, Command: commands.TestCommand, Pytest: commands.Pytest}
}

// divide sorts changed files by project.
func (a *App) divide(s subject, flags *scoreFlags, files settingsFiles, changed []change.File) []*score.Part {
	// A command runs in the folder in which it was given.
	return score.Divide(a.Languages, s.snapshot, changed, func(file string) (scope string, isRoot bool) {
		namesCommand := func(s config.Settings) bool { return s.TestCommand != "" || s.Pytest != "" && path.Ext(file) == ".py" }
		scope, _ = files.nearest(path.Dir(file), s.top)
		if !change.Within(file, s.home) || s.marked && namesCommand(flags.given) {
			return s.home, true
		}
		return scope, namesCommand(files[scope])
	})
}

// plan makes a plan for each project that the change touches.
func (a *App) plan(ctx context.Context, s subject, flags *scoreFlags, files settingsFiles, cache score.Cache) (plans []*score.Plan, err error) {
	selection := files.selection(s)
	selection.Cache = cache
	for _, part := range a.divide(s, flags, files, s.files) {
		plan, err := score.NewPlan(ctx, part.Language, files.project(s, flags, part), part.Files, selection)
		if err != nil {
			return nil, err
		}
		plans = append(plans, plan)
	}
	score.PassOverUntested(plans)
	return plans, nil
}
