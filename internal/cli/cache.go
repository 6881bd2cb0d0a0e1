package cli

import (
	"fmt"

	"github.com/diffcatch/diffcatch/internal/cache"
	"github.com/diffcatch/diffcatch/internal/config"
	"github.com/diffcatch/diffcatch/internal/sandbox"
	"github.com/diffcatch/diffcatch/internal/score"
)

// store is nil if the run is to owe nothing to earlier ones.
func (f *scoreFlags) store() *cache.Store {
	if f.noCache || f.noSelect {
		return nil
	}
	return cache.Open(cache.Folder())
}

func (f *scoreFlags) cache(settings config.Settings, policy sandbox.Policy) score.Cache {
	return score.Cache{
		Store: f.store(),
		Terms: fmt.Sprint(settings.IgnoreFailing, policy.Unconfined, policy.AllowWrite, f.memory),
		// The guard on generated tests learns from the score which services and files the suite uses. A comparison
		// runs for itself the tests that the score has not.
		OnlyKillers: f.network.isForScore(),
		OnlyScores:  !f.catches,
	}
}
