package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/diffcatch/diffcatch/internal/lazy"
)

// A protocol is the shape of one API's requests and replies.
type protocol interface {
	// address is where requests go, given the endpoint as a user would write it.
	address(base *url.URL) *url.URL
	sign(header http.Header, key string)
	encode(name string, r Request, limit int) any
	decode(body []byte) (Reply, Tokens, error)
}

// server is a provider that speaks HTTP.
type server struct {
	protocol
	base                   *url.URL
	name, key, keyVariable string
}

// largestOutput bounds what is read from a server or a program.
const largestOutput = 16 << 20

// A redirect would take the key and the code to a place that the user did not name.
var web = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

func (s server) ask(ctx context.Context, r Request, limit int) (Reply, Tokens, error) {
	content, _ := json.Marshal(s.encode(s.name, r, limit)) // It holds only text and numbers.
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.address(s.base).String(), bytes.NewReader(content))
	if err != nil {
		return Reply{}, Tokens{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "diffcatch")
	s.sign(request.Header, s.key)
	response, err := web.Do(request)
	if err != nil {
		return Reply{}, Tokens{}, passing{error: fmt.Errorf("%s cannot be reached: %s", s.base.Host, cmp.Or(errors.Unwrap(err), err).Error())}
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(response.Body, largestOutput))
	switch {
	case err != nil:
		return Reply{}, Tokens{}, passing{error: fmt.Errorf("the reply from %s broke off: %w", s.base.Host, err)}
	case r.odds && (response.StatusCode == http.StatusBadRequest || response.StatusCode == http.StatusForbidden):
		// The model can still be asked for words.
		return Reply{Text: noOdds}, Tokens{}, nil
	case response.StatusCode != http.StatusOK:
		return Reply{}, Tokens{}, s.failure(response, body)
	}
	reply, used, err := s.decode(body)
	if r.odds && err == nil {
		reply = Reply{Text: oddsIn(body)}
	} else if errors.Is(err, errMalformed) {
		err = passing{error: fmt.Errorf("%s %w: %s", s.base.Host, err, s.complaint(body))}
	}
	return reply, used, err
}

var (
	errMalformed = errors.New("sent a malformed reply")

	limitTooHigh = lazy.Regexp(`(?i)max_(completion_)?tokens|in the completion\)`)
	tooLong      = lazy.Regexp(`(?i)context.(length|size|window)|(prompt|input) is too long|input token count|request.too.large`)
	// Waiting brings no credit back.
	outOfCredit = lazy.Regexp(`insufficient_quota|spend_limit_reached`)
	// Google gives its wait in the body.
	retryDelay = lazy.Regexp(`"retryDelay":\s*"([\d.]+s)"`)
)

func (s server) failure(response *http.Response, body []byte) error {
	status, advice := response.StatusCode, response.Header.Get("X-Should-Retry")
	err := fmt.Errorf("%s answered %d: %s", s.base.Host, status, cmp.Or(s.complaint(body), http.StatusText(status)))
	switch {
	case status == http.StatusUnauthorized:
		return fmt.Errorf("%w (the key is taken from %s)", err, s.keyVariable)
	case status == http.StatusBadRequest && limitTooHigh.Match(body):
		return fmt.Errorf("%w: %w", errLimitTooHigh, err)
	case status == http.StatusRequestEntityTooLarge || tooLong.Match(body):
		return fmt.Errorf("%w: %w", ErrTooLong, err)
	case status == http.StatusBadRequest && (bytes.Contains(body, []byte("content_filter")) || bytes.Contains(body, []byte("invalid_prompt"))):
		return fmt.Errorf("%w: %w", ErrRefused, err)
	case advice == "false" || outOfCredit.Match(body):
	case advice == "true" || status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout || status == http.StatusConflict:
		return passing{err, askedWait(response.Header, body)}
	}
	return err
}

func askedWait(header http.Header, body []byte) time.Duration {
	texts := []string{header.Get("Retry-After-Ms") + "ms", header.Get("Retry-After") + "s"}
	if found := retryDelay.FindSubmatch(body); found != nil {
		texts = append(texts, string(found[1]))
	}
	for _, text := range texts {
		if wait, err := time.ParseDuration(text); err == nil {
			return wait
		}
	}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return time.Until(date)
	}
	return 0
}

// complaint is a body's message, without the key, which some servers repeat.
func (s server) complaint(body []byte) string {
	text := message(body)
	if s.key != "" {
		text = strings.ReplaceAll(text, s.key, "[key]")
	}
	return Brief(text)
}

// message finds the words in an error, which each provider wraps in its own way.
func message(body []byte) string {
	var value any
	if json.Unmarshal(body, &value) != nil {
		return string(body)
	}
	for {
		if text, ok := value.(string); ok {
			return text
		} else if list, ok := value.([]any); ok && len(list) > 0 {
			value = list[0]
		} else if object, _ := value.(map[string]any); object["error"] != nil {
			value = object["error"]
		} else if value = object["message"]; value == nil {
			return string(body)
		}
	}
}

type turn struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

func (r Request) turns() (turns []turn) {
	for i, text := range r.Turns {
		// An empty turn is refused.
		turns = append(turns, turn{[]string{"user", "assistant"}[i%2], cmp.Or(text, "(nothing)")})
	}
	return turns
}
