package python

import (
	"path"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

var (
	djangoSettings  = lazy.Regexp(`(?m)^(INSTALLED_APPS|DATABASES)\b`)
	djangoMigration = lazy.Regexp(`(?m)^class Migration\(`)
	alembicScript   = lazy.Regexp(`(?m)^(down_revision\b|from alembic import .*\b(op|context)\b)`)
	buildScripts    = []string{"setup.py", "noxfile.py", "manage.py", "docs/conf.py", "doc/conf.py", "docs/source/conf.py"}
)

// exemption says why a file must not be mutated, or returns "".
func (c *codebase) exemption(file string, source []byte) string {
	switch {
	case strings.HasSuffix(file, "_pb2.py") || strings.HasSuffix(file, "_pb2_grpc.py"):
		return "generated"
	case djangoMigration.Match(source) || alembicScript.Match(source):
		return lang.Migration
	case djangoSettings.Match(source) || slices.ContainsFunc(c.settingsModules, func(module string) bool { return holdsSettings(file, module) }):
		return "Django settings, whose mutants could reach real data"
	case slices.Contains(buildScripts, strings.TrimPrefix(file, c.project.Root+"/")):
		return "build script"
	}
	return ""
}

// holdsSettings matches the settings module, and the modules beside it that such a one is commonly built from.
func holdsSettings(file, module string) bool {
	name := "/" + strings.TrimSuffix(file, ".py")
	folder := path.Dir(module)
	return strings.HasSuffix(name, "/"+module) || strings.HasSuffix(path.Dir(name), "/"+module) ||
		strings.HasSuffix(path.Dir(name), "/"+folder) && (strings.Contains(path.Base(folder), "settings") || strings.Contains(path.Base(name), "settings"))
}
