// Package model asks a language model at an OpenAI-compatible address, such as that of Ollama or of llama.cpp's
// server. It reaches that address and no other: there is no default, and it follows no redirect and uses no proxy.
package model

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/writ-policy/writ/adapters/reports"
)

// KeyVariable names the environment variable that holds the API key, if the address wants one.
const KeyVariable = "WRIT_MODEL_KEY"

// DefaultTimeout leaves a local model the time to load, and to write its answer.
const DefaultTimeout = 5 * time.Minute

const (
	attempts     = 4
	longestPause = time.Minute
	largestReply = 8 << 20
)

// A Client asks one model. Once its fields are set, any number of goroutines may use it.
type Client struct {
	// Timeout bounds one call of Chat, with its retries.
	Timeout time.Duration
	// Pause is the wait before the first retry. Each later one is twice as long.
	Pause time.Duration
	// Progress, if it is a terminal, shows for how long the model has been at work.
	Progress io.Writer

	endpoint  *url.URL
	name, key string
	variable  string
	http      *http.Client
}

// New checks an address, and connects to nothing. The address is the API's base, as in http://127.0.0.1:11434/v1.
func New(address, name string) (*Client, error) { return NewWithKeyIn(KeyVariable, address, name) }

// NewWithKeyIn is New with the API key in another environment variable. With the name "", no key is sent.
func NewWithKeyIn(variable, address, name string) (*Client, error) {
	endpoint, err := endpointOf(address)
	if err != nil {
		return nil, err
	}
	c := &Client{Timeout: DefaultTimeout, Pause: time.Second, endpoint: endpoint, name: name, key: strings.TrimSpace(os.Getenv(variable)), variable: variable}
	switch {
	case strings.TrimSpace(name) == "":
		return nil, errors.New("the model has no name; give the one that its server lists")
	case strings.ContainsFunc(c.key, func(r rune) bool { return r <= ' ' || r > '~' }):
		return nil, fmt.Errorf("%s holds a character that no API key has", variable)
	case c.key != "" && endpoint.Scheme == "http" && !isLoopback(c.Host()):
		return nil, fmt.Errorf("%s would travel to %s unencrypted; use https, or unset it", variable, endpoint.Host)
	}
	c.http = &http.Client{
		Transport:     &http.Transport{DisableKeepAlives: true}, // unlike the default one, it has no proxy
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return c, nil
}

// endpointOf never repeats the address in an error, since a wrong one may hold a secret.
func endpointOf(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		return nil, errors.New("a model's address is a URL such as http://127.0.0.1:11434/v1, and there is no default")
	case strings.HasSuffix(u.Host, ":"): // as an empty variable leaves it
		return nil, errors.New("a model's address has a colon and no port; give the port that its server listens on")
	case u.User != nil || u.RawQuery != "" || u.Fragment != "":
		return nil, fmt.Errorf("a model's address has no user, query or fragment; an API key goes in %s", KeyVariable)
	}
	// With a dot at its end the name misses the hosts file, and a name server would say where it is.
	if strings.EqualFold(strings.TrimSuffix(u.Hostname(), "."), "localhost") {
		u.Host = strings.Replace(u.Host, u.Hostname(), "localhost", 1)
	}
	base := strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/chat/completions")
	return &url.URL{Scheme: u.Scheme, Host: u.Host, Path: cmp.Or(base, "/v1") + "/chat/completions"}, nil
}

func isLoopback(host string) bool {
	ip, _ := netip.ParseAddr(host)
	return ip.IsLoopback() || host == "localhost"
}

// Host is the name or the IP address that the client connects to, without port or brackets.
func (c *Client) Host() string { return c.endpoint.Hostname() }

// Chat returns the model's whole answer, without its reasoning. It tries again while the server is busy, loading or
// out of reach. An answer that is empty or cut short is an error.
func (c *Client) Chat(ctx context.Context, r Request) (string, error) {
	body, err := r.encode(c.name)
	if err != nil {
		return "", err
	}
	defer reports.ShowWait(c.Progress, "waiting for "+c.name)()
	timed, cancel := context.WithTimeoutCause(ctx, c.Timeout, fmt.Errorf("no answer within %s", c.Timeout))
	defer cancel()
	for attempt := 1; ; attempt++ {
		answer, err := c.post(timed, body)
		if err == nil {
			return c.hide(answer, shortestSecret), nil
		}
		passing, mayPass := errors.AsType[*passingFault](err)
		if mayPass && attempt < attempts && timed.Err() == nil {
			select {
			case <-time.After(min(longestPause, max(passing.retryAfter, c.Pause<<(attempt-1)))):
				continue
			case <-timed.Done():
			}
		}
		if ctx.Err() != nil {
			return "", ctx.Err()
		}
		return "", c.failure(err, attempt)
	}
}

// failure keeps only the text of an error, so that the key cannot be unwrapped from it.
func (c *Client) failure(err error, tried int) error {
	text := fmt.Sprintf("the model %s at %s: %s", c.name, c.endpoint, reports.Clip(c.hide(err.Error(), 1), 500))
	if tried > 1 {
		text += fmt.Sprintf(" (tried %d times)", tried)
	}
	return errors.New(text)
}

// shortestSecret spares an answer from placeholders such as "ollama", which are also ordinary words.
const shortestSecret = 8

func (c *Client) hide(text string, shortest int) string {
	if len(c.key) < shortest {
		return text
	}
	return strings.ReplaceAll(text, c.key, "(hidden)")
}

// A passingFault may be gone at the next attempt.
type passingFault struct {
	error
	retryAfter time.Duration
}

func (c *Client) post(ctx context.Context, body []byte) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint.String(), bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.key != "" {
		request.Header.Set("Authorization", "Bearer "+c.key)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return "", &passingFault{error: cmp.Or(context.Cause(ctx), errors.Unwrap(err), err)}
	}
	defer func() { _ = response.Body.Close() }()
	reply, err := io.ReadAll(io.LimitReader(response.Body, largestReply+1))
	switch status := response.StatusCode; {
	case err != nil:
		return "", &passingFault{error: cmp.Or(context.Cause(ctx), err)}
	case len(reply) > largestReply:
		return "", fmt.Errorf("the reply is larger than %d MiB", largestReply>>20)
	case status == http.StatusOK:
		return answerIn(reply)
	case status/100 == 3:
		return "", fmt.Errorf("%s: a redirect is never followed; give the address that answers", response.Status)
	case status == http.StatusUnauthorized || status == http.StatusForbidden: // its body may quote a part of the key
		return "", fmt.Errorf("%s: set %s to a key that it takes", response.Status, cmp.Or(c.variable, "a variable, named in the settings,"))
	case status/100 == 5 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout:
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		return "", &passingFault{faultIn(response.Status, reply), time.Duration(seconds) * time.Second}
	}
	return "", faultIn(response.Status, reply)
}
