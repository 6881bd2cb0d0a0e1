package model

import (
	"cmp"
	"maps"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/diffcatch/diffcatch/internal/problem"
)

// A service is one value of the part of a spec before its colon. It has an agent or a protocol.
type service struct {
	agent    *agent
	protocol protocol
	// url is the default endpoint, which the variable urlVariable replaces.
	url, urlVariable string
	keyVariable      string
	// small is set where a model commonly has a context of a few thousand tokens, and the machine to itself.
	small bool
}

var services = map[string]service{
	"claude": {agent: &claude},
	"codex":  {agent: &codex},
	"gemini": {agent: &gemini},

	"anthropic": {protocol: messages{}, url: "https://api.anthropic.com", urlVariable: "ANTHROPIC_BASE_URL", keyVariable: "ANTHROPIC_API_KEY"},
	"openai":    {protocol: chat{"max_completion_tokens"}, url: "https://api.openai.com/v1", urlVariable: "OPENAI_BASE_URL", keyVariable: "OPENAI_API_KEY"},
	"google":    {protocol: chat{"max_tokens"}, url: "https://generativelanguage.googleapis.com/v1beta/openai", keyVariable: "GEMINI_API_KEY"},
	"ollama":    {protocol: chat{"max_tokens"}, url: "http://127.0.0.1:11434", urlVariable: "OLLAMA_HOST", keyVariable: "OLLAMA_API_KEY", small: true},
	"llamacpp":  {protocol: chat{"max_tokens"}, url: "http://127.0.0.1:8080", keyVariable: "LLAMA_API_KEY", small: true},
	"vllm":      {protocol: chat{"max_tokens"}, url: "http://127.0.0.1:8000", keyVariable: "VLLM_API_KEY"},
}

// Spec names a model. The zero Spec names none.
type Spec struct {
	Provider string
	// Name is empty for an agent's own choice.
	Name string
}

// ParseSpec reads the value of --model.
func ParseSpec(text string) (Spec, error) {
	text = strings.TrimSpace(text)
	before, name, hasColon := strings.Cut(text, ":")
	provider := strings.NewReplacer(".", "", "-", "").Replace(strings.ToLower(before))
	s, known := services[provider]
	fix := "Give none, claude, codex, gemini or PROVIDER:NAME. The providers are " + strings.Join(slices.Sorted(maps.Keys(services)), ", ") + "."
	switch {
	case text == "" || strings.EqualFold(text, "none"):
		return Spec{}, nil
	case strings.ContainsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }):
		return Spec{}, problem.New(fix, "%q is not the name of a model", text)
	case !known && hasColon:
		return Spec{}, problem.New(fix, "the model %q has an unknown provider, %q", text, before)
	case !known:
		return Spec{"claude", text}, nil
	case name == "" && s.agent == nil:
		// Taken for a model of Claude's, `ollama` would send away code that was meant to stay.
		return Spec{}, problem.New("Give it as "+provider+":NAME.", "%s needs the name of a model", provider)
	}
	return Spec{provider, name}, nil
}

func (s Spec) String() string { return strings.TrimSuffix(s.Provider+":"+s.Name, ":") }

// endpoint takes the first that is set of a flag, the provider's own variable, the user's file and the default.
func (s service) endpoint(flag, file string) (*url.URL, error) {
	given := strings.TrimSpace(cmp.Or(flag, os.Getenv(s.urlVariable), file, s.url))
	usual, _ := url.Parse(s.url)
	text, schemeless := given, !strings.Contains(given, "://")
	if schemeless {
		text = usual.Scheme + "://" + given
	}
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		// The text is left out, since it may hold a password.
		return nil, problem.New("Give one such as "+s.url+".", "the model's address is not an http or https URL")
	}
	// OLLAMA_HOST is often only a host, or only a port.
	if schemeless && usual.Port() != "" {
		u.Host = net.JoinHostPort(cmp.Or(u.Hostname(), usual.Hostname()), cmp.Or(u.Port(), usual.Port()))
	}
	return u, nil
}
