package model

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"strings"
	"unicode"
)

// oddsLimit leaves room for a mark or a blank before the answer, and is the least that some servers take.
const oddsLimit, mostAlternatives = 16, 10

const noOdds = "none"

// errNoOdds says that a server has ignored or refused the request for probabilities.
var errNoOdds = errors.New("it returns no log-probabilities")

// GivesOdds reports whether the model's API can return the probabilities of tokens.
func (c *Client) GivesOdds() bool {
	api, isServer := c.provider.(server)
	_, isChat := api.protocol.(chat)
	return isServer && isChat
}

// Odds returns the likeliest first tokens of the model's next turn, with their probabilities.
func (c *Client) Odds(ctx context.Context, r Request) (odds map[string]float64, _ error) {
	r.odds = true
	reply, err := c.Ask(ctx, r)
	if err == nil && json.Unmarshal([]byte(reply.Text), &odds) != nil {
		c.Forget(r)
		return nil, errNoOdds
	}
	return odds, err
}

// oddsIn puts those of a chat reply's first word into JSON, which is then kept like any reply.
func oddsIn(body []byte) string {
	type token struct {
		Token   string
		Logprob float64
		Top     []token `json:"top_logprobs"`
	}
	var c struct {
		Choices []struct{ Logprobs struct{ Content []token } }
	}
	if json.Unmarshal(body, &c) != nil || len(c.Choices) == 0 {
		return noOdds
	}
	for _, t := range c.Choices[0].Logprobs.Content {
		if !hasLetter(t.Token) {
			continue
		}
		odds := map[string]float64{}
		for _, alternative := range append(t.Top, t) {
			odds[alternative.Token] = math.Exp(min(alternative.Logprob, 0))
		}
		text, _ := json.Marshal(odds)
		return string(text)
	}
	return noOdds
}

func hasLetter(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }
