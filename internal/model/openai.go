package model

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
)

// chat is OpenAI's Chat Completions API, which many other servers speak.
type chat struct {
	// limitKey names the limit on a reply. OpenAI refuses the old name for some models, and others ignore the new one.
	limitKey string
}

func (chat) address(base *url.URL) *url.URL {
	switch path := strings.Trim(base.Path, "/"); {
	case path == "":
		return base.JoinPath("v1", "chat", "completions")
	case strings.HasSuffix(path, "chat/completions"):
		return base
	}
	return base.JoinPath("chat", "completions")
}

func (chat) sign(header http.Header, key string) {
	if key != "" {
		header.Set("Authorization", "Bearer "+key)
	}
}

func (c chat) encode(name string, r Request, limit int) any {
	request := map[string]any{"model": name, c.limitKey: limit, "messages": append([]turn{{"system", r.System}}, r.turns()...)}
	if r.odds {
		request[c.limitKey], request["logprobs"], request["top_logprobs"] = oddsLimit, true, mostAlternatives
	}
	return request
}

func (chat) decode(body []byte) (Reply, Tokens, error) {
	var c struct {
		Choices []struct {
			Message      struct{ Content, Refusal string }
			FinishReason string `json:"finish_reason"`
		}
		Usage struct {
			Prompt     int `json:"prompt_tokens"`
			Completion int `json:"completion_tokens"`
			Total      int `json:"total_tokens"`
		}
	}
	if json.Unmarshal(body, &c) != nil || len(c.Choices) == 0 {
		return Reply{}, Tokens{}, errMalformed
	}
	// Google counts reasoning only in the total.
	choice, used := c.Choices[0], Tokens{c.Usage.Prompt, max(c.Usage.Completion, c.Usage.Total-c.Usage.Prompt)}
	if choice.Message.Refusal != "" || strings.HasPrefix(choice.FinishReason, "content_filter") {
		return Reply{}, used, ErrRefused
	}
	return Reply{choice.Message.Content, choice.FinishReason == "length"}, used, nil
}
