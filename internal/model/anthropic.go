package model

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
)

// messages is Anthropic's Messages API.
type messages struct{}

func (messages) address(base *url.URL) *url.URL {
	if strings.HasSuffix(strings.TrimRight(base.Path, "/"), "/v1") {
		return base.JoinPath("messages")
	}
	return base.JoinPath("v1", "messages")
}

func (messages) sign(header http.Header, key string) {
	header.Set("Anthropic-Version", "2023-06-01")
	header.Set("X-Api-Key", key)
}

func (messages) encode(name string, r Request, limit int) any {
	return map[string]any{"model": name, "max_tokens": limit, "system": r.System, "messages": r.turns()}
}

// anthropicUsage is also what the claude program prints.
type anthropicUsage struct {
	Input        int `json:"input_tokens"`
	CacheWritten int `json:"cache_creation_input_tokens"`
	CacheRead    int `json:"cache_read_input_tokens"`
	Output       int `json:"output_tokens"`
}

func (u anthropicUsage) tokens() Tokens {
	return Tokens{u.Input + u.CacheWritten + u.CacheRead, u.Output}
}

func stoppedBy(reason, text string, used anthropicUsage) (Reply, Tokens, error) {
	if reason == "refusal" {
		return Reply{}, used.tokens(), ErrRefused
	}
	return Reply{text, reason == "max_tokens" || reason == "model_context_window_exceeded"}, used.tokens(), nil
}

func (messages) decode(body []byte) (Reply, Tokens, error) {
	var m struct {
		Type       string
		Content    []struct{ Type, Text string }
		StopReason string `json:"stop_reason"`
		Usage      anthropicUsage
	}
	if json.Unmarshal(body, &m) != nil || m.Type != "message" {
		return Reply{}, Tokens{}, errMalformed
	}
	var text strings.Builder
	for _, block := range m.Content {
		if block.Type == "text" {
			text.WriteString(block.Text)
		}
	}
	return stoppedBy(m.StopReason, text.String(), m.Usage)
}
