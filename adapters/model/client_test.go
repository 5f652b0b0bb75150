package model_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/writ-policy/writ/adapters/model"
	"github.com/writ-policy/writ/adapters/model/modeltest"
)

const key = "sk-0123456789"

var hello = model.Request{Messages: []model.Message{{Role: "user", Content: "Hello"}}}

func clientOf(t *testing.T, address string) *model.Client {
	t.Setenv(model.KeyVariable, key+"\n")
	c, err := model.New(address, "tiny")
	if err != nil {
		t.Fatal(err)
	}
	c.Pause = time.Millisecond
	return c
}

func start(t *testing.T, script modeltest.Script) *modeltest.Server {
	server := modeltest.Start(script)
	t.Cleanup(server.Close)
	return server
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), key) {
		t.Errorf("got %v, want %q and no key", err, want)
	}
}

func TestAChatReachesTheModelByEachSpellingOfItsAddress(t *testing.T) {
	server := start(t, modeltest.Saying("<think>Hm.</think>\n Hi, "+key+"\n"))
	request := model.Request{JSON: true, Messages: []model.Message{{Role: "system", Content: "a"}, {Role: "system", Content: "b"}, {Role: "user", Content: "c"}}}
	for _, address := range []string{server.URL, server.URL + "/", server.URL + "/chat/completions", strings.TrimSuffix(server.URL, "/v1")} {
		if answer, err := clientOf(t, address).Chat(t.Context(), request); answer != "Hi, (hidden)" {
			t.Fatalf("%s: %q, %v", address, answer, err)
		}
	}
	call := server.Calls()[0]
	if call.Model != "tiny" || call.Key != key || call.Format.Type != "json_object" ||
		!slices.Equal(call.Messages, []model.Message{{Role: "system", Content: "a\n\nb"}, {Role: "user", Content: "c"}}) {
		t.Errorf("the model got %+v", call)
	}
}

func TestLocalhostHasOneSpelling(t *testing.T) {
	for _, address := range []string{"http://LOCALHOST:1/v1", "http://localhost.:1/v1", "http://Localhost./v1"} {
		if host := clientOf(t, address).Host(); host != "localhost" {
			t.Errorf("%s leads to %s", address, host)
		}
	}
}

func TestAnAnswerMayComeInParts(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte(`{"choices": [{"message": {"content": [{"type": "reasoning", "text": "Hm."}, {"type": "text", "text": "Dense "}, {"type": "text", "text": "rye."}]}}]}`))
	}))
	defer server.Close()
	if answer, err := clientOf(t, server.URL).Chat(t.Context(), hello); answer != "Dense rye." {
		t.Errorf("got %q, %v", answer, err)
	}
}

func TestOnlyAFaultThatMayPassIsTriedAgain(t *testing.T) {
	for _, c := range []struct {
		reply modeltest.Reply
		calls int
		want  string
	}{
		{modeltest.Reply{Status: 503, Text: "Loading model"}, 4, "Loading model (tried 4 times)"},
		{modeltest.Reply{Status: 429, Text: "slow down, " + key}, 4, "slow down, (hidden)"},
		{modeltest.Reply{Status: 404, Text: "model 'tiny' not found"}, 1, "model 'tiny' not found"},
		{modeltest.Reply{Status: 401, Text: key}, 1, "set WRIT_MODEL_KEY"},
		{modeltest.Reply{Status: 200, Text: "odd"}, 1, "no chat completion: odd"},
		{modeltest.Reply{Text: "Half an", Finish: "length"}, 1, "cut short"},
		{modeltest.Reply{Text: "<think>Hm."}, 1, "is empty"},
		{modeltest.Reply{Text: strings.Repeat("x", 8<<20)}, 1, "larger than 8 MiB"},
	} {
		server := start(t, func(modeltest.Call) modeltest.Reply { return c.reply })
		_, err := clientOf(t, server.URL).Chat(t.Context(), hello)
		wantError(t, err, c.want)
		if got := len(server.Calls()); got != c.calls {
			t.Errorf("%s: %d calls, want %d", c.want, got, c.calls)
		}
	}
}

func TestAModelThatHasLoadedAnswers(t *testing.T) {
	server := start(t, func(c modeltest.Call) modeltest.Reply {
		if c.Number < 3 {
			return modeltest.Reply{Status: 503, Text: "Loading model"}
		}
		return modeltest.Reply{Text: "Hi"}
	})
	if answer, err := clientOf(t, server.URL).Chat(t.Context(), hello); answer != "Hi" {
		t.Errorf("%q, %v", answer, err)
	}
}

func TestASilentOrStoppedServerIsAnError(t *testing.T) {
	release := make(chan struct{})
	server := start(t, func(modeltest.Call) modeltest.Reply { <-release; return modeltest.Reply{} })
	c := clientOf(t, server.URL)
	c.Timeout = 50 * time.Millisecond
	_, err := c.Chat(t.Context(), hello)
	wantError(t, err, "no answer within 50ms")
	close(release)
	server.Close()
	_, err = clientOf(t, server.URL).Chat(t.Context(), hello)
	wantError(t, err, "refused (tried 4 times)")
}

func TestARedirectIsNotFollowed(t *testing.T) {
	elsewhere := start(t, modeltest.Saying("Hi"))
	moved := httptest.NewServer(http.RedirectHandler(elsewhere.URL+"/chat/completions", http.StatusTemporaryRedirect))
	defer moved.Close()
	_, err := clientOf(t, moved.URL).Chat(t.Context(), hello)
	wantError(t, err, "never followed")
	if len(elsewhere.Calls()) > 0 {
		t.Error("the request went elsewhere")
	}
}

func TestABadAddressIsRefusedBeforeAnyConnection(t *testing.T) {
	t.Setenv(model.KeyVariable, key)
	for address, want := range map[string]string{
		"": "no default", "localhost:11434": "no default", "ftp://localhost": "no default", "http://:80": "no default",
		"http://me:" + key + "@localhost": "no user", "http://localhost/v1?key=" + key: "no user", "http://model.invalid/v1": "unencrypted",
		"http://127.0.0.1:/v1": "no port", "https://localhost:": "no port", "http://[::1]:/v1": "no port",
	} {
		_, err := model.New(address, "tiny")
		wantError(t, err, want)
	}
	_, err := model.New("http://localhost", " ")
	wantError(t, err, "no name")
}
