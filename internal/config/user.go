package config

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/diffcatch/diffcatch/internal/problem"
)

// User is what only the person who runs diffcatch may choose, since it decides where code is sent.
type User struct {
	Model       string `toml:"model"`
	ModelURL    string `toml:"model_url"`
	ModelTokens *int   `toml:"model_tokens"`
}

// UserFile is the path of that person's own file, or "" if they have no home.
func UserFile() string {
	folder := os.Getenv("XDG_CONFIG_HOME")
	if home, _ := os.UserHomeDir(); !filepath.IsAbs(folder) {
		folder = filepath.Join(home, ".config")
	}
	if !filepath.IsAbs(folder) {
		return ""
	}
	return filepath.Join(folder, "diffcatch", "config.toml")
}

// LoadUser reads UserFile. A missing file gives the zero User.
func LoadUser() (user User, _ error) {
	const fix = `It takes model = "SPEC", model_url = "URL" and model_tokens = NUMBER.`
	file, err := os.Open(UserFile())
	if errors.Is(err, os.ErrNotExist) {
		return user, nil
	} else if err != nil {
		return user, err
	}
	defer file.Close()
	err = toml.NewDecoder(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder()))).DisallowUnknownFields().Decode(&user)
	// Lines are not quoted, since one may hold a key that was put there by mistake.
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		return user, problem.New(fix, "%s has an unknown key %q", file.Name(), unknown.Errors[0].Key()[0])
	} else if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return user, problem.New(fix, "%s:%d is not valid", file.Name(), line)
	} else if err != nil {
		return user, problem.New(fix, "%s cannot be read: %v", file.Name(), err)
	} else if user.ModelTokens != nil && *user.ModelTokens < 1 {
		return user, problem.New("Give it a whole number above 0.", "%s: model_tokens cannot be %d", file.Name(), *user.ModelTokens)
	}
	return user, nil
}
